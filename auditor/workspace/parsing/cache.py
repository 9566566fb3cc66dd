"""Work that is stored under a digest of all its inputs. Any failure here costs only time."""

import hashlib
import os
import sys
import zlib
from contextlib import suppress
from pathlib import Path
from secrets import token_hex

from platformdirs import user_cache_path

from auditor.base import limits
from auditor.base.source import Source
from auditor.base.version import VERSION

_SUFFIX = ".tree"
"""Of every entry, so that those of earlier releases are pruned too."""
_LOWERING = (
    *("base/*.py", "syntax/*.py", "languages/sources.py", "languages/data/*.py"),
    *("languages/*/walker/*.py", "languages/*/s*.py", "workspace/parsing/lowering.py"),
)


class Cache:
    def __init__(self) -> None:
        chosen = os.environ.get("SPEC_AUDITOR_CACHE_DIR")
        self._folder = Path(chosen) if chosen else user_cache_path("spec-auditor")
        self._lowering = code_digest(*_LOWERING)
        self._installation = _installation()
        self._has_grown = False

    def tree_key(self, source: Source) -> bytes:
        return self._lowering + source.path.rpartition(".")[2].encode() + b"\0" + source.data

    def get(self, key: bytes) -> bytes | None:
        path = self._path(key)
        try:
            # zlib's checksum is what notices a damaged entry.
            stored = zlib.decompress(path.read_bytes())
        except (OSError, zlib.error):
            return None
        with suppress(OSError):
            path.touch()
        return stored

    def put(self, key: bytes, stored: bytes) -> None:
        self._has_grown = True
        draft = self._folder / f"{token_hex(8)}{_SUFFIX}"
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(zlib.compress(stored, 1))
            draft.replace(self._path(key))

    def prune(self) -> None:
        """Drop the entries that were used longest ago, down to the size limit."""
        if not self._has_grown:
            return
        with suppress(OSError):
            entries = [each for each in os.scandir(self._folder) if each.name.endswith(_SUFFIX)]
            kept = 0
            for entry in sorted(entries, key=lambda each: -each.stat().st_mtime):
                kept += max(entry.stat().st_size, 4096)
                if kept > limits.CACHE_BYTES:
                    Path(entry.path).unlink()

    def _path(self, key: bytes) -> Path:
        name = hashlib.sha256(self._installation + key).hexdigest()[:40]
        return self._folder / f"{name}{_SUFFIX}"


def _installation() -> bytes:
    """Our release, Python's, and each package's by the name of its metadata's folder.

    `importlib.metadata` would add a twentieth of a second to every run.
    """
    releases: list[str] = []
    for folder in sys.path:
        with suppress(OSError):
            names = (each.name for each in Path(folder).iterdir())
            releases += sorted(each for each in names if each.endswith((".dist-info", ".egg-info")))
    return hashlib.sha256(ascii((VERSION, sys.version, releases)).encode()).digest()


def code_digest(*patterns: str) -> bytes:
    """Changes with the code, even where the version number does not."""
    package = Path(__file__).parents[2]
    code = [path.read_bytes() for each in patterns for path in sorted(package.glob(each))]
    return hashlib.sha256(b"\0".join(code)).digest()
