"""The words that hold for every protocol."""

from functools import cache

from auditor.base.toml import convert, read_toml
from auditor.base.words import words_of
from auditor.spec.loader import SHIPPED_FOLDER
from auditor.spec.model.table import Table


class Words(frozenset[str]):
    def occur_in(self, text: str) -> bool:
        return not self.isdisjoint(words_of(text))

    def start_a_word_of(self, text: str) -> bool:
        return any(word.startswith(tuple(self)) for word in words_of(text))


class Vocabulary(Table, frozen=True):
    """`rules/vocabulary.toml` says what each is for."""

    filler: Words
    small: Words
    bounds: Words
    kept: Words
    refusal: Words
    on_purpose: Words
    checking: Words
    probing: Words
    knowing: Words
    required: Words
    sending: Words
    notifying: Words
    serving: Words
    inspecting: Words
    asking: Words
    ordering: Words
    connection: Words
    silence: Words
    holding: Words


@cache
def load_vocabulary() -> Vocabulary:
    path = SHIPPED_FOLDER / "vocabulary.toml"
    table = convert(read_toml(path), dict[str, str], str(path))
    return Vocabulary(**{key.replace("-", "_"): Words(text.split()) for key, text in table.items()})
