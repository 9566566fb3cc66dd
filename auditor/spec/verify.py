"""Holds a rules file to the changelog and the schema that it stands on."""

from collections.abc import Iterator

from auditor.base.words import listed
from auditor.spec.idle import idle_rules
from auditor.spec.model import Spec, is_listed
from auditor.spec.model.codes import JSON_RPC_CODES
from auditor.spec.published import Schema, error_name, mentions


def disagreements(spec: Spec, changelog: dict[str, str], schema: Schema) -> list[str]:
    return [
        *_coverage(spec, changelog),
        *_codes(spec, changelog, schema),
        *_names(spec, schema),
        *_values(spec, schema),
        *_renamings(spec, schema),
        *_records(spec, schema),
        *idle_rules(spec),
    ]


def _coverage(spec: Spec, changelog: dict[str, str]) -> Iterator[str]:
    for item, text in changelog.items():
        if item not in spec.changelog:
            yield f"`changelog.{item}` is missing: {text[:80]}"
    for item, entry in spec.changelog.items():
        if item not in changelog and is_listed(item):
            yield f"`changelog.{item}` is not in the changelog"
        elif item not in spec.cited and not entry.review:
            yield f"`changelog.{item}` is cited by no rule and has no `review`"


def _codes(spec: Spec, changelog: dict[str, str], schema: Schema) -> Iterator[str]:
    for name, code in schema.errors.items():
        if code in JSON_RPC_CODES:
            titles = [title for title, each in spec.codes.standard.items() if each == code]
            if not any(_is_short_for(error_name(title), name) for title in titles):
                yield f"`codes.standard` does not have {name} as {code}"
        elif name not in spec.errors and not any(
            each.code == code and _is_short_for(rule, name) for rule, each in spec.errors.items()
        ):
            yield f"`errors.{name}` is missing: the schema has it as {code}"
    for name, error in spec.errors.items():
        if name in schema.errors and error.code != schema.errors[name]:
            yield f"`errors.{name}.code` is {error.code}, but the schema has {schema.errors[name]}"
        if not schema.errors:
            continue  # as in a .proto file, they are stated in prose alone
        unsure = [] if name in schema.errors else [error.code]
        for code in filter(None, [*unsure, *(each.code for each in error.was[-1:])]):
            if error.cite in changelog and not mentions(changelog[error.cite], code):
                yield f"`errors.{name}` has {code}, but neither the schema nor {error.cite} does"
    known = {*spec.codes.standard.values(), *(each.code for each in spec.errors.values())}
    for key, table in (("meta", spec.meta), ("headers", spec.headers)):
        if table and table.code not in known:
            yield f"`{key}.code` is {table.code}, which is no error of this revision"
    reserved, text = spec.codes.reserved, changelog.get(spec.codes.cite)
    if reserved and text and not (mentions(text, reserved.low) and mentions(text, reserved.high)):
        yield f"`codes.reserved` is {reserved}, but {spec.codes.cite} does not say so"


def _is_short_for(name: str, published: str) -> bool:
    return f"-{published}".endswith(f"-{name}")


def _names(spec: Spec, schema: Schema) -> Iterator[str]:
    for method in dict.fromkeys([*spec.methods, *spec.results]):
        if method not in schema.methods:
            yield f"the method {method} is not in the schema"
    for method, result in spec.results.items():
        required = schema.required(schema.results.get(method, ""))
        if extra := sorted({*result.required, result.mark} - required):
            yield f"`results.{method}` requires {listed(extra)}, but the schema does not"
        shared = {field for each in spec.results.values() for field in each.required}
        if lacking := sorted((required & shared) - {*result.required, result.mark}):
            yield f"`results.{method}` lacks {listed(lacking)}, which the schema requires"
    for name, feature in spec.features.items():
        kept = [each for each in feature.methods if each in schema.methods]
        kept += [each for each in feature.fields if each in schema.fields]
        if kept and not feature.removable:
            yield f"`features.{name}` removes {listed(kept)}, but the schema still has it"
    if meta := spec.meta:
        keys = {each for each in schema.fields if each.startswith(meta.prefix)}
        if odd := sorted(keys ^ set(meta.keys)):
            yield f"`meta` and the schema differ on {listed(odd)}"
        if not any(schema.required(name) == set(meta.required) for name in schema.types):
            yield "`meta.required` is not what any type of the schema requires"


def _values(spec: Spec, schema: Schema) -> Iterator[str]:
    """A file may leave these out, but what it states must be the schema's."""
    for name, error in spec.errors.items():
        required = schema.error_data.get(name, [])
        if error.requires and sorted(error.requires) != required:
            yield f"`errors.{name}.requires` is not the schema's {required}"
    for key, rule in spec.values.items():
        stated = {"allowed": sorted(rule.allowed)} if rule.allowed else {"minimum": rule.minimum}
        if key not in schema.fields:
            yield f"`values.{key}` is no field of the schema"
        elif schema.limits.get(key, stated) != stated:
            yield f"`values.{key}` is not the schema's {schema.limits[key]}"


def _renamings(spec: Spec, schema: Schema) -> Iterator[str]:
    for name, rule in spec.renamed.items():
        known = {
            "method": set(schema.methods),
            "value": {each for texts in schema.choices(rule.under).values() for each in texts},
            "key": schema.fields,
            "tag": schema.fields,
        }.get(rule.kind)
        if known is not None and (unknown := [e for e in rule.successors if e not in known]):
            yield f"`renamed.{name}` leads to {listed(unknown)}, which the schema does not have"
        if known and rule.kind in ("method", "value") and (kept := sorted(known & rule.to.keys())):
            yield f"`renamed.{name}` replaces {listed(kept)}, but the schema still has it"


def _records(spec: Spec, schema: Schema) -> Iterator[str]:
    for name, kind in spec.records.items():
        if kind.required and not any(
            set(kind.required) <= schema.required(t) for t in schema.types
        ):
            yield f"`records.{name}.required` is not what any type of the schema requires"
    for method, wrapper in spec.wrappers.items():
        members = sorted(schema.alternatives(schema.results.get(method, "")))
        if members and members != sorted(wrapper.one_of):
            yield f"`wrappers.{method}.one-of` is not the schema's {members}"
