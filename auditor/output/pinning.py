"""The test module that `pin` prints."""

from auditor.auditing.pipeline import Job
from auditor.auditing.reporter import citation
from auditor.languages.python.pins import pin_module
from auditor.syntax.navigation import path_of


def pins_for(job: Job) -> tuple[str, list[str]]:
    """The module's text, and a remark on whatever had to be left out."""
    spec = job.spec
    pins = [
        wire.pin(citation(wire.cite, spec).title if wire.cite else spec.name)
        for wire in job.facts().wire_values
        if wire.constant and wire.released is not None and job.target.covers(path_of(wire.node))
    ]
    text, remarks = pin_module(pins, job.inventory.sources, f"{spec.name}, {spec.url}")
    if len(remarks) == len(pins):
        remarks.append(
            f"No constant holds a wire value of {spec.name}, so there is nothing to pin."
        )
    return text, remarks
