
// Sorting. An unknown figure goes last whichever way its column is sorted.
const collator = new Intl.Collator("en", { numeric: true });

function sortKey(cell) {
  const text = cell.dataset.order ?? cell.textContent.trim();
  return text === "" ? null : Number.isFinite(Number(text)) ? Number(text) : text;
}

function sortBy(table, heading, rows) {
  const keys = new Map(rows.map((row) => [row, sortKey(row.cells[heading.cellIndex])]));
  const figures = heading.cellIndex > 0 && [...keys.values()].every((key) => typeof key !== "string");
  const before = heading.getAttribute("aria-sort");
  const descending = before ? before === "ascending" : figures;
  const compare = (one, other) => {
    if (one === null || other === null) return (one === null) - (other === null);
    const order = typeof one === "number" && typeof other === "number" ? one - other : collator.compare(one, other);
    return descending ? -order : order;
  };
  for (const each of all("thead th", table)) each.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
  for (const row of [...rows].sort((one, other) => compare(keys.get(one), keys.get(other)))) table.tBodies[0].append(row);
}

for (const table of all("table[data-sortable]")) {
  const rows = [...table.tBodies[0].rows];
  for (const heading of rows.length > 1 ? all("thead th", table) : []) {
    const button = Object.assign(document.createElement("button"), { type: "button" });
    button.append(...heading.childNodes);
    button.addEventListener("click", () => sortBy(table, heading, rows));
    heading.append(button);
  }
}
