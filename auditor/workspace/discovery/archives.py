"""Wheels and sdists. They are read into memory; no name reaches the file system."""

import lzma
import posixpath
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from auditor.base import limits
from auditor.base.errors import AuditError
from auditor.workspace.discovery.files import FileSet, is_read, refuse_oversize, unread_language

_ZIPS = (".whl", ".zip")
_TARS = (".tar.gz", ".tgz", ".tar.bz2", ".tar.xz", ".tar")
_DAMAGE = (
    *(OSError, EOFError, ValueError, RuntimeError),
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError),
)

_Member = tuple[str, int, Callable[[], bytes]]


def is_archive(path: Path) -> bool:
    return path.name.endswith(_ZIPS + _TARS) and path.is_file()


def read_archive(path: Path) -> FileSet:
    files = FileSet(None, path.name, is_wheel=path.suffix == ".whl")
    members = _zip_members(path) if path.name.endswith(_ZIPS) else _tar_members(path)
    tops, unpacked = set(), 0
    try:
        for count, (name, size, read) in enumerate(members, 1):
            unpacked += size
            if count > limits.ARCHIVE_MEMBERS:
                raise AuditError(f"{path}: holds more than {limits.ARCHIVE_MEMBERS:,} members")
            if unpacked > limits.ARCHIVE_BYTES:
                most = limits.ARCHIVE_BYTES // limits.MEGABYTE
                raise AuditError(f"{path}: unpacks to more than {most:,} MB")
            if name:
                name = posixpath.normpath("/" + name.replace("\\", "/")).lstrip("/")
                tops.add(name.partition("/")[0] if "/" in name else "")
            if unread_language(name):
                files.readers[name] = bytes
            elif is_read(name):
                data = read() if size <= limits.SEARCHED_BYTES else b""
                files.readers[name] = partial(_content, data, size)
    except _DAMAGE as error:
        cause = str(error).splitlines()[0].rstrip(":") if str(error) else type(error).__name__
        raise AuditError(f"{path}: is not a readable archive ({cause})") from error
    if len(tops) == 1 and "" not in tops and not files.is_wheel:
        files.readers = {name.partition("/")[2]: read for name, read in files.readers.items()}
    return files


def _content(data: bytes, size: int) -> bytes:
    refuse_oversize(size)
    return data


def _zip_members(path: Path) -> Iterator[_Member]:
    """A member that is no file has no name."""
    with zipfile.ZipFile(path) as archive:
        for info in archive.infolist():
            name = "" if info.is_dir() else info.filename
            yield name, info.file_size, partial(_unzip, archive, info)


def _unzip(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    with archive.open(info) as member:
        return member.read(info.file_size + 1)


def _tar_members(path: Path) -> Iterator[_Member]:
    with tarfile.open(path) as archive:
        for info in archive:
            member = archive.extractfile(info) if info.isfile() else None
            yield info.name if member else "", info.size, member.read if member else bytes
