"""What is said of each check, in `explain`, in SARIF and on the reference page."""

from typing import Literal

from auditor.base.toml import convert, read_toml
from auditor.spec.loader import SHIPPED_FOLDER
from auditor.spec.model.table import Table


class Page(Table, frozen=True):
    summary: str
    severity: Literal["note", "warning", "error"]
    """The worst that it reports."""
    why: str
    bad: dict[str, str]
    """The files of a project in which the check fires."""
    good: dict[str, str]
    cite: str = ""

    def markdown(self) -> str:
        examples = (
            f"{title}, in `{path}`:\n\n```{'python' if path.endswith('.py') else 'text'}\n{text}```"
            for title, files in (("Reported", self.bad), ("Not reported", self.good))
            for path, text in files.items()
        )
        return "\n\n".join([self.summary, self.why, *examples])


def load_manual() -> dict[str, Page]:
    path = SHIPPED_FOLDER / "manual.toml"
    return convert(read_toml(path), dict[str, Page], str(path))
