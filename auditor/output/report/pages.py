"""Fills the templates. Every value is escaped for its format unless a filter here made it."""

import re
import textwrap
from collections.abc import Callable, Iterator
from functools import partial

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from auditor.base.finding import Place
from auditor.base.version import VERSION
from auditor.base.words import counted, inert
from auditor.languages.sources import language_of
from auditor.output.formats.plain import excerpt_parts
from auditor.output.report.document import Document, Dossier
from auditor.output.report.history import KINDS

_CONTEXT_LINES = 2
_WIDEST_CONTEXT = 140
_MARKDOWN_SYNTAX = re.compile(r"[][\\`*_<>|~&$#!]|:(?=/|\w+:)|(?<=www)\.")


def render_page(dossier: Dossier, form: str) -> str:
    is_html = form == "html"
    code = _html_code if is_html else _markdown_code
    text = _html_text if is_html else _markdown_text
    environment = Environment(
        loader=PackageLoader("auditor.output.report"),
        undefined=StrictUndefined,
        finalize=lambda value: value if isinstance(value, Markup) else text(str(value)),
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "code": code,
        "counted": counted,
        "prose": partial(_prose, text=text, code=code),
        "where": lambda place: code(f"{place.path}:{place.line}"),
        "excerpt": _excerpt,
        "fenced": _fenced,
        "address": _address,
    }
    template = environment.get_template(f"report.{form}.j2")
    return template.render(dossier=dossier, kinds=KINDS, version=VERSION)


def _prose(message: str, text: Callable[[str], Markup], code: Callable[[str], Markup]) -> Markup:
    """Our messages put names between backticks."""
    parts = re.split(r"`([^`]+)`", message)
    return Markup("").join(code(part) if at % 2 else text(part) for at, part in enumerate(parts))


def _html_text(text: str) -> Markup:
    return Markup.escape(inert(text))


def _html_code(text: str) -> Markup:
    return Markup("<code>{}</code>").format(inert(text))


def _markdown_text(text: str) -> Markup:
    # The joiner keeps GitHub from notifying whoever has that name.
    return Markup(_MARKDOWN_SYNTAX.sub(r"\\\g<0>", inert(text)).replace("@", "@&zwj;"))


def _markdown_code(text: str) -> Markup:
    text = inert(text)
    return _markdown_text(text) if "`" in text or "|" in text or not text else Markup(f"`{text}`")


def _fenced(place: Place) -> Markup:
    before, marked, after = excerpt_parts(place)
    carets = " " * len(before) + "^" * len(marked)
    language = language_of(place.path).lower()
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", before + marked + after))])
    return Markup(f"{fence}{language}\n{before}{marked}{after}\n{carets}\n{fence}")


def _address(url: str) -> Markup:
    """A rules file may come with the audited tree, so only a plain web address becomes a link."""
    return Markup(url if re.fullmatch(r"https?://[\w./#%~-]+", url) else "#")


def _excerpt(
    place: Place, document: Document, has_context: bool
) -> Iterator[tuple[int, str, str, str]]:
    """Each line's number, and its text before, inside and after the span."""
    source, reach = document.sources.get(place.path), _CONTEXT_LINES * has_context
    lines = source.lines if source and place.excerpt else []
    numbers = range(max(place.line - reach, 1), min(place.line + reach, len(lines)) + 1)
    block = {at: lines[at - 1][:_WIDEST_CONTEXT].expandtabs(4) for at in numbers} or {
        place.line: ""
    }
    for at, line in zip(block, textwrap.dedent("\n".join(block.values())).split("\n"), strict=True):
        if at == place.line:
            before, marked, after = excerpt_parts(place)
            yield at, " " * (len(line) - len(line.lstrip())) + before, marked, after
        elif line:
            yield at, line, "", ""
