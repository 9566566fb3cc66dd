"""Which distribution installed which file."""

import csv
import posixpath
from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec import Struct

from auditor.base.source import joined, seen_from
from auditor.languages.typescript.manifests.documents import read_object
from auditor.workspace.discovery.files import FileSet
from auditor.workspace.discovery.folders import LIBRARY_NAMES

_INFO = (".dist-info", ".egg-info")


class Distribution(Struct, frozen=True):
    label: str
    """The path of its metadata, or else of its one package."""
    name: str
    version: str
    paths: Sequence[str]
    folder: str
    """Where the paths in it count from."""


def distributions(files: FileSet, library: str, paths: Sequence[str]) -> Iterator[Distribution]:
    """Of the paths, all of which lie in the library."""
    is_npm = (posixpath.basename(library) or files.name) == "node_modules"
    return _by_folder(files, library, paths) if is_npm else _by_record(files, library, paths)


def _by_folder(files: FileSet, library: str, paths: Sequence[str]) -> Iterator[Distribution]:
    owned = defaultdict(list)
    for path in paths:
        outer, mark, inner = f"node_modules/{seen_from(library, path)}".rpartition("node_modules/")
        name = "/".join(inner.split("/")[: 1 + inner.startswith("@")])
        owned[joined(library, (outer + mark + name).removeprefix(mark)), name].append(path)
    for (folder, name), own in sorted(owned.items()):
        version = read_object(files.read(f"{folder}/package.json")).get("version", "")
        yield Distribution(folder, name, version if isinstance(version, str) else "", own, folder)


def _by_record(files: FileSet, library: str, paths: Sequence[str]) -> Iterator[Distribution]:
    """A package that none claims is one by itself, unless the folder may hold a project's code."""
    tops = {path: seen_from(library, path).partition("/")[0] for path in paths}
    infos = sorted({top for top in tops.values() if top.endswith(_INFO)})
    owners = {each: info for info in infos for each in _claims(files, joined(library, info))}
    is_shared = (posixpath.basename(library) or files.name) not in LIBRARY_NAMES
    owned = defaultdict(list)
    for path, top in tops.items():
        owner = owners.get(seen_from(library, path)) or owners.get(top.removesuffix(".py"))
        if owner or not is_shared:
            owned[owner or top].append(path)
    for top, own in sorted(owned.items()):
        name, version, *_ = *posixpath.splitext(top)[0].split("-"), ""
        yield Distribution(joined(library, top), name, version, own, library)


def _claims(files: FileSet, info: str) -> list[str]:
    """The files in its record. Some installers keep none, and then it is the top-level names."""
    own = posixpath.basename(info)
    if record := files.read(f"{info}/RECORD").decode(errors="replace"):
        lines = record.replace("\0", "").splitlines()
        rows = (row for line in lines for row in csv.reader([line[:10_000]]))
        return [own, *(row[0].replace("\\", "/") for row in rows if row)]
    named = files.read(f"{info}/top_level.txt").decode(errors="replace").split()
    return [own, *(named or [posixpath.splitext(own)[0].partition("-")[0].lower()])]
