"""Undoes the ways in which a text file gets saved: compression, UTF-16, byte-order marks, old line ends."""

import codecs
import gzip
import io
import zlib
from pathlib import Path
from typing import BinaryIO, cast

from auditor.errors import InputError
from auditor.transcripts import limits

GZIP = b"\x1f\x8b"
ZSTANDARD = b"\x28\xb5\x2f\xfd"
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CHUNK = 64 * 1024


def head(file: BinaryIO, size: int = 16) -> bytes:
    file.seek(0)
    start = file.read(size)
    file.seek(0)
    return start


def slurp(pipe: BinaryIO) -> bytes:
    """All of a stream that cannot be rewound, up to the size limit."""
    data = io.BytesIO()
    while chunk := pipe.read(limits.MIB):
        limits.check_size(data.tell() + len(chunk))
        data.write(chunk)
    return data.getvalue()


def unpacked(file: BinaryIO, warnings: list[str]) -> BinaryIO:
    """The file itself, or what it holds if it is compressed."""
    size = file.seek(0, io.SEEK_END)
    # Twice, since a web server or a backup may have packed an archive again.
    for _ in range(2):
        if not head(file).startswith((GZIP, ZSTANDARD)):
            break
        file = _inflate(file, size, warnings)
    return file


def _inflate(file: BinaryIO, packed: int, warnings: list[str]) -> BinaryIO:
    import zstandard

    source: gzip.GzipFile | zstandard.ZstdDecompressionReader
    if head(file).startswith(GZIP):
        source = gzip.GzipFile(fileobj=file)
    else:
        source = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True, closefd=False)
    plain = io.BytesIO()
    try:
        while chunk := source.read1(_CHUNK):
            limits.check_expansion(packed, plain.tell() + len(chunk))
            plain.write(chunk)
    except EOFError:
        warnings.append("the compressed file ends early; what came before was read")
    except (gzip.BadGzipFile, zlib.error, zstandard.ZstdError) as error:
        raise InputError(f"the compressed data is damaged ({error}). Copy the file again.") from error
    plain.seek(0)
    return cast(BinaryIO, plain)


def as_utf8(file: BinaryIO) -> BinaryIO:
    """The text as UTF-8 with no byte-order mark. Such a file, the usual kind, is not loaded into memory."""
    limits.check_size(file.seek(0, io.SEEK_END))
    if encoding := _wide_encoding(head(file)):
        file = io.BytesIO(file.read().decode(encoding, "replace").encode())
    start = head(file, limits.MIB)
    if b"\r" in start and b"\n" not in start.rstrip():
        file = io.BytesIO(file.read().replace(b"\r\n", b"\n").replace(b"\r", b"\n"))
    if start.startswith(codecs.BOM_UTF8):
        file.seek(len(codecs.BOM_UTF8))
    return file


def _wide_encoding(start: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if start.startswith(mark):
            return encoding
    # JSON opens with ASCII, so its zero bytes give UTF-16 away even without a mark.
    zeros = "".join("x" if byte else "0" for byte in start[:4])
    return {"x0x0": "utf-16-le", "0x0x": "utf-16-be"}.get(zeros)


def read_text(path: Path) -> str:
    """A small text file, however it was saved. It may be a pipe."""
    try:
        with path.open("rb") as file:
            text = as_utf8(io.BytesIO(slurp(file))).read().decode(errors="replace")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}.") from error
    return text.replace("\r\n", "\n")
