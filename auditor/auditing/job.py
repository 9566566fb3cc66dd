"""The audit of one project, up to what the checks find."""

from functools import cached_property
from itertools import chain
from pathlib import Path

from auditor.auditing.digests import Digest, Digests
from auditor.auditing.identity import outside
from auditor.auditing.inquiry import Inquiry, pooled
from auditor.auditing.selection import Selection
from auditor.auditing.suppressions import find_suppressions
from auditor.base.finding import Finding, Severity
from auditor.base.memo import forget_scopes
from auditor.base.source import Source
from auditor.spec.choice import Choice
from auditor.spec.model import Spec
from auditor.workspace.discovery.targets import Target
from auditor.workspace.inventory import Inventory
from auditor.workspace.modules import Modules
from auditor.workspace.parsing.trees import Trees
from auditor.workspace.signs import documents_of, has_sign


class Job:
    """Paths count from the project's folder."""

    def __init__(
        self,
        target: Target,
        inventory: Inventory,
        choice: Choice,
        trees: Trees,
        digests: Digests | None,
    ) -> None:
        self.target, self.inventory, self.choice, self._trees = target, inventory, choice, trees
        self.project, self.whole = inventory.own.project, inventory.own.whole
        self.settings, self.language = self.project.settings, self.project.front_end.language
        self.selection = Selection(self.settings.select, self.settings.ignore, choice.known)
        choice.refuse_unknown(self.settings.speaks)
        self._digests = None if self.settings.rules else digests  # a user's rules are not watched

    @property
    def root(self) -> Path:
        return (self.target.files.root or Path()) / self.project.folder

    @property
    def is_editable(self) -> bool:
        return bool(self.target.files.root) and not self.project.is_installed

    def covers(self, path: str) -> bool:
        """Whether it lies under the paths that were named."""
        return self.target.covers(self.whole(path))

    @cached_property
    def is_named(self) -> bool:
        own = self.inventory.own
        documents = (each.path for spec in self.choice.chosen for each in documents_of(own, spec))
        paths = chain(own.sources, self.inventory.manifests, own.problems, documents)
        return any(map(self.covers, paths))

    @property
    def is_needed(self) -> bool:
        """Whether one of its findings could have a place under the paths that were named."""
        return self.is_named or any(map(self.covers, self.inventory.sources))

    @cached_property
    def modules(self) -> Modules:
        return Modules(self.inventory, self._trees, self.choice.chosen[0].signs)

    @cached_property
    def inquiries(self) -> list[Inquiry]:
        """Into the first protocol that is chosen, and into each other one that is spoken."""
        first, *others = self.choice.chosen
        spoken = (self._inquiry(each) for each in others if self.may_speak(each))
        return [self._inquiry(first), *(each for each in spoken if not each.is_idle)]

    def may_speak(self, spec: Spec) -> bool:
        """Judged by bytes alone."""
        files = (*self.inventory.manifests.values(), *self.inventory.sources.values())
        is_declared = bool(self.choice.spoken(self.settings.speaks, spec))
        return is_declared or has_sign(files, spec) or bool(documents_of(self.inventory.own, spec))

    def _inquiry(self, spec: Spec) -> Inquiry:
        modules, documents = self.modules, documents_of(self.inventory.own, spec)
        is_unseen = spec.stated_signs and not modules.is_spoken and self.may_speak(spec)
        if documents or is_unseen or spec is not self.choice.chosen[0]:
            modules = modules.beside(documents)
        speaks = self.choice.spoken(self.settings.speaks, spec)
        return Inquiry(
            modules, spec.for_registry(self.language.registry), speaks, self.selection.checks
        )

    @cached_property
    def sources(self) -> dict[str, Source]:
        """With the data files that some protocol reads."""
        return {k: v for each in self.inquiries for k, v in each.facts.modules.sources.items()}

    @cached_property
    def digest(self) -> Digest:
        """That of an earlier run, where nothing that it depends on has changed."""
        if not self._digests:
            return self._fresh_digest()
        inputs = self._inputs()
        if digest := self._digests.get(inputs):
            return digest
        digest = self._fresh_digest()
        if not any(each.facts.modules.problems for each in self.inquiries):  # those may pass
            self._digests.put(inputs, digest)
        return digest

    def _inputs(self) -> bytes:
        inventory, project = self.inventory, self.project
        documents = [
            each for spec in self.choice.chosen for each in documents_of(inventory.own, spec)
        ]
        sources = [*inventory.sources.values(), *documents]
        given = (
            *(self.settings, self._trees.is_selective, self.language.registry),
            *(project.label, project.name, project.is_installed, [each.path for each in sources]),
            *map(
                sorted,
                (inventory.tests, inventory.borrowed, inventory.manifests, inventory.problems),
            ),
        )
        return b"".join([ascii(given).encode(), *(each.checksum for each in sources)])

    def _fresh_digest(self) -> Digest:
        own = filter(None, map(self._own_part, pooled(self.inquiries)))
        found = [each for each in own if self.selection.has(each.check, each.rule)]
        has_error = any(each.severity is Severity.ERROR for each in found)
        return Digest(
            found,
            find_suppressions(self.modules, self.sources.values()),
            [each.standpoint for each in self.inquiries],
            has_error or any(each.facts.is_spoken_in_code for each in self.inquiries),
        )

    def finish(self) -> int:
        """Keeps the digest, lets go of the trees and facts, and gives the size of their files.

        Whatever asks for those again has them made anew.
        """
        _ = self.digest
        modules: Modules | None = vars(self).pop("modules", None)
        vars(self).pop("inquiries", None)
        forget_scopes()
        for source in self.inventory.sources.values() if self.project.is_installed else ():
            source.forget()  # no other job reads it
        return modules.loaded_bytes if modules else 0

    def _own_part(self, finding: Finding) -> Finding | None:
        """That its tests bear on a fault in borrowed code does not make the fault its own."""
        borrowed, tests = self.inventory.borrowed, self.inventory.tests
        if finding._is_repeated:
            return outside(finding, borrowed, is_accepted=False)
        causes = (each for each in finding.related if each.path not in tests)
        return finding if any(p.path not in borrowed for p in (finding.place, *causes)) else None
