"""Members of a ZIP archive, within the limits. Python reads Zstandard members only from 3.14 on."""

import io
import struct
import zipfile
import zlib
from typing import BinaryIO

import zstandard

from auditor.errors import InputError
from auditor.transcripts import limits

_ZSTANDARD_METHOD = 93
_LOCAL_HEADER = struct.Struct("<26xHH")
_DAMAGE = (zipfile.BadZipFile, zlib.error, zstandard.ZstdError, struct.error, EOFError, ValueError, OSError)


class Archive:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        size = file.seek(0, io.SEEK_END)
        try:
            self._zip = zipfile.ZipFile(file)
        except (*_DAMAGE, NotImplementedError) as error:
            raise InputError(f"the ZIP archive is damaged or unfinished ({error}).") from error
        # No member is read past its stated size, so the stated sizes are what must be within the limits.
        limits.check_ratio(size, sum(member.file_size for member in self._zip.infolist()))

    def names(self) -> list[str]:
        """Once each: a member that was written again replaces the earlier one."""
        return list(dict.fromkeys(self._zip.namelist()))

    def read(self, name: str) -> bytes:
        member = self._zip.getinfo(name)
        limits.check_size(member.file_size)
        if member.flag_bits & 1:
            raise InputError("the ZIP archive is encrypted. Unpack it first.")
        try:
            if member.compress_type == _ZSTANDARD_METHOD:
                return self._zstandard(member)
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise InputError("the ZIP archive uses neither deflate nor Zstandard. Unpack it first.")
            with self._zip.open(member) as stream:
                return stream.read(member.file_size)
        except (*_DAMAGE, NotImplementedError) as error:
            raise InputError(f"{name} in the archive is damaged ({error}).") from error

    def _zstandard(self, member: zipfile.ZipInfo) -> bytes:
        self._file.seek(member.header_offset)
        name_and_extra = _LOCAL_HEADER.unpack(self._file.read(_LOCAL_HEADER.size))
        self._file.seek(sum(name_and_extra), io.SEEK_CUR)
        packed = self._file.read(min(member.compress_size, limits.MAX_BYTES))
        data = zstandard.ZstdDecompressor().stream_reader(packed, read_across_frames=True).read(member.file_size)
        if zlib.crc32(data) != member.CRC:
            raise zipfile.BadZipFile("wrong checksum")
        return data
