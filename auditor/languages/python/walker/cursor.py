import re

_COMMENT = re.compile("#.*")


class Cursor:
    """Finds the offsets of a parsed file's tokens, which must be taken in source order.

    libcst's own positions cost three parses, and drift wherever it does not regenerate the input
    exactly. Every name, number and string is taken, so only keywords, punctuation and comments can
    lie between one token and the next.
    """

    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0
        self.comments: list[int] = []

    def take(self, token: str) -> int:
        """Move past the next `token` outside a comment, and return where it starts."""
        text, at = self.text, self.at
        found = text.index(token, at)
        while (comment := text.find("#", at, found)) >= 0:
            self.comments.append(comment)
            at = text.index("\n", comment)
            if found < at:
                found = text.index(token, at)
        self.at = found + len(token)
        return found

    def finish(self) -> list[int]:
        """Where all the comments start, once the last token has been taken."""
        return self.comments + [each.start() for each in _COMMENT.finditer(self.text, self.at)]

    def take_word(self, word: str) -> int:
        """Like `take`, but never inside a keyword."""
        text, origin = self.text, self.at
        while True:
            found = self.take(word)
            follows_letter = found > origin and text[found - 1].isalpha()
            if not follows_letter and not text[self.at : self.at + 1].isalpha():
                return found
            self.at = found + 1
