"""The walker finds offsets by itself. libcst's slower provider is the reference."""

import libcst as cst
import libcst.matchers as m
import pytest
from libcst.metadata import MetadataWrapper, PositionProvider
from support import ROOT

from auditor.languages.python.walker import lower_python
from auditor.languages.sources import source_of
from auditor.syntax import ir
from auditor.syntax.navigation import walk

AWKWARD = """
def f(n=1, /, *i, f: "x" = 2, **o):  # 3 in a comment
    é = [4 for i in o if 5 for n in (6, 7)] if 8 else {9: f"{10!r:>{11}} # {é}"}
    with (a as b, c(12), d): assert 13, "14"
    match 15:
        case {16: [17, *r]} | K(a=18) if 19: return lambda a=20: (yield 21)
    return x[22:23, 24] @ 25 \\
        + 26
"""


@pytest.mark.parametrize(
    "text",
    [AWKWARD, (ROOT / "auditor/workspace/parsing/workers.py").read_text()],
    ids=["awkward", "real"],
)
def test_numbers_are_where_libcst_finds_them(text):
    wrapper = MetadataWrapper(cst.parse_module(text))
    places = wrapper.resolve(PositionProvider)
    ends = (places[node].end for node in m.findall(wrapper.module, m.Integer()))
    source = source_of("a.py", text.encode())
    literals = (each for each in walk(lower_python(text)) if isinstance(each, ir.Literal))
    written = (each for each in literals if type(each.value) is int and each.end > each.start)
    assert {source.position(each.end) for each in written} == {
        (end.line, end.column + 1) for end in ends
    }
