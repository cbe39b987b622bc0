"""Whose seals are trusted: the user's own, and those in an allowed-signers file of OpenSSH's."""

import fnmatch
import re
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path

from auditor.errors import InputError
from auditor.record import keys, sshsig
from auditor.transcripts.decoding import read_text

_KEY = re.compile(r"(?:^|\s)((?:sk-)?(?:ssh|ecdsa)-[\w@.-]+)\s+(AAAA[A-Za-z0-9+/=]{40,})(?:\s|$)")


def trusted(files: Iterable[Path] = ()) -> frozenset[str]:
    own = keys.find()
    return frozenset([*([own.public] if own else []), *(key for path in files for key in _read(path))])


def _read(path: Path) -> list[str]:
    """A bare public key, as in a `.pub` file, is taken too."""
    found = []
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        key = _KEY.search(line)
        try:
            if not key:
                raise ValueError(f"expected `NAME {sshsig.KEY_TYPE} KEY`")
            if _allows(line[: key.start()]):
                found.append(f"{key[1]} {key[2]}")
        except ValueError as error:
            raise InputError(f"{path}, line {number}: {error}.") from error
    return found


def _allows(before_key: str) -> bool:
    options = {name.lower(): value.strip('"') for name, value in re.findall(r'([\w-]+)=("[^"]*"|[^\s,]*)', before_key)}
    patterns = options.get("namespaces", "*").split(",")
    matching = [each for each in patterns if fnmatch.fnmatchcase(sshsig.NAMESPACE, each.removeprefix("!"))]
    now = datetime.now(UTC)
    return (
        bool(matching)
        and not any(each.startswith("!") for each in matching)
        and not re.search(r"(?i)[\s,]cert-authority\b", before_key)
        and ("valid-after" not in options or _moment(options["valid-after"]) <= now)
        and ("valid-before" not in options or now <= _moment(options["valid-before"]))
    )


def _moment(text: str) -> datetime:
    if not re.fullmatch(r"(\d{8}|\d{12}|\d{14})Z?", text):
        raise ValueError(f"{text!r} is not a time of the form YYYYMMDD[HHMM[SS]][Z]")
    moment = datetime.strptime(text.rstrip("Z").ljust(14, "0"), "%Y%m%d%H%M%S")
    return moment.replace(tzinfo=UTC) if text.endswith("Z") else moment.astimezone()
