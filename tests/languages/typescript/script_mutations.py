"""Damage to a script's text, and what must hold of the tree whatever the text is."""

import re

import msgspec

from auditor.languages.typescript.walker import lower_script
from auditor.syntax import ir
from auditor.syntax.navigation import walk

_TOKEN = re.compile(r"\w+|\s+|.", re.DOTALL)
_STRAYS = (
    *"(){}[]<>,;:.?!=`'\"\\/*@#-\0é\N{PILE OF POO}\N{LINE SEPARATOR}",
    *("${", "=>", "...", "?.", "/*", "//", "++", "??=", "0x", "1e999", "\\u{", "\\ud800"),
    *(" class ", " enum ", " case ", " default ", " export ", " import ", " this ", " new "),
    *(" yield ", " await ", " typeof ", " function ", " for ", " do ", " require(", " exports."),
    *(".then(", ".catch(", ".map(", ".forEach(", ".set(", "expect(", "z.object(", "new Map("),
)


def mutated(text, chance):
    tokens = _TOKEN.findall(text)
    for _ in range(chance.randint(1, 6)):
        at, other = (chance.randrange(len(tokens) + 1) for _ in range(2))
        size = chance.choice((0, 1, 1, 2, 8, 60))
        new = chance.choice(([], [chance.choice(_STRAYS)], tokens[other : other + size + 1]))
        tokens[at : at + size] = new
    return "".join(tokens)


def flaws(text, suffix):
    tree = lower_script(text, suffix)
    msgspec.msgpack.decode(msgspec.msgpack.encode(tree), type=ir.File)
    nodes = list(walk(tree))
    found = [
        f"{type(n).__name__} is misplaced" for n in nodes if not 0 <= n.start <= n.end <= len(text)
    ]
    return found + ["a node is in the tree twice"] * (len(set(nodes)) < len(nodes))
