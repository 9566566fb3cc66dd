"""What a number is used to mean, from the words around it."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

from msgspec import Struct

from auditor.base.words import has_stem, says, words_of
from auditor.facts.lanes import conditions
from auditor.graph import Program
from auditor.graph.flow import Role, Site
from auditor.graph.memo import memoized
from auditor.spec.model import Error
from auditor.syntax import ir

_FILLER = frozenset(
    words_of(
        "a an and code codes const custom data default draft e err errno error errors exc "
        "exception expected failed failure id is json jsonrpc known legacy message modern msg not "
        "num number of old rc response result rpc server spec status the to value"
    )
)
_SMALL_WORDS = frozenset(words_of("any for in no on or our that with your"))


class Wording(Struct, frozen=True):
    """The texts that bear on one use of a code."""

    near: tuple[str, ...]
    """Names that the code goes by, and the message and data sent with it."""
    far: tuple[str, ...]
    """The block that it guards, the tests that lead to it, and the definitions around it."""
    filler: frozenset[str]

    @property
    def own_meaning(self) -> str:
        """The first near text that says anything at all."""
        return next(filter(self._is_telling, self.near), "")

    def states(self, error: Error) -> bool:
        return any(
            text in error.data[:1]
            or (says(text, error.words) and not self._is_of_other_kind(text, error))
            for text in self.near
        )

    def means(self, error: Error) -> bool:
        """Far texts count only when the near ones are silent, or complete what those begin."""
        if self.states(error):
            return True
        if self.own_meaning:
            subjects = [phrase[0] for phrase in error.words]
            context = [word for word in subjects if any(has_stem(t, word) for t in self.far)]
            completed = (" ".join([text, *context]) for text in self.near)
            return any(self._is_only(text, error) and says(text, error.words) for text in completed)
        return any(
            text in error.data or _names_method(text, error) or says(text, error.words)
            for text in self.far
        )

    def touches(self, error: Error) -> bool:
        """Whether anything here is even about the error's subject."""
        subjects = {phrase[0] for phrase in error.words}
        texts = (*self.near, *self.far)
        if any(says(text, error.about) for text in self.near):
            return True
        return any(t in error.data or has_stem(t, word) for t in texts for word in subjects)

    def _is_of_other_kind(self, message: str, error: Error) -> bool:
        """As in "Unsupported Python version". In a name, the word before may be any prefix."""
        if not error.qualifiers or " " not in message or says(message, error.about):
            return False
        subjects = tuple(phrase[0] for phrase in error.words)
        known = (*error.qualifiers, *(stem for phrase in error.words for stem in phrase))
        before = [a for a, b in pairwise(("the", *words_of(message))) if b.startswith(subjects)]
        is_plain = (
            w in self.filler
            or w in _SMALL_WORDS
            or w.startswith(known)
            or w.endswith(("ed", "ing", "s"))
            for w in before
        )
        return not any(is_plain)

    def _is_telling(self, text: str) -> bool:
        return any(word not in self.filler and word[1:].isalpha() for word in words_of(text))

    def _is_only(self, text: str, error: Error) -> bool:
        stems = tuple(stem for phrase in error.words for stem in phrase)
        return all(word in self.filler or word.startswith(stems) for word in words_of(text))


