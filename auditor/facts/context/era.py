"""Which eras of the protocol a project speaks, from its code and its dependencies."""

from collections.abc import Iterator, Sequence
from itertools import chain

from msgspec import Struct, structs

from auditor.base.dependencies import Dependency
from auditor.base.source import identifiers_in
from auditor.facts.context.forms import Forms
from auditor.facts.context.names import Names
from auditor.facts.context.protocols import Protocols
from auditor.graph import Graph, mentions
from auditor.graph.places import Node, is_optional, name_of
from auditor.spec.model import Spec
from auditor.spec.model.eras import Era as EraMarks
from auditor.spec.model.eras import OptIn
from auditor.workspace.modules import Modules, Part


class Era(Struct, frozen=True):
    """For each era, the reason to think that the project speaks it, or ""."""

    modern: str = ""
    legacy: str = ""
    has_modern_sdk: bool = False
    is_declared: bool = False
    can_be_modern: bool = False
    """A method's name alone is not enough: with no version, no modern peer is ever served."""
    unasked: frozenset[str] = frozenset()
    """The SDKs that speak the revision only when asked to, and are not."""

    @property
    def name(self) -> str:
        if self.modern:
            return "dual" if self.legacy else "modern"
        return "legacy" if self.legacy else "none"

    @property
    def evidence(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, (self.modern, self.legacy))))


def modern_sdk(modules: Modules, spec: Spec, sdks: Sequence[Dependency]) -> str:
    """The reason to think that an SDK which speaks the revision is installed, or ""."""
    required = (_requiring(d) for d in sdks if _is_new(d, spec) and not spec.sdks[d.name].opt_in)
    asked = filter(None, _asked(modules, spec).values())
    return next(chain(_new_imports(modules, spec, sdks), required, asked), "")


def _new_imports(modules: Modules, spec: Spec, sdks: Sequence[Dependency]) -> Iterator[str]:
    """One that is only tried shows nothing where the ranges keep its release away."""
    is_capped = bool(sdks) and all(_is_old(each, spec) for each in sdks)
    return _imports(modules, spec.modern.imports, may_be_tried=not is_capped)


def _asked(modules: Modules, spec: Spec) -> dict[str, str]:
    """For each SDK that must be asked for the revision, where that is done, or ""."""
    return {
        name: next(_askings(modules, name, sdk.opt_in), "")
        for name, sdk in spec.sdks.items()
        if sdk.opt_in
    }


class Evidence:
    def __init__(
        self, graph: Graph, spec: Spec, protocols: Protocols, names: Names, forms: Forms
    ) -> None:
        self._graph, self._modules, self._spec = graph, graph.modules, spec
        self._protocols, self._names, self._forms = protocols, names, forms

    def era(self, sdks: Sequence[Dependency]) -> Era:
        spec, versions = self._spec, sorted(self._spec.modern_versions)
        new_sdk, imported = modern_sdk(self._modules, spec, sdks), spec.identity.imports
        modern = next(self._in_code(versions, spec.modern), "") or new_sdk
        legacy = next(self._in_code(spec.legacy.versions, spec.legacy), "")
        others = [each for each in sdks if not _is_new(each, spec)]
        if all(each.serves_older for each in spec.sdks.values()):
            legacy = legacy or new_sdk
        elif modern:  # an SDK then shows the old era only where no release of it has the new one
            others, imported = [each for each in others if _is_old(each, spec)], ()
        legacy = legacy or next(
            chain(map(_requiring, others), _imports(self._modules, imported)), ""
        )
        if not modern and not legacy:
            modern, legacy = self._by_forms(is_new=True), self._by_forms(is_new=False)
        if spec.renamed_methods:
            is_able = any(self._forms.of_requests(is_new=True))
        else:
            is_able = any(self._literals([*versions, *(spec.meta.required if spec.meta else ())]))
        can_be_modern = bool(modern) and (is_able or bool(new_sdk) or not legacy)
        unasked = frozenset(name for name, why in _asked(self._modules, spec).items() if not why)
        return Era(modern, legacy, bool(new_sdk), can_be_modern=can_be_modern, unasked=unasked)

    def switches(self, era: EraMarks) -> Iterator[Node]:
        """Where an SDK is told to speak the era too."""
        for name in era.options:
            for option in self._modules.named(name, Part.PRODUCTION):
                value = getattr(option, "value", None)
                if value and self._graph.origins(value).only is not False:
                    yield option

    def _in_code(self, versions: Sequence[str], era: EraMarks) -> Iterator[str]:
        renamed = self._spec.renamed_methods
        methods = {*renamed, *self._spec.methods} if renamed else set()
        yield from self._literals([*versions, *(s for s in era.strings if s not in methods)])
        for form in self._forms.of_requests(is_new=era is self._spec.modern):
            if self._modules.is_taken_up(form.origin):
                yield f'{_where(self._modules, form.origin)} has "{form.text}"'
        if era is self._spec.legacy:  # `modern_sdk` has the others
            yield from _imports(self._modules, era.imports)
        for option in self.switches(era):
            yield f"{_where(self._modules, option)} passes {name_of(option)}"

    def _literals(self, texts: Sequence[str]) -> Iterator[str]:
        for text in texts:
            is_plain = self._spec.version and text in self._spec.versions
            found = (self._names.literals if is_plain else self._modules.strings)(
                text, Part.PRODUCTION
            )
            for node in found:
                if self._protocols.is_own(node) and self._modules.is_taken_up(node):
                    yield f'{_where(self._modules, node)} has "{self._graph.origins(node).text}"'

    def _by_forms(self, *, is_new: bool) -> str:
        """The weakest evidence, for code that only builds or reads records."""
        for rule in self._spec.renamed.values():
            if not is_new:
                found = self._forms.old(rule)
            else:
                found = self._forms.all_new(rule) if rule.kind == "value" else []
            for form in (each for each in found if self._modules.is_taken_up(each.origin)):
                return f'{_where(self._modules, form.origin)} has "{form.text}"'
        return ""


