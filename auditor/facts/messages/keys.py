"""Near misses of the metadata keys that the specification defines."""

from collections.abc import Iterator

from msgspec import Struct

from auditor.facts.context import Topic
from auditor.graph import places
from auditor.graph.places import Node
from auditor.graph.trace import Trace
from auditor.graph.uses import Role, Site
from auditor.graph.values import Constant, Record, Value
from auditor.spec.model.messages import Meta
from auditor.workspace.modules import Part


class NearMiss(Struct, frozen=True):
    node: Node
    text: str
    key: str
    sites: tuple[Site, ...]
    is_certain: bool
    """No legacy lane depends on the old spelling."""


class MetaKeys(Topic):
    def near_misses(self) -> Iterator[NearMiss]:
        """Unless the spelling is only a second choice."""
        names, meta = self.names, self.spec.meta
        bare = dict.fromkeys(
            self._in_meta(meta)
            if meta and (self.era.modern or names.literals(self.spec.revision))
            else ()
        )
        for node in dict.fromkeys(
            [*names.prefixed(Part.PRODUCTION), *names.prefixed(Part.TESTS), *bare]
        ):
            for text in names.spellings(node):
                key = names.intended_key(text, is_in_meta=node in bare)
                if key and not names.is_second_choice(node, key):
                    is_kept = self.modules.is_test(node) or self.lanes.reaches_legacy(node)
                    is_certain = not is_kept and self.graph.origins(node).text == text
                    yield NearMiss(node, text, key, self.graph.uses(node), is_certain)

    def _in_meta(self, meta: Meta) -> Iterator[Node]:
        """Where the keys that are written into the metadata, or read from it, are spelled."""
        for site in self.names.keys(meta.field):
            yield from self.graph.about(site.keyed_value, _keys)
        for key in (each for each in meta.keys if not self.names.sites(each)):
            for literal in self.names.literals(key.removeprefix(meta.prefix)):
                if any(self._is_read_from(meta, site) for site in self.graph.uses(literal)):
                    yield literal

    def _is_read_from(self, meta: Meta, site: Site) -> bool:
        if site.role is not Role.LOOKED_UP or not (container := site.container):
            return False
        names = (places.name_of(container), *self.graph.names_behind(container, is_far=True))
        return any(map(meta.is_named_by, names))


def _keys(trace: Trace, record: Value) -> Iterator[Node]:
    options = (each for _, each in trace.options(record, is_cheap=True) if isinstance(each, Record))
    entries = (
        found for each in options for found in trace.record(each, is_far=False).entries.values()
    )
    return (each.key.node for found in entries for each in found if isinstance(each.key, Constant))
