"""Functions that no call names: they are filed in a table, or fetched by a computed name."""

from collections.abc import Iterator

from auditor.base.memo import memoized
from auditor.graph.referrers import Referrers
from auditor.syntax import ir
from auditor.syntax import navigation as nav
from auditor.workspace.modules import Part

_Filing = tuple[ir.Syntax, ir.Function]
"""A decorator or a call, and the function that it is given."""


class Registries(Referrers):
    @memoized(())
    def filed_by(self, store: ir.Syntax) -> tuple[_Filing, ...]:
        """What is handed to a function that stores its argument in a table."""
        if not self._files_argument(store):
            return ()
        *_, registrar = (each for _, each in nav.ancestry(store) if isinstance(each, ir.Function))
        names = () if self.is_everywhere(registrar) else self.references(registrar)
        return tuple(filing for each in names for filing in self._handed_to(each))

    @memoized(())
    def lookups_for(self, function: ir.Function) -> tuple[ir.Syntax, ...]:
        """Where it is taken out of the tables that a decorator or a call has filed it in."""
        calls = filter(None, map(nav.call_taking, self.references(function)))
        takers = (getattr(each, "callee", each) for each in (*function.decorators, *calls))
        registrars = (f for e in takers for f in self.definitions(e) if isinstance(f, ir.Function))
        stores = (each for f in dict.fromkeys(registrars) for each in nav.find(ir.Bind, f))
        return tuple(
            lookup
            for store in stores
            if any(each is function for _, each in self.filed_by(store))
            for lookup in self._lookups_in(store.target)
        )

    @memoized(())
    def reflections_on(self, kind: ir.Class) -> tuple[ir.Get, ...]:
        """Where a member of the class, or of an heir, is fetched by a computed name."""
        family = {base for each in (kind, *self.subclasses(kind)) for base in self.lineage(each)}
        near = {s for each in family for s in self.modules.holding(each.name, Part.PRODUCTION)}
        words = [each.encode() for each in self.library.reflecting]
        files = self.modules.load(s for s in near if any(map(s.has_word, words)))
        return tuple(
            lookup
            for file in sorted(files, key=lambda each: each.source.path)
            for lookup in nav.find(ir.Get, file.tree)
            if lookup.is_attribute and not isinstance(lookup.key, ir.Literal)
            if not family.isdisjoint(self.owners(lookup.base))
        )

    def _files_argument(self, store: ir.Syntax) -> bool:
        match store:
            case ir.Bind(target=ir.Get(is_attribute=False), value=value) if value:
                names = (e for e in (value, *value.children()) if isinstance(e, ir.Name))
                found = (each for name in names for each in self.reaching(name))
                return any(isinstance(e, ir.Parameter) and e.kind == "plain" for e in found)
        return False

    def _handed_to(self, registrar: ir.Syntax) -> Iterator[_Filing]:
        taker = registrar.parent if registrar.parent and nav.is_callee(registrar) else registrar
        if isinstance(taker.parent, ir.Function) and taker in taker.parent.decorators:
            yield taker, taker.parent
        elif isinstance(taker, ir.Call):
            given = map(nav.without_label, taker.arguments)
            found = (each for value in given for each in (value, *self.definitions(value)))
            yield from ((taker, each) for each in found if isinstance(each, ir.Function))

    def _lookups_in(self, slot: ir.Syntax) -> Iterator[ir.Syntax]:
        while isinstance(slot, ir.Get) and not slot.is_attribute:
            slot = slot.base
        tables = (each for each in self.definitions(slot) if isinstance(each, ir.Bind))
        for reader in (each for table in tables for each in self.references(table)):
            lookup = reader.parent
            is_lookup = isinstance(lookup, ir.Get) and not lookup.is_attribute
            if lookup and is_lookup and not nav.change_to(reader):
                yield lookup
