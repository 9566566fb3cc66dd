"""Output formats. They see only a result, never a tree, and each is imported when it is used."""

from collections.abc import Sequence
from typing import TextIO

from auditor.base.finding import Finding, Result


def write_result(form: str, result: Result, shown: Sequence[Finding], stream: TextIO) -> None:
    match form:
        case "text":
            from auditor.output.formats.text import print_text

            return print_text(result, shown, stream)
        case "concise":
            from auditor.output.formats.plain import render_concise as render
        case "json":
            from auditor.output.formats.json import render_json as render
        case "sarif":
            from auditor.output.formats.sarif import render_sarif as render
        case "github":
            from auditor.output.formats.annotations import render_github as render
        case _:
            from auditor.output.formats.annotations import render_gitlab as render
    stream.write(render(result, shown))
    return None
