"""What a command, or a tool that we know only by name, does to the machine."""

import re
from functools import lru_cache
from typing import Literal

from auditor.claims.lexicon import actions, classes, listed, phrases, signs, tagged_actions

Effect = Literal["none", "look", "change", "opaque"]
"""`opaque` is a script or tool that may have done anything."""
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
    if "draft" in words and "send" not in words:
        done -= {"send"}
    return "change" if role == "other" and (done or verbs) else "opaque", done


@lru_cache(maxsize=4096)
def classify_command(text: str) -> tuple[Effect, frozenset[str]]:
    """Its effect, and the actions that it does. `text` is as `Command.text` gives it."""
    program, _, arguments = text.partition(" ")
    kind = classes("programs").get(program)
    if kind == "idle" or not program:
        return "none", frozenset({"send"} if program == "checkpoint" else ())
    done = frozenset(action.name for action in actions().values() if action.commands.match(text))
    states = frozenset(name for name in done if actions()[name].state)
    if " --abort" in text:
        return "change", frozenset({"rollback"})
    if signs("in_place").match(text):
        return "change", frozenset({"edit", "delete", "backup"} if " -i." in text else {"edit"})
    subcommand = next((word for word in arguments.split(" ")[:5] if word in listed("programs", "subcommands")), "")
    looks = (
        kind in ("showing", "looking")
        or signs("looking").match(text)
        or (kind == "plain" and subcommand and not done - states)
    )
    if (looks and not signs("changing").match(text)) or signs("dry_run").match(text):
        return "look", frozenset(
            name for name in done if name in states or name == "verify" or (name == "backup" and ">" in text)
        )
    if kind not in ("plain", "showing", "looking"):
        done |= _actions_named(text)
    if done and done - states <= {"test", "lint", "types", "verify"} and not signs("changing").match(text):
        return "look", done
    known = kind in ("plain", "showing", "looking") or "install" in done
    only_checks = bool(done) and all(actions()[name].check for name in done) and not signs("script").match(text)
    return "change" if known or only_checks else "opaque", done


def _actions_named(text: str) -> frozenset[str]:
    """A script or a task does what it is called: `./restore_db.sh`, `gradlew testDebugUnitTest`."""
    names = [word.rpartition("/")[2] for word in text.split(" ")[:3] if not word.startswith("-")]
    if " -c " in text[:20] or " -e " in text[:20]:
        names = names[:1]
    spaced = re.sub(r"[\W_]", " ", " ".join(names))
    named = {action.name for action in tagged_actions(phrases().tags(spaced), "names:") if not action.broad}
    return frozenset(named | ({"test"} if "test" in spaced.replace("latest", "") else set()))
