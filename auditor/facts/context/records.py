"""Which of the protocol's kinds of record a key or a value belongs to."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from posixpath import dirname

from auditor.base.memo import memoized
from auditor.base.source import Source
from auditor.base.words import snake_case, words_of
from auditor.facts.context.names import Names
from auditor.facts.context.protocols import Protocols
from auditor.graph import Graph
from auditor.graph.places import Node
from auditor.graph.slots import Shape, Slot, Slots
from auditor.spec.model import Spec
from auditor.spec.model.messages import RecordKind
from auditor.spec.vocabulary import load_vocabulary
from auditor.workspace.modules import Part


class Records:
    def __init__(self, graph: Graph, spec: Spec, names: Names, protocols: Protocols) -> None:
        self._graph, self._modules, self._spec = graph, graph.modules, spec
        self._names, self._protocols = names, protocols
        self.slots = Slots(graph)

    @cached_property
    def near(self) -> frozenset[Source]:
        """The files that show the protocol, and those beside them that show no other."""
        sources, shown = self._modules.sources.values(), self._protocols.shown_by
        own = {each for each in sources if self._spec.title in shown(each)}
        homes = {dirname(each.path) for each in own}
        beside = (s for s in sources if dirname(s.path) in homes and not shown(s))
        return frozenset((*own, *beside, *(each for each in sources if not each.is_code)))

    def is_near(self, node: Node) -> bool:
        return self._modules.of(node).source in self.near

    def texts(self, text: str) -> list[Node]:
        """Where production spells it just so, in the files that are near."""
        found = self._modules.strings(text, Part.PRODUCTION, self.near.__contains__)
        return [each for each in found if self._names.is_spelled(each, text)]

    @memoized([])
    def keyed(self, key: str) -> list[Slot]:
        """Where production reads, writes or declares the key, in any record."""
        spellings, is_near = dict.fromkeys((key, snake_case(key))), self.near.__contains__
        bare = (n for s in spellings for n in self._modules.named(s, Part.PRODUCTION, is_near))
        quoted = [each for spelling in spellings for each in self.texts(spelling)]
        passed = (site.end for each in quoted for site in self._graph.uses(each))
        found = filter(None, map(self.slots.of_key, dict.fromkeys((*bare, *quoted, *passed))))
        return list({each.node: each for each in found if each.key == snake_case(key)}.values())

    def of_kind(self, kind: RecordKind) -> Iterator[Shape]:
        """Those that production writes out."""
        first = (key.partition("=")[0] for keys in kind.marks for key in keys[:1])
        marked = (slot for key in first for slot in self.keyed(key))
        holders = (slot for name in kind.under for slot in self.keyed(name))
        found = [slot.shape for slot in marked if slot.action == "written"]
        found += [shape for slot in holders for shape in self.slots.shapes_under(slot)]
        return iter({each.node: each for each in found if self.fits(each, kind)}.values())

    def is_within(self, shape: Shape, kinds: Iterable[str], *stated: str) -> bool:
        return any(self.fits(shape, self._spec.records[each], *stated) for each in kinds)

    def fits(self, shape: Shape, kind: RecordKind, *stated: str) -> bool:
        """`stated` are marks of the form "key=value" that are known to hold."""

        def has(mark: str) -> bool:
            return mark in stated or self._has(shape, mark)

        if shape.maker and not self._is_own_maker(shape.maker):
            return False
        if any(has(each) or _is_called(shape, each) for each in kind.unlike):
            return False
        if kind.one_of and shape.compared is None and not any(map(has, kind.one_of)):
            return False
        is_placed = any(_is_called(shape, each) for each in kind.under) and all(map(has, kind.has))
        return is_placed or any(all(map(has, marks)) for marks in kind.marks)

    def _is_own_maker(self, dotted: str) -> bool:
        """An SDK's class, or that of another library which is named for the protocol."""
        is_named = any(word in dotted.lower() for word in self._spec.identity.words)
        return is_named or self._names.is_sdk_path(dotted)

    def _has(self, shape: Shape, mark: str) -> bool:
        """A mark is a key, "key=value", or "key.mark" for a record under the key."""
        path, is_stated, wanted = mark.partition("=")
        key, _, inner = path.partition(".")
        if (key := snake_case(key)) not in shape.values:
            return False
        value = shape.values[key]
        if inner:
            below = self.slots.shapes_in(value) if value else ()
            return any(self._has(each, inner + is_stated + wanted) for each in below)
        is_compared = (key, wanted) in (shape.compared or ())
        return not is_stated or is_compared or wanted in self._graph.origins(value).known


def _is_called(shape: Shape, path: str) -> bool:
    """`path` is a name, after those of the records around it: "task.status"."""
    wanted = path.split(".")[::-1]
    return len(wanted) <= len(shape.names) and all(
        any(_ends_with(name, words_of(word)) for name in names)
        for word, names in zip(wanted, shape.names, strict=False)
    )


def _ends_with(name: str, ending: tuple[str, ...]) -> bool:
    words = words_of(name)
    while words[-len(ending) :] != ending and words:
        if words[-1] not in load_vocabulary().holding and not words[-1].isdigit():
            return False
        words = words[:-1]
    return bool(words)
