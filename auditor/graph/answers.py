"""The records that a handler's answer is made from, through helpers, dumps and envelopes."""

from collections.abc import Iterable, Iterator, Mapping

from auditor.graph import Graph, mentions
from auditor.graph.slots import Shape, Slots
from auditor.syntax import ir
from auditor.syntax import navigation as nav

_Given = Mapping[ir.Parameter, tuple[ir.Syntax, "_Given"]]
_MOST_STEPS = 400


class Answers:
    """Follows one handler. A record that has the key `envelope` stands for what is under it."""

    def __init__(self, graph: Graph, slots: Slots, envelope: str) -> None:
        self._graph, self._slots, self._envelope = graph, slots, envelope
        self._steps = 0
        self.entered: list[ir.Function] = []

    def of(self, block: Iterable[ir.Syntax]) -> Iterator[tuple[ir.Syntax, Shape]]:
        """For what the statements return, or put under the envelope's key or name."""
        for node in nav.walk(*block):
            is_named = isinstance(node, ir.Bind | ir.Entry) and node.name == self._envelope
            is_returned = isinstance(node, ir.Exit) and node.kind == "return"
            if (is_named or is_returned) and (value := getattr(node, "value", None)):
                yield from ((value, each) for each in self._made(value, {}))

    def _made(self, node: ir.Syntax | None, given: _Given) -> Iterator[Shape]:
        self._steps += 1
        if node is None or self._steps > _MOST_STEPS:
            return
        parts: Iterable[ir.Syntax | None] = ()
        match node:
            case ir.Record() | ir.Call() if shape := self._slots.shape(node):
                if self._envelope in shape.values:
                    parts = [shape.values[self._envelope]]
                elif (
                    isinstance(node, ir.Call) and ir.name_of(node) in self._graph.library.responses
                ):
                    parts = self._carried(node)
                else:
                    yield shape
            case ir.Call(callee=ir.Get(base=receiver), arguments=[]) if self._dumps(node):
                parts = [receiver]
            case ir.Call() if function := self._graph.linker.callee(node):
                self.entered.append(function)
                inner = {p: (v, given) for p, v in nav.arguments_of(node, function).items()}
                for result in nav.returns(function):
                    yield from self._made(result, inner)
            case ir.Call():
                parts = self._carried(node)
            case ir.Parameter() if node in given:
                yield from self._made(*given[node])
            case ir.Name():
                parts = (
                    e for e in self._graph.linker.reaching(node) if not isinstance(e, ir.Import)
                )
            case ir.Bind():
                parts = [node.value]
            case ir.Branch():
                parts = [*node.then, *node.otherwise]
            case ir.Operation(operator="convert" | "copy" | "serialize") | ir.Logic():
                parts = node.operands
        for each in parts:
            yield from self._made(each, given)

    def _dumps(self, call: ir.Call) -> bool:
        """Whether it is a model's own method for writing itself out."""
        method = self._graph.linker.callee(call)
        return bool(method and mentions.vocabulary(method) & {*self._graph.library.dumping})

    def _carried(self, call: ir.Call) -> list[ir.Syntax]:
        """What a call that cannot be read dumps or sends."""
        library = self._graph.library
        if ir.name_of(call) not in (*library.dumping, *library.responses):
            return []
        named = [
            e.value for e in call.arguments if isinstance(e, ir.Entry) and e.name in library.bodies
        ]
        unnamed: list[ir.Syntax] = [
            each for each in call.arguments[:1] if not isinstance(each, ir.Entry)
        ]
        return named or unnamed or ([call.callee.base] if isinstance(call.callee, ir.Get) else [])
