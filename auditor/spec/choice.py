"""Which protocols a run judges, and by which rules."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from msgspec import Struct

from auditor.base.errors import AuditError
from auditor.base.revisions import DEFAULT_PROTOCOL, split_revision
from auditor.base.toml import suggestion
from auditor.spec.loader import load_spec, shipped, shipped_file
from auditor.spec.model import Spec


class Choice(Struct, frozen=True):
    chosen: tuple[Spec, ...]
    """The first is judged in every project, and each other one where it is spoken."""
    left_out: tuple[Spec, ...]
    """Settings and comments may name their rules, and are then left alone."""
    unnamed: str
    """The protocol that a revision in `speaks` is of, unless it names one."""

    @property
    def known(self) -> tuple[Spec, ...]:
        return self.chosen + self.left_out

    def spoken(self, speaks: Iterable[str], spec: Spec) -> tuple[str, ...]:
        """What the setting `speaks` says of one protocol."""
        pairs = (split_revision(each, self.unnamed) for each in speaks)
        return tuple(revision for protocol, revision in pairs if protocol == spec.protocol)

    def refuse_unknown(self, speaks: Iterable[str]) -> None:
        known = [
            f"{spec.protocol}:{each}".removeprefix(f"{self.unnamed}:")
            for spec in self.known
            for each in dict.fromkeys(
                (
                    *(spec.revision, *spec.legacy.versions, *shipped().get(spec.protocol, ())),
                    *("legacy", "modern"),
                )
            )
        ]
        for name in speaks:
            if name.removeprefix(f"{self.unnamed}:") not in known:
                raise AuditError(f"unknown revision in `speaks`: `{name}`{suggestion(name, known)}")


def choose(
    protocols: Sequence[str] = (),
    revisions: Sequence[str] = (),
    rules: Sequence[str] = (),
    load: Callable[[Path], Spec] = load_spec,
) -> Choice:
    """Rules files stand alone. Without them, each shipped protocol is at its newest revision."""
    if rules and revisions:
        raise AuditError("give either a revision or a rules file, not both")
    paths = [*map(Path, rules), *(shipped_file(*split_revision(each)) for each in revisions)]
    given: dict[str, Spec] = {}
    for spec in map(load, dict.fromkeys(paths)):
        if given.setdefault(spec.protocol, spec) is not spec:
            both = "rules files" if rules else "revisions"
            raise AuditError(f"two {both} of {spec.title} are given, and a run takes one")
    known = given | {name: load(shipped_file(name)) for name in shipped() if name not in given}
    offered = list(given if rules else shipped())
    for name in protocols:
        if name not in offered:
            raise AuditError(f"no rules for protocol `{name}`{suggestion(name, offered)}")
    names = sorted(dict.fromkeys(protocols or offered), key=lambda each: each != DEFAULT_PROTOCOL)
    return Choice(
        tuple(known[name] for name in names),
        tuple(spec for name, spec in known.items() if name not in names),
        DEFAULT_PROTOCOL if DEFAULT_PROTOCOL in offered else offered[0],
    )


def protocol_with(methods: set[str]) -> str:
    """The shipped protocol that has the most of them."""
    return max(choose().chosen, key=lambda spec: len(methods.intersection(spec.methods))).protocol
