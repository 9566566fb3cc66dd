"""What silences a finding in a script: comments, the baseline and settings."""

import pytest
from npm_support import SERVER, STALE_SCRIPT, as_package
from support import git

IGNORE = "spec-auditor: ignore[reserved-error-code] until 3.0"
THROW = 'throw new McpError(-32029, "Slow down");'
OTHER = 'throw new McpError(-32030, "Too large");'


def modern(project, text):
    files = {"app.ts": text, "version.ts": 'export const VERSION = "2026-07-28";'}
    return as_package(project, files, dependencies={SERVER: "^2.0.0"})


@pytest.mark.parametrize(
    "text",
    [
        f"{THROW} // {IGNORE}",
        f"// {IGNORE}\n{THROW}",
        f"/* {IGNORE} */\n{THROW}",
        f"/* {IGNORE} */ {THROW}",
        f"{THROW} /* {IGNORE} */",
        f"/**\n * Gives up.\n * {IGNORE}\n */\nexport function stop() {{\n  log();\n  {THROW}\n}}",
        f"// {IGNORE}\nexport const stop = async () => {{\n  log();\n  {THROW}\n}};",
        f'// {IGNORE}\nthrow new McpError(\n  -32029,\n  "Slow down",\n);',
        f"class A {{\n  // {IGNORE}\n  #stop() {{\n    log();\n    {THROW}\n  }}\n}}",
        f"// {IGNORE}\nconst {{ code }} = {{\n  code: new McpError(-32029, 'Slow down'),\n}};",
        f"// spec-auditor: ignore-file[reserved-error-code] ours\nlog();\n{THROW}",
    ],
)
def test_a_comment_silences_its_statement(project, text):
    assert modern(project, text).found() == []
    assert modern(project, text.replace("spec-auditor", "note")).found() != []


@pytest.mark.parametrize(
    "around",
    [
        'app.post("/mcp", async ({ body }) => {\n%s\n});',
        "send().then((reply) => {\n%s\n});",
        "send().catch((error) => {\n%s\n});",
        "const reply = await send().catch((error) => {\n%s\n});",
        "items.forEach(function (item) {\n%s\n});",
        "new Promise((resolve) => {\n%s\n});",
        "export default { fetch() {\n%s\n} };",
        "switch (kind) { case 1:\n%s\n}",
        "do {\n%s\n} while (more());",
    ],
)
def test_a_comment_in_a_block_spares_the_rest_of_the_block(project, around):
    text = around % f"// {IGNORE}\nif (busy) {THROW}\nif (large) {OTHER}"
    assert modern(project, text).found() == ["app.ts:4 reserved-error-code"]


@pytest.mark.parametrize("text", [f'log("// {IGNORE}"); {THROW}', f"`\n// {IGNORE}\n`; {THROW}"])
def test_a_string_is_no_comment(project, text):
    assert [each.check for each in modern(project, text).findings()] == ["reserved-error-code"]


def test_a_comment_that_silences_nothing_is_reported(project):
    assert modern(project, f"log(); /* {IGNORE} */").found() == ["app.ts:1 unused-suppression"]


def test_a_baseline_outlasts_new_lines_and_hides_nothing_new(project):
    modern(project, STALE_SCRIPT).run("check", "--write-baseline", "known.json")
    modern(project, f"// A heading\n\n{STALE_SCRIPT}")
    assert project.run("check", "--baseline", "known.json").exit_code == 0
    modern(project, STALE_SCRIPT + THROW)
    findings = project.json("--baseline", "known.json")["findings"]
    assert [each["check"] for each in findings] == ["reserved-error-code"]


@pytest.mark.parametrize("setting", ['exclude = ["app.ts"]', 'ignore = ["stale-error-code"]'])
def test_settings_are_read_from_a_file_of_their_own(project, setting):
    assert modern(project, STALE_SCRIPT).run("check").exit_code == 1
    assert project.write({"spec-auditor.toml": setting}).run("check").exit_code == 0


def test_the_hook_sees_only_tracked_scripts(project):
    git(modern(project, STALE_SCRIPT).root, "init")
    git(project.root, "add", "package.json", "version.ts")
    assert project.run("check", "--allow-empty", "--tracked").exit_code == 0
    git(project.root, "add", "app.ts")
    assert project.run("check", "--allow-empty", "--tracked").exit_code == 1
