import pytest

IGNORE = "# spec-auditor: ignore[reserved-error-code] until 3.0"
FAULT = "raise Failure(-32029, 'Slow down')"


@pytest.mark.parametrize(
    "source",
    [
        f"{FAULT}  {IGNORE}",
        f"{IGNORE}\n{FAULT}",
        f"{IGNORE}\n# and more\n{FAULT}",
        f"{FAULT}  # noqa: E501  {IGNORE}",
        f"raise Failure(  {IGNORE}\n    -32029,\n    'Slow down',\n)",
        f"raise Failure(\n    -32029,\n    'Slow down',\n)  {IGNORE}",
        f"def f():  {IGNORE}\n    g()\n    {FAULT}",
        f"def f(\n    a,\n):  {IGNORE}\n    g()\n    {FAULT}",
        f"{IGNORE}\n@decorated\nclass A:\n    def f(self):\n        {FAULT}",
        f"try:\n    pass\nexcept E:\n    if a:\n        {FAULT}  {IGNORE}",
        f"if (  {IGNORE}\n    f(-32029, 'Slow down')\n):\n    g()",
        f"import a\n{FAULT}\n#spec-auditor:ignore-file[reserved-error-code]",
    ],
)
def test_where_a_comment_may_stand(project, source):
    document = project.write({"app.py": source}).json()
    assert (document["findings"], document["suppressed"]) == ([], 1)


@pytest.mark.parametrize(
    "source",
    [
        f"a = 1  {IGNORE}\n{FAULT}",
        f"if a:  {IGNORE}\n    {FAULT}",
        f"def f():\n    {IGNORE}\n    g()\n    {FAULT}",
        f"def f():  {IGNORE}\n    pass\n{FAULT}",
        f"{FAULT}  # spec-auditor: ignore[wrong-lane]",
        f"{FAULT}  # spec-auditor: ignore[reserved]",
        f"{FAULT}  # spec-auditor: ignore",
    ],
)
def test_a_comment_that_misses_is_reported(project, source):
    checks = {each.check for each in project.write({"app.py": source}).findings()}
    assert checks == {"reserved-error-code", "unused-suppression"}


def test_text_in_a_string_is_no_comment(project):
    project.write({"app.py": f'"""\n{IGNORE}\n"""\nraise Failure(-32029, "Slow {IGNORE}")'})
    assert project.found() == ["app.py:4 reserved-error-code"]


def test_a_comment_for_a_check_that_did_not_run_is_left_alone(project):
    assert project.write({"app.py": f"a = 1  {IGNORE}"}).found(ignore=["reserved-error-code"]) == []


def test_other_kinds_of_file_take_comments_too(project):
    project.write(
        {
            "requirements.txt": "mcp<2  # spec-auditor: ignore[stale-dependency]",
            "broken.py": "# spec-auditor: ignore-file[unreadable-file]\na = -32010\ndef (:",
        }
    )
    assert "Suppressed by comments: 2." in project.run("check").stdout
