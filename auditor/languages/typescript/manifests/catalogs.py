"""The ranges that a workspace keeps in one place, for `catalog:` in its members."""

from collections.abc import Iterator
from functools import cached_property

from auditor.base.errors import UnreadableError
from auditor.languages.frontend import Open
from auditor.languages.typescript.manifests.documents import (
    Document,
    Keys,
    json_document,
    yaml_document,
)

WORKSPACE = "pnpm-workspace.yaml"
PREFIX = "catalog:"
_FARTHEST = 12


class Catalogs:
    def __init__(self, open_file: Open) -> None:
        self._open = open_file

    def range_of(self, name: str, catalog: str) -> str:
        """Raises `UnreadableError` where no workspace above gives one."""
        titles: list[Keys] = [("catalogs", catalog or "default")]
        titles += [("catalog",)] * (catalog in ("", "default"))
        try:
            for document, keys in self._holders:
                for title in titles:
                    if isinstance(found := document.table(*keys, *title).get(name), str):
                        return found
        except UnreadableError as error:
            cause = f"the catalog with the range of {name} cannot be read, since {error.cause}"
            raise UnreadableError(cause) from error
        raise UnreadableError(f"no workspace gives a range for {name} in `{PREFIX}{catalog}`")

    @cached_property
    def _holders(self) -> list[tuple[Document, Keys]]:
        """Of the nearest workspace."""
        above = (list(self._holders_in("../" * level)) for level in range(_FARTHEST))
        return next(filter(None, above), [])

    def _holders_in(self, folder: str) -> Iterator[tuple[Document, Keys]]:
        """pnpm has a file for them, and bun has them in the root's manifest."""
        if source := self._open(folder + WORKSPACE):
            yield yaml_document(source), ()
        elif (source := self._open(f"{folder}package.json")) and source.has_word(b"workspaces"):
            yield (document := json_document(source)), ()
            if isinstance(document.root.get("workspaces"), dict):
                yield document, ("workspaces",)
