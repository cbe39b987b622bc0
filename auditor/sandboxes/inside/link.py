"""Many channels over one byte stream, between the harness and a sandbox on another machine."""

from __future__ import annotations

import contextlib
import itertools
import json
import queue
import socket
import struct
import threading
import time
from collections import deque
from collections.abc import Callable
from typing import Any

CHUNK = 1 << 16
WINDOW = 1 << 20
"""The most bytes of one channel that may be unread at the other end."""
MAX_FRAME = 2 << 20
MAX_CHANNELS = 512
PULSE_SECONDS = 10
SILENT_PULSES = 9
_HEAD = struct.Struct("!BII")
_OPEN, _DATA, _READ, _END, _CLOSE, _PULSE = range(6)

Header = dict[str, Any]


class Channel:
    """Much like a socket, but a piece of up to `CHUNK` bytes arrives whole."""

    def __init__(self, link: Link, number: int) -> None:
        self._link, self._number = link, number
        self._changed = threading.Condition()
        self._pieces: deque[bytes] = deque()
        self._credit, self._unread, self._unreported = WINDOW, 0, 0
        self._ended = self._closed = False

    def __enter__(self) -> Channel:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def arrive(self, kind: int, data: bytes) -> None:
        with self._changed:
            if kind == _DATA:
                self._pieces.append(data)
                self._unread += len(data)
                if self._unread > WINDOW + CHUNK or not data:
                    raise ValueError("the other end does not keep to the protocol")
            elif kind == _READ:
                self._credit += int(data)
            self._ended |= kind in (_END, _CLOSE)
            self._closed |= kind == _CLOSE
            self._changed.notify_all()

    def ready(self, seconds: float | None) -> bool:
        with self._changed:
            return self._changed.wait_for(lambda: bool(self._pieces) or self._ended, seconds)

    def wait_closed(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._closed)

    def recv(self, _size: int = CHUNK) -> bytes:
        self.ready(None)
        with self._changed:
            piece = self._pieces.popleft() if self._pieces else b""
            self._unread -= len(piece)
            self._unreported += len(piece)
            if self._unreported >= WINDOW // 4:
                self._link.post(_READ, self._number, b"%d" % self._unreported)
                self._unreported = 0
        return piece

    def sendall(self, data: bytes) -> None:
        for at in range(0, len(data), CHUNK):
            piece = data[at : at + CHUNK]
            with self._changed:
                self._changed.wait_for(lambda: self._credit > 0 or self._closed)
                if self._closed:
                    raise BrokenPipeError("the channel is closed")
                self._credit -= len(piece)
                self._link.post(_DATA, self._number, piece)

    def shutdown(self, how: int) -> None:
        if how == socket.SHUT_WR:
            self._link.post(_END, self._number)
        else:
            self.close()

    def close(self) -> None:
        if self._link.channels.pop(self._number, None) and not self._closed:
            self._link.post(_CLOSE, self._number)
        self.arrive(_CLOSE, b"")


class Link:
    def __init__(
        self,
        read: Callable[[], bytes],
        write: Callable[[bytes], object],
        serve: Callable[[Header, Channel], object],
        first: int,
    ) -> None:
        """`serve` gets each channel that the other end opens, in a thread. One end's `first` is 0, the other's 1."""
        self._read, self._write, self._serve = read, write, serve
        self._numbers = itertools.count(first, 2)
        self._outgoing: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._silent_pulses = 0
        self.channels: dict[int, Channel] = {}
        self.lost = threading.Event()
        for work in (self._receive, self._send, self._pulse):
            threading.Thread(target=self._until_lost, args=(work,), daemon=True).start()

    def open(self, header: Header) -> Channel:
        number = next(self._numbers)
        channel = self.channels[number] = Channel(self, number)
        self.post(_OPEN, number, json.dumps(header).encode())
        if self.lost.is_set():
            channel.close()
        return channel

    def post(self, kind: int, number: int, data: bytes = b"") -> None:
        self._outgoing.put(_HEAD.pack(kind, number, len(data)) + data)

    def _until_lost(self, work: Callable[[], None]) -> None:
        with contextlib.suppress(OSError, ValueError):
            try:
                work()
            finally:
                self.close()

    def _send(self) -> None:
        while not self.lost.is_set():
            frames = [self._outgoing.get()]
            time.sleep(0.001)  # a write may cost a whole request, and frames come in bursts
            while not self._outgoing.empty():
                frames.append(self._outgoing.get())
            if not self.lost.is_set():
                self._write(b"".join(frames))

    def _pulse(self) -> None:
        while not self.lost.wait(PULSE_SECONDS) and self._silent_pulses < SILENT_PULSES:
            self._silent_pulses += 1
            self.post(_PULSE, 0)

    def _receive(self) -> None:
        pending = bytearray()
        while data := self._read():
            self._silent_pulses = 0
            pending += data
            while len(pending) >= _HEAD.size:
                kind, number, size = _HEAD.unpack_from(pending)
                if size > MAX_FRAME:
                    return
                if len(pending) < _HEAD.size + size:
                    break
                self._take(kind, number, bytes(pending[_HEAD.size : _HEAD.size + size]))
                del pending[: _HEAD.size + size]

    def _take(self, kind: int, number: int, data: bytes) -> None:
        if kind == _OPEN and len(self.channels) >= MAX_CHANNELS:
            self.post(_CLOSE, number)
        elif kind == _OPEN:
            opened = self.channels[number] = Channel(self, number)
            threading.Thread(target=self._handle, args=(dict(json.loads(data)), opened), daemon=True).start()
        elif kind != _PULSE and (channel := self.channels.get(number)):
            channel.arrive(kind, data)

    def _handle(self, header: Header, channel: Channel) -> None:
        with channel, contextlib.suppress(OSError):
            self._serve(header, channel)

    def close(self) -> None:
        self.lost.set()
        self._outgoing.put(b"")
        for channel in self.channels.copy().values():
            channel.close()
