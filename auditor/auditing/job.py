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
from auditor.base.source import Source, holds_any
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
        self._manifests = inventory.manifests
        """Without the locks, which join them whenever some job first opens one."""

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
        documents = [each.path for each in self._documents()]  # which may add to the problems
        return any(map(self.covers, chain(own.sources, self._manifests, own.problems, documents)))

    @property
    def is_needed(self) -> bool:
        """Whether one of its findings could have a place under the paths that were named."""
        return self.is_named or any(map(self.covers, self.inventory.sources))

    @cached_property
    def modules(self) -> Modules:
        """The same whichever jobs ran before, or were spared by the cache."""
        _ = self._documents(), self.inventory.manifest.problems  # opens all that is read on demand
        is_spoken = holds_any(self._searched, self.choice.chosen[0].signs)
        return Modules(self.inventory, self._trees, is_spoken=is_spoken)

    @property
    def _searched(self) -> list[Source]:
        """The files in which a protocol's signs count."""
        return [*self._manifests.values(), *self.inventory.sources.values()]

    def _documents(self) -> list[Source]:
        own = self.inventory.own
        return [each for spec in self.choice.chosen for each in documents_of(own, spec)]

    @cached_property
    def inquiries(self) -> list[Inquiry]:
        """Into the first protocol that is chosen, and into each other one that is spoken."""
        first, *others = self._tried
        return [first, *(each for each in others if not each.is_idle or self._is_blind(each))]

    def _is_blind(self, inquiry: Inquiry) -> bool:
        """A document that cannot be parsed may be all that shows the protocol."""
        documents = documents_of(self.inventory.own, inquiry.spec)
        return any(each.path in inquiry.facts.modules.problems for each in documents)

    @cached_property
    def _tried(self) -> list[Inquiry]:
        first, *others = self.choice.chosen
        return [self._inquiry(each) for each in (first, *filter(self.may_speak, others))]

    def may_speak(self, spec: Spec) -> bool:
        """Judged by bytes alone."""
        is_declared = bool(self.choice.spoken(self.settings.speaks, spec))
        own = self.inventory.own
        return is_declared or has_sign(self._searched, spec) or bool(documents_of(own, spec))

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
        views = (self.modules, *(each.facts.modules for each in self._tried))
        if not any(each.problems for each in views):  # those may pass
            self._digests.put(inputs, digest)
        return digest

    def forgo_cache(self) -> None:
        self._digests = None

    def _inputs(self) -> bytes:
        inventory, project = self.inventory, self.project
        sources = [*inventory.sources.values(), *self._documents()]
        given = (
            *(self.settings, self._trees.is_selective, self.language.registry),
            *(project.label, project.is_installed, [each.path for each in sources]),
            *map(sorted, (inventory.borrowed, inventory.problems)),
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
        vars(self).pop("_tried", None)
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
