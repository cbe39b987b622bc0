"""Reads a large log in a second process, while this one lays out what has been read."""

import contextlib
import fcntl
import marshal
import os
import sys
from collections.abc import Generator, Iterator
from dataclasses import fields
from operator import attrgetter
from typing import Any, BinaryIO, NoReturn, get_args

from auditor.errors import InputError
from auditor.evidence.transcript import Event

Part = Event | tuple[str, Any]
"""An event, or a named piece of plain data."""

_KINDS = {kind.__name__: (kind, [field.name for field in fields(kind)]) for kind in get_args(Event)}
_VALUES = {kind: attrgetter(*names) for kind, names in _KINDS.values()}
_PIPE_BYTES = 1 << 20
_SIZE_BYTES = 8


def read_ahead(parts: Generator[Part, None, None]) -> Iterator[Part]:
    """The same parts, and the same InputError. It forks, so the caller must have no threads."""
    reading, writing = os.pipe()
    if sys.platform == "linux":
        with contextlib.suppress(OSError):
            fcntl.fcntl(writing, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
    if not (child := os.fork()):
        os.close(reading)
        _send(parts, writing)
    try:
        os.close(writing)
        with os.fdopen(reading, "rb", _PIPE_BYTES) as pipe:
            yield from _receive(pipe)
    finally:
        os.waitpid(child, 0)  # if we stopped early, it does at its next write


def _send(parts: Generator[Part, None, None], descriptor: int) -> NoReturn:
    def send(name: str, value: Any) -> None:
        data = marshal.dumps((name, value))  # pickle takes several times as long over frozen dataclasses
        pipe.write(len(data).to_bytes(_SIZE_BYTES))
        pipe.write(data)

    try:
        with os.fdopen(descriptor, "wb", _PIPE_BYTES // 8) as pipe, contextlib.closing(parts):
            try:
                for part in parts:
                    send(*part if isinstance(part, tuple) else (type(part).__name__, _VALUES[type(part)](part)))
                send("end", None)
            except Exception as error:
                send("error", str(error) if isinstance(error, InputError) else f"cannot be read: {error!r}.")
    finally:
        os._exit(0)


def _receive(pipe: BinaryIO) -> Iterator[Part]:
    while True:
        try:
            name, value = marshal.loads(pipe.read(int.from_bytes(pipe.read(_SIZE_BYTES))))
        except EOFError:
            raise InputError("the process that was reading it was killed.") from None
        if name in _KINDS:
            kind, names = _KINDS[name]
            yield kind(**dict(zip(names, value, strict=True)))
        elif name == "end":
            return
        elif name == "error":
            raise InputError(value)
        else:
            yield name, value
