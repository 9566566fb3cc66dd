"""Where the protocol's strings are used: methods, keys, headers and versions."""

from collections.abc import Iterable
from difflib import get_close_matches

from auditor.base.source import Source
from auditor.base.words import words_of
from auditor.graph import Program
from auditor.graph.flow import Role, Site
from auditor.graph.memo import memoized
from auditor.spec.model import Spec
from auditor.syntax import ir
from auditor.workspace.module import scope_of
from auditor.workspace.modules import Part


class Names:
    def __init__(self, program: Program, spec: Spec) -> None:
        self._program = program
        self._spec = spec
        self._headers = {name.lower() for name in spec.header_names}

    def normal(self, text: str) -> str:
        """Header names ignore case, and nothing else does."""
        return text.lower() if text.lower() in self._headers else text

    @memoized(())
    def literals(self, text: str, part: Part = Part.PRODUCTION) -> tuple[ir.Syntax, ...]:
        """Where the text is spelled out or put together."""
        found = [*self._program.modules.strings(text, part), *self.assembled(text, part)]
        return tuple(node for node in dict.fromkeys(found) if self.is_spelled(node, text))

    def assembled(self, text: str, part: Part) -> list[ir.Syntax]:
        is_prefixed = self._spec.meta and text.startswith(self._spec.meta.prefix)
        return [
            node
            for node in (self.prefixed(part) if is_prefixed else ())
            if self.is_spelled(node, text)
        ]

    def is_spelled(self, node: ir.Syntax, text: str) -> bool:
        return self.normal(self._program.text(node)) == self.normal(text)

    @memoized(())
    def imported(self, value: int | str, part: Part) -> tuple[ir.Syntax, ...]:
        """Where an SDK's constant with this value is named."""
        wanted = self.normal(value) if isinstance(value, str) else value
        return tuple(
            node
            for name, known in self._spec.constants.items()
            if wanted in (known if isinstance(known, tuple) else (known,))
            for node in self._program.outside_mentions(name, part)
        )

    @memoized([])
    def sites(self, text: str, part: Part = Part.PRODUCTION) -> list[Site]:
        """Every use in production, or in tests, where it may come from a production constant."""
        program = self._program
        origins = [*self.literals(text, part), *self.imported(text, part)]
        found = [site for origin in origins for site in program.sites(origin)]
        if part is Part.TESTS:
            borrowed = (
                site for origin in self.literals(text) for site in program.sites(origin, Part.ALL)
            )
            found += [site for site in borrowed if program.is_test(site.node)]
        return found

    def writes(self, text: str, part: Part = Part.PRODUCTION) -> list[Site]:
        """Where code may put the text into a message as a key."""
        return [site for site in self.sites(text, part) if site.role in (Role.KEYED, Role.SENT)]

    def is_among(self, texts: Iterable[str], roots: Iterable[ir.Syntax]) -> bool:
        """Whether one of the texts is written or named anywhere below the roots."""
        wanted = set(map(self.normal, texts))
        return any(
            isinstance(value, str) and self.normal(value) in wanted
            for value in self._program.values_below(roots)
        )

    def is_second_choice(self, origin: ir.Syntax, released: str) -> bool:
        """Whether each use of an old spelling stands beside one of the released spelling."""
        uses = self._program.sites(origin)
        return bool(uses) and all(self.is_beside(site, released) for site in uses)

    def is_beside(self, site: Site, released: str) -> bool:
        if released in self._program.values(site.operand).known and not site.is_single:
            return True
        if site.role is Role.SENT:
            return False
        return self.is_among([released], [scope_of(site.node)])

    @memoized(())
    def prefixed(self, part: Part) -> tuple[ir.Syntax, ...]:
        """The strings that hold the distinctive word of the keys' prefix, however misspelled.

        A test file that has that word only within well-spelled keys is passed over.
        """
        if not (meta := self._spec.meta):
            return ()
        mark = meta.mark

        def has_others(source: Source) -> bool:
            spelled_well = sum(source.searchable.count(key.encode()) for key in meta.keys)
            return source.lowered.count(mark.encode()) > spelled_well

        found = self._program.modules.strings_holding(
            mark, part, has_others if part is Part.TESTS else None
        )
        return tuple(self._program.with_computed(found))

    def intended_key(self, text: str, *, is_in_meta: bool = False) -> str:
        """The defined key that the text is a near miss of, or ""."""
        meta = self._spec.meta
        if not meta or text in meta.keys or " " in text or "://" in text:
            return ""
        words, prefix = words_of(text), set(words_of(meta.prefix))
        name = [word for word in words if word not in prefix]
        is_prefixed = len(name) < len(words)
        if not name or not (is_prefixed or (is_in_meta and "/" not in text)):
            return ""
        known = {"".join(words_of(key.removeprefix(meta.prefix))): key for key in meta.keys}
        spelled = "".join(name)
        if not is_prefixed:
            return known.get(spelled, "")
        shortened = [each for each in known if each.endswith(spelled) and len(spelled) > 6]
        nearest = shortened or get_close_matches(spelled, known, n=1, cutoff=0.87)
        return known[nearest[0]] if nearest else ""
