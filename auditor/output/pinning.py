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
    spec, pins = job.spec, _pins(job)
    text, remarks = job.project.front_end.pin_module(
        pins, job.inventory.own, f"{spec.name}, {spec.url}"
    )
    if len(remarks) == len(pins):
        remarks.append(
            f"No constant holds a wire value of {spec.name}, so there is nothing to pin."
        )
    if others:
        folders = listed(each.target.display(each.project.label) for each in others)
        remarks.append(f"Other projects have values to pin too. Run `pin` on {folders}.")
    return text, remarks


def _pins(job: Job) -> list[Pin]:
    return [
        wire.pin(citation(wire.cite, job.spec).title if wire.cite else job.spec.name)
        for wire in job.facts.wire_values
        if wire.constant and wire.released is not None and job.covers(path_of(wire.node))
    ]
