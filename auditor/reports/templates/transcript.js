
// The page reads well without this script: it adds folding, the filter, search and the keys.
"use strict";
const byId = (id) => document.getElementById(id);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const events = all(".event");
const search = byId("search");
const MOST_HIGHLIGHTS = 2000;
const trail = [];

function setUpTheme() {
  const button = byId("theme");
  let dark = matchMedia("(prefers-color-scheme: dark)").matches;
  const label = () => (button.textContent = dark ? "Light" : "Dark");
  button.addEventListener("click", () => {
    dark = !dark;
    document.documentElement.dataset.theme = dark ? "dark" : "light";
    label();
  });
  label();
  button.hidden = false;
}

function fold(body, folded) {
  body.classList.toggle("folded", folded);
  body.nextElementSibling.textContent = folded ? "Show all" : "Show less";
  body.nextElementSibling.setAttribute("aria-expanded", String(!folded));
}

function setUpFolding() {
  for (const body of all("[data-fold]")) {
    const button = Object.assign(document.createElement("button"), { type: "button", className: "unfold" });
    button.addEventListener("click", () => fold(body, !body.classList.contains("folded")));
    body.addEventListener("focusin", () => fold(body, false));
    body.after(button);
    fold(body, true);
  }
}

function highlight(shown, pattern) {
  const ranges = [];
  for (const event of pattern ? shown : []) {
    const body = event.querySelector(".body");
    const walker = document.createTreeWalker(body, NodeFilter.SHOW_TEXT);
    while (ranges.length < MOST_HIGHLIGHTS && walker.nextNode()) {
      const node = walker.currentNode;
      for (const found of node.data.matchAll(pattern)) {
        const [startOffset, endOffset] = [found.index, found.index + found[0].length];
        ranges.push(new StaticRange({ startContainer: node, startOffset, endContainer: node, endOffset }));
        if (body.classList.contains("folded")) fold(body, false);
        if (ranges.length >= MOST_HIGHLIGHTS) break;
      }
    }
  }
  if (CSS.highlights) CSS.highlights.set("found", new Highlight(...ranges));
}

function applyFilters() {
  const filter = document.querySelector("[name=filter]:checked").value;
  const words = search.value.trim();
  const pattern = words && new RegExp(words.replace(/[.*+?^${}()|[\]\\]/g, "\\$&"), "gi");
  for (const event of events) {
    const kept = !filter || event.dataset.filters.split(" ").includes(filter);
    event.hidden = !kept || Boolean(pattern && event.textContent.search(pattern) < 0);
  }
  const narrowed = Boolean(filter || pattern);
  const shown = events.filter((event) => !event.hidden);
  for (const section of all(".conversation")) {
    section.hidden = narrowed && !section.querySelector(".event:not([hidden])");
  }
  for (const list of all(".findings")) list.hidden = narrowed;
  byId("status").textContent = narrowed ? `${shown.length} of ${events.length} events` : "";
  byId("nothing").hidden = shown.length > 0;
  highlight(shown, pattern);
}

function clearFilters() {
  search.value = "";
  document.querySelector("[name=filter]").checked = true;
  applyFilters();
}

function show(target) {
  if (target.closest("[hidden]")) clearFilters();
  const event = target.closest(".event");
  for (const body of event ? all(".folded", event) : []) fold(body, false);
  const details = target.closest("details");
  if (details) details.open = true;
  for (const old of all(".current")) old.classList.remove("current");
  target.classList.add("current");
  if (target.matches("mark")) event.classList.add("current");
  if (!target.matches("a, [tabindex]")) target.tabIndex = -1;
  target.focus({ preventScroll: true });
  const quote = target.matches(".note") && byId(`${target.id}-quote`);
  const view = quote || target;
  view.scrollIntoView({ block: view.offsetHeight > innerHeight * 0.6 ? "start" : "center" });
}

function follow(click) {
  const link = click.target.closest("a[href^='#']");
  const target = link && byId(link.getAttribute("href").slice(1));
  if (!target || link.closest(".place") || click.ctrlKey || click.metaKey) return;
  click.preventDefault();
  trail.push(link);
  byId("back").hidden = false;
  show(target);
}

function goBack() {
  if (trail.length) show(trail.pop());
  byId("back").hidden = !trail.length;
}

function step(forwards) {
  const doubts = all(".event:not([hidden]) .note:not(.is-supported)");
  if (!forwards) doubts.reverse();
  const here = document.querySelector(".note.current") || document.querySelector(".current");
  const side = forwards ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  const next = (here && doubts.find((note) => here.compareDocumentPosition(note) & side)) || doubts[0];
  if (next) show(next);
}

function onKey(key) {
  if (key.ctrlKey || key.metaKey || key.altKey) return;
  if (key.key === "Escape") {
    clearFilters();
    search.blur();
  }
  const actions = { "/": () => search.focus(), n: () => step(true), p: () => step(false), b: goBack };
  if (key.target !== search && actions[key.key]) {
    key.preventDefault();
    actions[key.key]();
  }
}

function showAddressed() {
  const target = byId(location.hash.slice(1));
  if (target) show(target);
}

setUpTheme();
if (search) {
  setUpFolding();
  const toolbar = document.querySelector(".toolbar");
  toolbar.hidden = false;
  toolbar.addEventListener("input", applyFilters);
  byId("next").disabled = byId("previous").disabled = !document.querySelector(".note:not(.is-supported)");
  byId("next").addEventListener("click", () => step(true));
  byId("previous").addEventListener("click", () => step(false));
  byId("back").addEventListener("click", goBack);
  document.addEventListener("click", follow);
  document.addEventListener("keydown", onKey);
  addEventListener("hashchange", showAddressed);
  showAddressed();
}