class Meanings:
    def __init__(self, program: Program, protocol_words: Iterable[str]) -> None:
        self._program = program
        self._filler = _FILLER | set(protocol_words)

    def around(self, site: Site) -> Wording:
        # A collection's name speaks of the group, which is weaker than a name of the code's own.
        groups = [each for each in site.trail if _names_a_group(each)]
        names = [each.name for each in site.trail if each not in groups]
        names += [ir.name_of(each.parent) for each in site.trail if isinstance(each, ir.Parameter)]
        near = (*names, *self._beside(site))
        far = (*(each.name for each in groups), *self._context(site))
        return Wording(near, far, self._filler)

    def _beside(self, site: Site) -> Iterator[str]:
        if isinstance(row := site.node.parent, ir.Items):
            yield from self._stated(row.items)
        holder = site.consumer
        if site.role is Role.KEYED and isinstance(holder, ir.Entry):
            yield from self._texts(holder.value)
        if site.role is not Role.SENT:
            return
        if isinstance(holder, ir.Entry) and holder.parent:
            yield holder.name
            holder = holder.parent
        is_table = sum(map(self._holds_number, holder.children())) > 2
        if isinstance(holder, ir.Record | ir.Call) and not is_table:
            parts = holder.arguments if isinstance(holder, ir.Call) else holder.entries
            yield from self._stated(parts)
            if says(ir.name_of(holder), [["err"], ["exception"]]):
                yield ir.name_of(holder)
            method = ir.enclosing(holder, ir.Function)
            if method and method.is_constructor and ir.name_of(holder) == method.name:
                yield ir.name_of(method.parent)  # an exception that hands its code to its base

    def _stated(self, parts: Iterable[ir.Syntax]) -> Iterator[str]:
        """The message and the data's keys, but not how an id or a detail is fetched."""
        for part in parts:
            match self._program.behind(part.value if isinstance(part, ir.Entry) else part):
                case ir.Record(entries=entries):
                    yield from (each.name for each in entries if isinstance(each, ir.Entry))
                case ir.Call(callee=ir.Get(base=ir.Literal() as template)):
                    yield from self._text_of(template)
                case ir.Other(parts=[ir.Literal() as template, *_]):
                    yield from self._text_of(template)
                case value:
                    yield from self._text_of(value)

    def _context(self, site: Site) -> Iterator[str]:
        node = site.node
        if site.role is Role.COMPARED:
            yield from self._texts(*_consequences(site.consumer))
        for test, is_true in conditions(node):
            if is_true:
                yield from self._texts(test, names=True)
        for _, parent in ir.ancestry(node):
            if isinstance(parent, ir.Handler):
                yield from map(ir.name_of, parent.caught)
                if site.is_read:
                    tried = getattr(parent.parent, "body", ())
                    yield from map(ir.name_of, ir.find(ir.Call, *tried))
            elif isinstance(parent, ir.Function):
                yield parent.name
                if site.role is Role.COMPARED:
                    yield from self._requests(parent, node)
            elif isinstance(parent, ir.Class):
                yield parent.name
                if site.trail and site.trail[-1].parent is parent and site.trail[-1].name.islower():
                    yield from self._of_model(parent)

    def _requests(self, function: ir.Function, use: ir.Syntax) -> Iterator[str]:
        """The last method-like text before the use: the request whose answer is being read."""
        before = (each for each in ir.walk(*function.body) if each.end <= use.start)
        texts = [
            self._program.text(each) for each in before if isinstance(each, ir.Literal | ir.Name)
        ]
        yield from [text for text in texts if "/" in text and " " not in text and text.islower()][
            -3:
        ]

    def _of_model(self, model: ir.Class) -> Iterator[str]:
        """A generated class may have a meaningless name, and be a field of one that has none."""
        yield from self._texts(*(each for each in model.body if isinstance(each, ir.Bind)))
        for reference in self._program.resolver.references(model):
            owner = ir.enclosing(reference, ir.Class)
            if owner and ir.is_annotation(reference):
                yield owner.name

    def _texts(self, *roots: ir.Syntax, names: bool = False) -> Iterator[str]:
        for node in ir.walk(*roots):
            yield from self._text_of(node)
            name = node.name if isinstance(node, ir.Name | ir.Get) else ""
            is_wanted = name and (names or name[:1].isupper())
            if is_wanted and not isinstance(self._program.value(node), int):
                yield name

    @memoized(())
    def _text_of(self, node: ir.Syntax) -> tuple[str, ...]:
        match node:
            case ir.Literal(value=str(text), parent=parent):
                is_part = isinstance(parent, ir.Operation) and parent.operator == "+"
                return () if is_part else (text,)
            case ir.Operation(operator="+", operands=parts):
                return (" ".join(str(p.value) for p in parts if isinstance(p, ir.Literal)),)
            case ir.Name():
                binds = self._program.resolver.definitions(node)
                values = (each.value for each in binds if isinstance(each, ir.Bind | ir.Parameter))
                return tuple(text for each in values if each for text in self._text_of(each))
        return ()

    def _holds_number(self, node: ir.Syntax) -> bool:
        return isinstance(node, ir.Entry) and isinstance(self._program.value(node.value), int)


def _names_method(text: str, error: Error) -> bool:
    """As itself, or as an SDK's function for it: `read_thing` for "things/read"."""

    def stems(name: str) -> set[str]:
        return {word.removesuffix("s") for word in words_of(name)}

    return any(stems(text) == stems(method) for method in error.methods)


def _names_a_group(holder: ir.Syntax) -> bool:
    return isinstance(getattr(holder, "value", None), ir.Items) or isinstance(holder, ir.Function)


def _consequences(comparison: ir.Syntax) -> list[ir.Syntax]:
    """What runs when the code matches, and the rest of the test."""
    is_match = not (
        isinstance(comparison, ir.Compare) and comparison.relations[0] in ("!=", "not in")
    )
    for child, parent in ir.ancestry(comparison):
        match parent:
            case ir.Logic(operator=operator):
                is_match ^= operator == "not"
            case ir.Branch(test=test) if test is child:
                if is_match:
                    return [test, *parent.then]
                block = ir.block_of(parent)
                after = (
                    block[block.index(parent) + 1 :]
                    if ir.always_exits(parent.then) and block
                    else []
                )
                return [test, *parent.otherwise, *after]
            case ir.Assert():
                block = ir.block_of(parent)
                after = block[block.index(parent) :] if block else [parent]
                return [each for each in after[:4] if isinstance(each, ir.Assert)]
            case _:
                return [child]
    return []