def _requiring(sdk: Dependency) -> str:
    return f"{sdk.source.path} requires {sdk.text}"


def _is_new(sdk: Dependency, spec: Spec) -> bool:
    return bool(sdk.versions and sdk.versions.is_subset(spec.sdks[sdk.name].new_releases))


def _is_old(sdk: Dependency, spec: Spec) -> bool:
    return bool(sdk.versions and sdk.versions.is_disjoint(spec.sdks[sdk.name].new_releases))


def declared_era(speaks: Sequence[str], inferred: Era, spec: Spec) -> Era:
    """`speaks` has revisions, or the name of an era."""
    legacy = [each for each in speaks if each in (*spec.legacy.versions, "legacy")]
    modern = [each for each in speaks if each not in legacy]

    def reason(named: list[str]) -> str:
        return f"the settings say that it speaks {named[0]}" if named else ""

    return structs.replace(
        inferred,
        modern=reason(modern),
        legacy=reason(legacy),
        is_declared=True,
        can_be_modern=bool(modern),
    )


def _askings(modules: Modules, sdk: str, opt_in: OptIn) -> Iterator[str]:
    """Options are often put together in another file than the one that imports the SDK."""
    importers = (each.path for each in modules.importing([sdk]))
    if modules.inventory.tests.issuperset(importers) and not modules.inventory.provides(sdk):
        return
    for name in opt_in.names:
        for node in modules.keyed(name, Part.PRODUCTION):
            value = getattr(node, "value", None)
            is_idle = value and mentions.is_made_of(value, opt_in.idle)
            if not is_idle and modules.is_taken_up(node):
                yield f"{_where(modules, node)} has {name}"


def _imports(
    modules: Modules, symbols: Sequence[str], *, may_be_tried: bool = True
) -> Iterator[str]:
    parts = list(map(identifiers_in, symbols))
    importers = modules.importing(sorted({symbol.partition(".")[0] for symbol in symbols}))
    for source in sorted(importers, key=lambda each: each.path):
        if source.path in modules.inventory.tests or not source.is_code:
            continue
        if source.path not in modules.inventory.borrowed and any(
            needed <= source.identifiers for needed in parts
        ):
            for each in (each for module in modules.load([source]) for each in module.imports):
                dotted = f"{each.module}.{each.member}"
                for symbol in symbols if may_be_tried or not is_optional(each) else ():
                    if not each.level and f"{dotted}.".startswith(f"{symbol}."):
                        yield f"{_where(modules, each)} imports {symbol}"


def _where(modules: Modules, node: Node) -> str:
    source = modules.of(node).source
    return f"{source.path}:{source.position(node.start)[0]}"
