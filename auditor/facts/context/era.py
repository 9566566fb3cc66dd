"""Which eras of the protocol a project speaks, from its code and its dependencies."""

from collections.abc import Callable, Iterator, Sequence

from msgspec import Struct, structs

from auditor.base.dependencies import Dependency
from auditor.base.source import identifiers_in
from auditor.facts.context.protocols import Protocols
from auditor.graph import mentions
from auditor.graph.places import Node, definitions_around
from auditor.spec.model import Marks, OptIn, Spec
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


def infer_era(
    modules: Modules, spec: Spec, protocols: Protocols, sdks: Sequence[Dependency]
) -> Era:
    def in_code(versions: Sequence[str], marks: Marks) -> Iterator[str]:
        yield from _literals(modules, [*versions, *marks.strings], protocols.is_own)
        yield from _imports(modules, marks.imports)

    new_sdk: list[str] = []
    other_sdk: list[str] = []
    for each in sdks:
        reason = f"{each.source.path} requires {each.text}"
        sdk = spec.sdks[each.name]
        is_new = each.versions and each.versions.is_subset(sdk.new_releases)
        if not (is_new and sdk.opt_in):
            (new_sdk if is_new else other_sdk).append(reason)
    asked = {
        name: next(_askings(modules, name, sdk.opt_in), "")
        for name, sdk in spec.sdks.items()
        if sdk.opt_in
    }
    new_sdk += filter(None, asked.values())
    modern_sdk = next(_imports(modules, spec.modern.imports), "") or next(iter(new_sdk), "")
    modern = next(in_code(sorted(spec.modern_versions), spec.modern), "") or modern_sdk
    # An SDK that speaks the revision still serves older peers unasked.
    legacy = next(in_code(spec.legacy.versions, spec.legacy), "") or modern_sdk
    if not legacy:
        legacy = next(iter(other_sdk), "") or next(_imports(modules, spec.identity.imports), "")
    keys = spec.meta.required if spec.meta else ()
    is_versioned = any(in_code([*sorted(spec.modern_versions), *keys], Marks()))
    can_be_modern = bool(modern) and (is_versioned or bool(modern_sdk) or not legacy)
    unasked = frozenset(name for name, reason in asked.items() if not reason)
    return Era(modern, legacy, bool(modern_sdk), can_be_modern=can_be_modern, unasked=unasked)


def is_spoken_in_code(modules: Modules, spec: Spec, protocols: Protocols) -> bool:
    """A dependency alone may be an extra for tests, or for a plug-in."""
    return infer_era(modules, spec, protocols, ()).name != "none"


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
            if not is_idle and _is_taken_up(modules, node):
                yield f"{_where(modules, node)} has {name}"


def _literals(
    modules: Modules, texts: Sequence[str], is_own: Callable[[Node], bool]
) -> Iterator[str]:
    for node in (each for text in texts for each in modules.strings(text, Part.PRODUCTION)):
        if is_own(node) and _is_taken_up(modules, node):
            yield f'{_where(modules, node)} has "{node.value}"'


def _is_taken_up(modules: Modules, node: Node) -> bool:
    """What another project speaks counts only where this one names the definition that has it."""
    if not modules.is_borrowed(node):
        return True
    inventory, names = modules.inventory, (each.name for each in definitions_around(node))
    naming = {source.path for name in names if name for source in modules.holding(name)}
    return bool(naming - inventory.borrowed - inventory.tests)


def _imports(modules: Modules, symbols: Sequence[str]) -> Iterator[str]:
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
                for symbol in symbols:
                    if not each.level and f"{dotted}.".startswith(f"{symbol}."):
                        yield f"{_where(modules, each)} imports {symbol}"


def _where(modules: Modules, node: Node) -> str:
    source = modules.of(node).source
    return f"{source.path}:{source.position(node.start)[0]}"
