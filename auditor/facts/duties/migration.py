"""What a hand-written project has still to add, in the order to do it."""

from collections.abc import Iterator

from msgspec import Struct

from auditor.facts.context import Context, Topic
from auditor.facts.duties.roles import Part, Roles
from auditor.graph.places import Node
from auditor.graph.uses import Role
from auditor.spec.model.duties import Step


class Task(Struct, frozen=True):
    part: Part
    step: Step
    node: Node


class Migration(Topic):
    def __init__(self, context: Context, roles: Roles) -> None:
        super().__init__(context)
        self._roles = roles

    def tasks(self) -> Iterator[Task]:
        """A project that speaks the revision already hears of what it lacks as findings."""
        parts = [] if self.era.can_be_modern else self._roles.played
        # A proxy may name no revision, and no method either.
        for part in (each for each in parts if each.role == "proxy" or self.era.name != "none"):
            for step in self.spec.steps.values():
                is_over = not step.transport or step.transport in part.transports
                if step.role == part.role and is_over and (node := self._place(step, part)):
                    yield Task(part, step, node)

    def _place(self, step: Step, part: Part) -> Node | None:
        """None where the project has nothing that the step is about, or has taken it."""
        if any(self.names.keys(each) for each in step.done):
            return None
        sites = (site for text in step.at for site in self.names.sites(text))
        own = (each for each in sites if each.role is not Role.IDLE)
        is_served = part.role == "server"
        fitting = sorted(own, key=lambda each: (each.role is Role.SENT) == is_served)
        return fitting[0].node if fitting else None if step.at else part.node
