"""Rules that can never fire, each with the cause."""

from collections.abc import Iterator

from auditor.base.words import listed
from auditor.spec.model import Spec


def idle_rules(spec: Spec) -> Iterator[str]:
    for key, cause in (*_errors(spec), *_names(spec), *_shapes(spec)):
        yield f"`{key}` can never fire: {cause}"


def _errors(spec: Spec) -> Iterator[tuple[str, str]]:
    watched, reserved = spec.codes.watched, spec.codes.reserved
    if reserved and (reserved.high < watched.low or reserved.low > watched.high):
        yield "codes.reserved", f"{reserved} lies outside `codes.watched`, {watched}"
    for name, error in spec.errors.items():
        codes = [
            each for each in (error.code, *(was.code for was in error.was)) if each is not None
        ]
        if not codes:
            yield f"errors.{name}", "it has neither `code` nor `was`"
        elif not any(each in watched for each in codes) and not error.is_demanded:
            yield f"errors.{name}", f"`codes.watched` is {watched}, without {listed(codes, 'or')}"
        elif any(was.code not in watched and not was.is_draft for was in error.was):
            yield f"errors.{name}.was", f"it lies outside `codes.watched`, {watched}"


def _names(spec: Spec) -> Iterator[tuple[str, str]]:
    own = spec.identity
    if (spec.features or spec.renamed) and not (own.imports or own.strings or own.words):
        yield "renamed" if spec.renamed else "features", "no `identity` tells the protocol's code"
    for name, each in spec.features.items():
        wire = (each.methods, each.requests, each.headers, each.fields)
        if not any((*wire, each.symbols, each.options, each.values)):
            if not any(sdk.changes for sdk in spec.sdks.values()):
                yield f"features.{name}", "it names nothing to look for"
        elif not any(wire) and not own.imports:
            yield f"features.{name}", "it names an SDK's symbols, and `identity.imports` is empty"
    for name, rule in spec.renamed.items():
        if rule.kind in ("value", "tag") and not rule.under:
            yield f"renamed.{name}", "it needs `under`, the key that has the value"
        elif rule.kind in ("key", "value", "tag") and not (rule.within or rule.telling):
            yield f"renamed.{name}", "it needs `within` or `telling`"
        elif strays := sorted(set(rule.telling) - rule.to.keys()):
            yield f"renamed.{name}.telling", f"`to` does not have {listed(strays)}"


def _shapes(spec: Spec) -> Iterator[tuple[str, str]]:
    for name, kind in spec.records.items():
        if not kind.marks and not kind.under:
            yield f"records.{name}", "it needs `marks` or `under`"
        elif kind.files and not kind.marks:
            yield f"records.{name}.files", "a document is known by its `marks`"
    for name, claim in spec.claims.items():
        if claim.method not in spec.renamed_methods.values():
            yield f"claims.{name}", f"no table of `renamed` leads to the method {claim.method}"
    for method in (each for each in spec.wrappers if each not in spec.methods):
        yield f"wrappers.{method}", "it is none of the `methods`"
    if spec.version and spec.version.header and not spec.methods:
        yield "version.header", "there are no `methods` that must carry it"
