"""The test module that `pin` prints."""

from collections.abc import Sequence

from auditor.auditing.job import Job
from auditor.auditing.reporter import citation
from auditor.base.errors import AuditError
from auditor.base.words import listed
from auditor.syntax.language import Pin
from auditor.syntax.navigation import path_of


def pins_for(jobs: Sequence[Job]) -> tuple[str, list[str]]:
    """The module's text, and a remark on whatever had to be left out.

    Its imports work in one project: the outermost that has something to pin.
    """
    if not jobs:
        raise AuditError("no project there speaks the protocol")
    job, *others = [each for each in jobs if _pins(each)] or jobs[:1]
    pins, spoken = _pins(job), [each for each in job.inquiries if each.facts.era.name != "none"]
    specs = [each.spec for each in spoken or job.inquiries[:1]]
    title = listed(f"{each.name}, {each.url}" for each in specs)
    text, remarks = job.project.front_end.pin_module(pins, job.inventory.own, title)
    if len(remarks) == len(pins):
        names = listed((each.name for each in specs), "or")
        remarks.append(f"No constant holds a wire value of {names}, so there is nothing to pin.")
    if others:
        folders = listed(each.target.display(each.project.label) for each in others)
        remarks.append(f"Other projects have values to pin too. Run `pin` on {folders}.")
    return text, remarks


def _pins(job: Job) -> list[Pin]:
    """A value that several protocols share, as they do JSON-RPC's codes, is pinned once."""
    pins: dict[object, Pin] = {}
    for inquiry in job.inquiries:
        spec = inquiry.spec
        for wire in inquiry.facts.wire_values:
            if wire.constant and wire.released is not None and job.covers(path_of(wire.node)):
                source = citation(wire.cite, spec).title if wire.cite else spec.name
                pins.setdefault((wire.node, wire.value), wire.pin(source))
    return list(pins.values())
