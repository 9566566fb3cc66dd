"""Errors that the revision gives a number, sent under another."""

from collections.abc import Iterator

from auditor.base.words import says, words_of
from auditor.facts.context import Context, Topic
from auditor.facts.errors.codes import Codes
from auditor.facts.errors.meanings import Wording
from auditor.graph.uses import Role, Site
from auditor.graph.wording import near_texts
from auditor.spec.model.codes import Error


class Misnumbering(Topic):
    def __init__(self, context: Context, codes: Codes) -> None:
        super().__init__(context)
        self._codes = codes

    def of(self, error: Error) -> Iterator[tuple[int, Site]]:
        """Where the words that are sent with another code say that it is this error."""
        if not error.is_demanded or self.era.name == "none":
            return
        watched = (each.value for each in self._codes.watched if not each.is_test)
        others = [each for each in self.spec.errors.values() if each is not error]
        own = set(words_of(error.title))
        alike = [words for words in map(words_of, self.spec.codes.standard) if own & set(words)]
        for code in sorted({*watched, *self.spec.codes.standard.values()} - {error.code}):
            for site in () if error.former(code) else self._codes.sites(code):
                if site.role is not Role.SENT or not site.is_single:
                    continue
                texts = tuple(near_texts(self.graph, site.node, site))
                wording = Wording(
                    tuple(t for t in texts if not says(t, alike)), (), self.words.filler
                )
                is_said = wording.states(error) and not any(map(wording.states, others))
                is_chosen = error.code in self.graph.origins(site.operand).known
                if is_said and not is_chosen and self.protocols.is_own(site.node):
                    yield code, site
