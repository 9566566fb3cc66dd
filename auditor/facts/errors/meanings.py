"""What a number is used to mean, from the words around it."""

from itertools import pairwise

from msgspec import Struct

from auditor.base.words import has_stem, says, words_of
from auditor.spec.model.codes import Error
from auditor.spec.model.table import Phrases
from auditor.spec.vocabulary import load_vocabulary

_SHORTEST_ABBREVIATION = 3


class Wording(Struct, frozen=True):
    """The texts that bear on one use of a code."""

    near: tuple[str, ...]
    """Names that the code goes by, and the message and data sent with it."""
    far: tuple[str, ...]
    """The block that it guards, the tests that lead to it, and the definitions around it."""
    filler: frozenset[str]

    @property
    def own_meaning(self) -> str:
        """The first near text that says anything at all."""
        return next(filter(self._is_telling, self.near), "")

    def states(self, error: Error) -> bool:
        return any(
            text in error.data[:1]
            or (_names(text, error.words) and not self._is_of_other_kind(text, error))
            for text in self.near
        )

    def means(self, error: Error) -> bool:
        """Far texts count only when the near ones are silent, or complete what those begin."""
        if self.states(error):
            return True
        if self.own_meaning:
            subjects = [phrase[0] for phrase in error.words]
            context = [word for word in subjects if any(has_stem(t, word) for t in self.far)]
            completed = (" ".join([text, *context]) for text in self.near)
            return any(self._is_only(text, error) and says(text, error.words) for text in completed)
        return any(
            text in error.data or _names_method(text, error) or says(text, error.words)
            for text in self.far
        )

    def touches(self, error: Error) -> bool:
        """Whether anything here is even about the error's subject."""
        subjects = {phrase[0] for phrase in error.words}
        texts = (*self.near, *self.far)
        is_cut_short = self.own_meaning and self._is_only(self.own_meaning, error, error.qualifiers)
        if is_cut_short or any(says(text, error.about) for text in self.near):
            return True
        return any(t in error.data or has_stem(t, word) for t in texts for word in subjects)

    def _is_of_other_kind(self, message: str, error: Error) -> bool:
        """As in "Unsupported Python version". In a name, the word before may be any prefix."""
        if not error.qualifiers or " " not in message or says(message, error.about):
            return False
        subjects = tuple(phrase[0] for phrase in error.words)
        known = (*error.qualifiers, *(stem for phrase in error.words for stem in phrase))
        before = [a for a, b in pairwise(("the", *words_of(message))) if b.startswith(subjects)]
        is_plain = (
            w in self.filler
            or w in load_vocabulary().small
            or w.startswith(known)
            or w.endswith(("ed", "ing", "s"))
            for w in before
        )
        return not any(is_plain)

    def _is_telling(self, text: str) -> bool:
        return any(word not in self.filler and word[2:].isalpha() for word in words_of(text))

    def _is_only(self, text: str, error: Error, others: tuple[str, ...] = ()) -> bool:
        stems = (*others, *(stem for phrase in error.words for stem in phrase))
        return all(word in self.filler or word.startswith(stems) for word in words_of(text))


def _names_method(text: str, error: Error) -> bool:
    """As itself, or as an SDK's function for it: `read_thing` for "things/read"."""

    def stems(name: str) -> set[str]:
        return {word.removesuffix("s") for word in words_of(name)}

    return any(stems(text) == stems(method) for method in error.methods)


def _names(text: str, phrases: Phrases) -> bool:
    """Like `says`, but a name may shorten a word, as a sentence does not."""
    words = () if " " in text else words_of(text)
    short = tuple(
        w.removesuffix("s") for w in words if len(w.removesuffix("s")) >= _SHORTEST_ABBREVIATION
    )

    def has(stem: str) -> bool:
        return has_stem(text, stem) or any(_is_short_for(each, stem) for each in short)

    return any(all(map(has, phrase)) for phrase in phrases)


def _is_short_for(word: str, stem: str) -> bool:
    """Its start, as in "ver", or some of its consonants, as in "hdr"."""
    consonants = (each for each in stem[1:] if each not in "aeiou")
    return stem.startswith(word) or (word[0] == stem[0] and all(e in consonants for e in word[1:]))
