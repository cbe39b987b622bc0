"""What a command, or a tool that we know only by name, does to the machine."""

import re
from functools import lru_cache
from typing import Literal

from auditor.claims.lexicon import actions, classes, listed, phrases, signs, tagged_actions

Effect = Literal["none", "look", "change", "opaque"]
"""`opaque` is a script or tool that may have done anything."""
_OPTION_WITH_VALUE = re.compile(r" (?:-n|--namespace|--context) \S+")
_NEVER_AN_UPDATE = frozenset({"revoke", "backup", "pull", "migrate"})
_LOOSE = frozenset({"start", "pull", "permit", "close", "restore", "schedule", "book", "pay"})
"""So many commands may do these that a match says nothing of a command's effect."""
_NAME_WORD = re.compile(r"[A-Z]?[a-z0-9]+|[A-Z]+(?![a-z])")


def name_words(name: str) -> frozenset[str]:
    return frozenset(word.lower() for word in _NAME_WORD.findall(name))


def classify_tool(words: frozenset[str], role: str) -> tuple[Effect, frozenset[str]]:
    """Its effect, and the actions that it does."""
    done = frozenset(action.name for action in actions().values() if action.tools & words)
    checks = frozenset(name for name in done if actions()[name].check or actions()[name].state)
    verbs = not words.isdisjoint(listed("tool_words", "changing"))
    if role == "poll" and not done:
        return "look", done
    if not words.isdisjoint(listed("tool_words", "looking")) and not verbs:
        return "look", checks if "check" in words else frozenset(n for n in checks if actions()[n].state)
    if not words.isdisjoint(listed("tool_words", "general")):
        done |= {action.name for action in actions().values() if action.by_edit and not action.check} - _NEVER_AN_UPDATE
    if "draft" in words and "send" not in words:
        done -= {"send"}
    return "change" if role == "other" and (done or verbs) else "opaque", done


@lru_cache(maxsize=4096)
def classify_command(text: str) -> tuple[Effect, frozenset[str]]:
    """Its effect, and the actions that it does. `text` is as `Command.text` gives it."""
    program = text.partition(" ")[0]
    kind = classes("programs").get(program)
    if kind == "idle" or not program:
        return "none", frozenset({"send"} if program == "checkpoint" else ())
    if " --abort" in text:
        return "change", frozenset({"rollback"})
    if signs("in_place").match(text):
        return "change", frozenset({"edit", "delete", "backup"} if " -i." in text else {"edit", "delete"})
    done = frozenset(action.name for action in actions().values() if action.commands.match(text))
    states = frozenset(name for name in done if actions()[name].state)
    if signs("dry_run").match(text):
        return "look", states
    changing = signs("changing").match(text)
    if not changing and _only_looks(text, kind, done - states):
        # Looking is all there is to checking a signature, to watching CI, and to `cat a > a.bak`.
        kept = {"verify", "test" if program == "gh" else "", "backup" if ">" in text else ""}
        return "look", states | (done & kept)
    known = kind in ("plain", "showing", "looking")
    if not known:
        done |= _actions_named(text)
    checks = bool(done - _LOOSE) and all(actions()[name].check for name in done - _LOOSE)
    if checks and not changing and "build" not in done:
        return "look", done
    return "change" if known or "install" in done or (checks and not signs("script").match(text)) else "opaque", done


def _only_looks(text: str, kind: str | None, done: frozenset[str]) -> bool:
    if kind in ("showing", "looking") or signs("looking").match(text):
        return True
    words = _OPTION_WITH_VALUE.sub("", text).split(" ")[1:6]
    # `kubectl get deploy` deploys nothing, while `git commit -m status` does commit.
    doing = done - {"test", "verify"}
    reach = words[:1] if doing - _LOOSE else words[:2] if doing else words
    # What follows `mv` is a file, even if it is called "logs".
    takes_files = text.partition(" ")[0] in listed("programs", "filing")
    return kind == "plain" and not takes_files and not set(reach).isdisjoint(listed("programs", "subcommands"))


def _actions_named(text: str) -> frozenset[str]:
    """A script or a task does what it is called: `./restore_db.sh`, `gradlew testDebugUnitTest`."""
    names = [word.rpartition("/")[2] for word in text.split(" ")[:3] if not word.startswith("-")]
    if " -c " in text[:20] or " -e " in text[:20]:
        names = names[:1]
    spaced = re.sub(r"[\W_]", " ", " ".join(names))
    named = {action.name for action in tagged_actions(phrases().tags(spaced), "names:") if not action.broad}
    return frozenset(named | ({"test"} if "test" in spaced.replace("latest", "") else set()))
