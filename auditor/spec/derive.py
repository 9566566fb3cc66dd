"""Drafts a rules file from a changelog and schemas. It knows no protocol's values in advance."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from auditor.base.words import listed, says, words_of
from auditor.spec.model.codes import JSON_RPC_CODES, JSON_RPC_SERVER_ERRORS
from auditor.spec.published import Schema, error_name, mentions

_Table = dict[str, Any]
_CODE = r"`?(-\d+)`?"
_ARROW = re.compile(rf"`?(\w+)`? {_CODE} *(?:→|->) *{_CODE}")
_CHANGE = re.compile(rf"(?:\w+) ([\w ]+?) error(?: code)? from {_CODE} to {_CODE}")
_RESERVED = re.compile(rf"{_CODE} (?:to|through) {_CODE},? (?:is|are) reserved")
_UNDECIDED = (
    "No rule was derived from this item: write one, or say here what a person should check."
)


class Draft:
    def __init__(
        self, changelog: dict[str, str], final: Schema, previous: Schema, candidate: Schema | None
    ) -> None:
        self._items = changelog
        self._final = final
        self._previous = previous
        self._candidate = candidate
        self._numbers = final.errors or previous.errors
        """A .proto file has no error codes, which does not retire them."""
        self._changelog: dict[str, _Table] = {
            item: {"summary": text, "review": _UNDECIDED} for item, text in changelog.items()
        }
        self._records: dict[str, _Table] = {}
        self._undecided = [
            "Set `url`, and name the protocol's packages in `identity.imports`.",
            (
                "List the older revisions in `legacy.versions`, and the SDKs' symbols under each "
                "feature."
            ),
            "Check each error's `words`: they are only the words of its name.",
            (
                "Negotiation, headers and metadata keys are stated in prose: write those tables "
                "by hand."
            ),
        ]

    def table(self, protocol: str, revision: str) -> _Table:
        final, previous = self._final.methods, self._previous.methods
        table = {
            "format": 1,
            "protocol": protocol,
            "title": protocol.upper(),
            "revision": revision,
            "url": "",
            "methods": sorted(self._final.results),
            "identity": {
                "imports": [protocol],
                "words": [protocol],
                "strings": sorted(m for m in final | previous if "/" in m),
            },
            "modern": {"strings": sorted(final.keys() - previous.keys())},
            "legacy": {"strings": sorted(previous.keys() - final.keys())},
            "codes": self._codes(),
            "errors": self._errors(),
            "values": dict(self._values()),
            "results": self._result_tables,
            "provisional": dict(self._since_candidate(self._candidate)) if self._candidate else {},
            "features": dict(self._removals()),
            "renamed": dict(self._renamed_values()),
            "wrappers": dict(self._wrappers()),
            "records": self._records,
            "changelog": self._changelog,
        }
        return {"undecided": self._undecided} | {
            key: value for key, value in table.items() if value != {}
        }

    def _cite(self, summary: str, *tokens: object, review: str = "") -> str:
        """The shortest item that names all the tokens, or else a new one marked as unlisted."""
        named = [
            item
            for item, text in self._items.items()
            if all(mentions(text, each) for each in tokens)
        ]
        if item := min(named, key=lambda each: len(self._items[each]), default=None):
            self._changelog[item].pop("review", None)
            return item
        item = "-".join(words_of(f"unlisted {' '.join(map(str, tokens))}"))
        self._changelog[item] = {"summary": f"{summary} The changelog does not mention it."}
        self._changelog[item] |= {"review": review} if review else {}
        return item

    def _codes(self) -> _Table:
        own = [
            code
            for schema in (self._final, self._previous, self._candidate)
            if schema
            for code in schema.errors.values()
            if code not in JSON_RPC_CODES
        ]
        ends = [JSON_RPC_SERVER_ERRORS[0], JSON_RPC_SERVER_ERRORS[-1]]
        if outliers := sorted({code for code in own if code not in JSON_RPC_SERVER_ERRORS}):
            self._undecided.append(
                f"Widen `codes.watched` if {listed(outliers)} should be checked."
            )
        standard = {
            name.replace("-", " "): code
            for name, code in self._numbers.items()
            if code in JSON_RPC_CODES
        }
        codes: _Table = {"watched": {"low": min(ends), "high": max(ends)}, "standard": standard}
        for item, text in self._items.items():
            if found := _RESERVED.search(text):
                low, high = sorted(map(int, found.groups()))
                codes |= {"reserved": {"low": low, "high": high}, "cite": item}
                self._changelog[item].pop("review", None)
        return codes

    def _errors(self) -> _Table:
        now = {name: code for name, code in self._numbers.items() if code not in JSON_RPC_CODES}
        was: dict[str, dict[int, str]] = {name: {} for name in now}
        for source, schema in (
            ("draft", self._candidate),
            ("the previous revision", self._previous),
        ):
            for name, code in schema.errors.items() if schema else ():
                if code != self._numbers.get(name) and code not in JSON_RPC_CODES:
                    was.setdefault(name, {})[code] = source
        for name, old, new, source in self._renumberings():
            if now.setdefault(name, new) != new:
                self._undecided.append(
                    f"For {name}, the changelog has {new} and the schema {now[name]}."
                )
            was.setdefault(name, {}).setdefault(old, source)
        return {name: self._error(name, now.get(name), formers) for name, formers in was.items()}

    def _renumberings(self) -> Iterator[tuple[str, int, int, str]]:
        for text in self._items.values():
            is_draft = "draft" in words_of(text)
            for name, old, new in (*_ARROW.findall(text), *_CHANGE.findall(text)):
                yield (
                    error_name(name),
                    int(old),
                    int(new),
                    "draft" if is_draft else "the previous revision",
                )

    def _error(self, name: str, code: int | None, formers: dict[int, str]) -> _Table:
        title = name.replace("-", " ")
        change = f"is now {code}" if code else "is retired"
        return {
            "title": title,
            **({} if code is None else {"code": code}),
            "was": [{"code": old, "in": source} for old, source in formers.items() if old != code],
            "words": [title.split()],
            **({"requires": data} if (data := self._final.error_data.get(name)) else {}),
            "cite": self._cite(f"The error {title} {change}.", next(iter(formers), code)),
        }

    def _values(self) -> Iterator[tuple[str, _Table]]:
        """Of the new fields whose names are too particular to be anything else's."""
        for field, limit in sorted(self._final.limits.items()):
            if field not in self._previous.fields and len(words_of(field)) > 1:
                yield field, limit | {"cite": self._cite(f"The field {field} is new.", field)}

    @cached_property
    def _result_tables(self) -> dict[str, _Table]:
        return dict(self._results())

    def _results(self) -> Iterator[tuple[str, _Table]]:
        final = self._final
        for method, name in sorted(final.results.items()):
            before = self._previous.required(self._previous.results.get(method, ""))
            if not (added := sorted(final.required(name) - before)):
                continue
            others = {
                field
                for each in final.results.values()
                if each != name
                for field in final.required(each)
            }
            marks = sorted(
                final.required(name) - others or before, key=lambda field: (-len(field), field)
            )
            if not marks:
                self._undecided.append(
                    f"The result of {method} now requires {listed(added)}, but no field marks it."
                )
                continue
            telling = [
                each for each in added if any(mentions(text, each) for text in self._items.values())
            ]
            tokens = [method, telling[-1]] if telling and added[1:] else added
            cite = self._cite(f"The result of {method} requires {listed(added)}.", *tokens)
            yield method, {"mark": marks[0], "required": added, "cite": cite}

    def _removals(self) -> Iterator[tuple[str, _Table]]:
        for method in sorted(self._previous.methods.keys() - self._final.methods.keys()):
            cite = self._cite(f"{method} is removed.", method)
            if says(self._items.get(cite, ""), [["move"]]):
                self._undecided.append(
                    f"{method} left the schema, but {cite} may have only moved it."
                )
            symbols = [self._previous.methods[method]]
            yield (
                "-".join(words_of(method)),
                {"title": method, "methods": [method], "symbols": symbols, "cite": cite},
            )
        common = []
        surviving = {
            field for name in self._final.types for field in self._previous.properties(name)
        }
        for field in sorted(self._previous.fields - self._final.fields):
            is_renamed = any(
                field in each.rpartition("/")[2] for each in self._final.fields if "/" in each
            )
            if len(words_of(field)) > 1 and field in surviving and not is_renamed:
                cite = self._cite(f"The field {field} is removed.", field)
                yield (
                    "-".join(["field", *words_of(field)]),
                    {"title": f"the field {field}", "fields": [field], "cite": cite},
                )
            else:
                common.append(field)
        if common:
            self._undecided.append(
                "These fields are gone too, but may have moved or are too common to look for: "
                f"{listed(common)}."
            )

    def _renamed_values(self) -> Iterator[tuple[str, _Table]]:
        """A field's texts that are gone, where a new one ends in the same words."""
        for field in sorted(self._previous.fields & self._final.fields):
            before, after = self._previous.choices(field), self._final.choices(field)
            for name in sorted(before.keys() & after.keys()):
                to = {
                    old: new
                    for old in before[name]
                    for new in after[name]
                    if old not in after[name] and words_of(old)
                    if words_of(new)[-len(words_of(old)) :] == words_of(old)
                }
                if to:
                    title = f"the old values of {field}"
                    cite = self._cite(f"The values of {name}.{field} are renamed.", field)
                    rule = {"title": title, "kind": "value", "under": field, "to": to, "cite": cite}
                    within = {"within": [self._record(name)]}
                    yield "-".join(words_of(f"{name} {field}")), rule | within

    def _wrappers(self) -> Iterator[tuple[str, _Table]]:
        for method, name in sorted(self._final.results.items()):
            members = self._final.alternatives(name)
            if members and members != self._previous.alternatives(name):
                one_of = {key: self._record(each) for key, each in members.items()}
                cite = self._cite(f"The result of {method} is one of {listed(members)}.", method)
                yield method, {"one-of": one_of, "cite": cite}

    def _record(self, name: str) -> str:
        """The name of its table, which is made on first use."""
        key, required = "-".join(words_of(name)), sorted(self._final.required(name))
        marks = {"marks": [required]} if required[1:] else {}
        self._records[key] = {"title": name, "under": [name], "has": required} | marks
        return key

    def _since_candidate(self, candidate: Schema) -> Iterator[tuple[str, _Table]]:
        final = self._final
        for name in sorted(candidate.types.keys() & final.types.keys()):
            gone = candidate.properties(name) - final.properties(name)
            for field in sorted(gone):
                yield from self._lost(name, field, final.fields - candidate.fields)
            for field in sorted(candidate.required(name) - final.required(name) - gone):
                yield from self._now_optional(name, field)
            if added := sorted(final.required(name) - candidate.required(name)):
                summary = f"{name} requires {listed(added)} since the candidate."
                self._cite(
                    summary, name, *added, review=f"Check that each {name} has {listed(added)}."
                )
        for method in sorted(candidate.methods.keys() - final.methods.keys()):
            self._cite(f"{method} was in the candidate.", method, review=f"Look for {method}.")

    def _lost(self, name: str, field: str, new_fields: set[str]) -> Iterator[tuple[str, _Table]]:
        """A rule where a result's field became one prefixed key; otherwise a review."""
        summary = f"{name} lost {field} after the candidate."
        moved = [each for each in new_fields if each.endswith(f"/{field}")]
        methods = [each for each in self._result_tables if self._final.results[each] == name]
        if methods and len(moved) == 1:
            rule = {"kind": "field", "was": [field], "under": methods[0], "now": moved[0]}
            yield (
                "-".join(words_of(f"{name} {field}")),
                rule | {"cite": self._cite(summary, name, field)},
            )
        else:
            self._cite(
                summary, field, review=f"Look for {field} in code that builds or reads {name}."
            )

    def _now_optional(self, name: str, field: str) -> Iterator[tuple[str, _Table]]:
        """Only a prefixed key is distinctive enough for a rule."""
        summary = f"{field} of {name} became optional after the candidate."
        if "/" in field:
            rule = {"kind": "required", "was": [field], "cite": self._cite(summary, name, field)}
            yield "-".join(words_of(f"optional {field}")), rule
        else:
            self._cite(summary, name, field, review=f"Check that nothing demands {field}.")
