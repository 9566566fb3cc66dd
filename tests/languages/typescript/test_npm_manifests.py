"""package.json, deno.json and the locks, as `stale-dependency` and `unreadable-file` show them."""

import json
import re

import pytest

from auditor import Severity

OLD, SERVER = "@modelcontextprotocol/sdk", "@modelcontextprotocol/server"
CODE = f'import {{ McpServer }} from "{SERVER}";\nexport const server = new McpServer({{}});\n'
DRAFT = "2.0.0-beta.2"


def as_json(**table):
    return json.dumps(table, indent=2)


@pytest.fixture
def package(project):
    (project.root / "pyproject.toml").unlink()
    manifest = as_json(name="app", dependencies={SERVER: "^2.0.0-alpha.2"})
    return project.write({"package.json": manifest, "src/index.ts": CODE})


def stale(package):
    return package.findings("stale-dependency", "unreadable-file")


def marked(package, finding):
    place = finding.place
    return package.read(place.path).splitlines()[place.line - 1][
        place.column - 1 : place.end_column - 1
    ]


@pytest.mark.parametrize(
    ("wanted", "fault"),
    [
        *((each, "") for each in ("^2.0.0-alpha.2", "~2.0.0-beta.1", "2.0.0-beta.5", "2", "2.x")),
        *((each, "") for each in ("*", "", "latest", "next", ">= 2.0.0  < 3", "1.x || ^2", "x")),
        *((each, "") for each in ("workspace:*", "file:../sdk", "github:a/b#v1", "a/b", "~> 2.1")),
        ("2.0.0-alpha.2 - 2.1", ""),
        ("2.0.0-alpha.3", "No release"),
        ("<2.0.0-0", "No release"),
        ("^1", "No release"),
        ("2.0.0-beta.4", "Every release"),
        ("=v2.0.0-beta.4", "Every release"),
        ("2.0.0-alpha.2 - 2.0.0-beta.4", "Every release"),
        (">=2.0.0-beta.1 <2.0.0-beta.5", "Every release"),
        ("2.0.0-alpha.2 || 2.0.0-beta.1", "Every release"),
    ],
)
def test_a_range_is_read_as_npm_reads_it(package, wanted, fault):
    package.write({"package.json": as_json(dependencies={SERVER: wanted})})
    expected = [f"{fault} in `{SERVER}@{wanted}`"] * bool(fault)
    assert [each.message[: each.message.rindex("`") + 1] for each in stale(package)] == expected


@pytest.mark.parametrize(
    ("table", "severity"),
    [
        ({"dependencies": {OLD: "^1.2.0"}}, Severity.WARNING),
        ({"peerDependencies": {OLD: "^1.2.0"}}, Severity.WARNING),
        ({"dependencies": {"old": f"npm:{OLD}@^1.2.0"}}, Severity.WARNING),
        ({"devDependencies": {OLD: "^1.2.0"}}, Severity.NOTE),
        ({"dependencies": {OLD: "1"}, "optionalDependencies": {OLD: "^1.2.0"}}, Severity.NOTE),
        (
            {
                "peerDependencies": {OLD: "^1.2.0"},
                "peerDependenciesMeta": {OLD: {"optional": True}},
            },
            Severity.NOTE,
        ),
    ],
)
def test_what_users_must_install_warns(package, table, severity):
    [found] = stale(package.write({"package.json": as_json(**table)}))
    assert found.severity is severity
    assert f"`{OLD}@^1.2.0`" in found.message


def test_an_alias_is_not_the_package_whose_name_it_takes(package):
    package.write({"package.json": as_json(dependencies={OLD: "npm:fork@^1"})})
    assert not stale(package)


def test_the_place_is_the_entry_and_no_namesake(package):
    text = as_json(tool={"dependencies": {OLD: "1"}}, about="é {", dependencies={OLD: "^1.2.0"})
    [found] = stale(package.write({"package.json": text.replace("\\u00e9", "é")}))
    assert marked(package, found) == f'"{OLD}": "^1.2.0"'


SAVED = f'{{\n  // "dependencies": {{\n  "dependencies": {{\n    "{OLD}": "^1.2.0",\n  }},\n}}\n'


@pytest.mark.parametrize(
    "data",
    [
        SAVED.encode(),
        SAVED.encode("utf-8-sig"),
        SAVED.encode("utf-16"),
        SAVED.replace("\n", "\r\n").encode(),
        SAVED.replace("l/s", "l\\/s").encode(),
    ],
)
def test_it_reads_the_same_however_it_was_saved(package, data):
    [found] = stale(package.write({"package.json": data}))
    assert (found.check, found.place.line, found.place.column) == ("stale-dependency", 4, 5)


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (f'{{\n"dependencies": {{\n"{OLD}": "1"\n"zod": "4"}}}}', 4, "not valid JSON"),
        (f'["{OLD}"]', 1, "not a JSON object"),
        (f'{{\n"dependencies": ["{OLD}"]}}', 2, "`dependencies` is not an object"),
        (f'{{"dependencies": {{\n"{OLD}": 1}}}}', 2, "is not a string"),
        (f'{{"dependencies": {{\n"{OLD}": "^^1"}}}}', 2, "`^^1` is no valid range"),
        (f'{{"dependencies": {{\n"{OLD}": "catalog:"}}}}', 2, "no workspace gives a range"),
        (f'{{"{OLD}": {"[" * 100_000}', 1, "not valid JSON"),
    ],
    ids=range(7),
)
def test_a_manifest_that_cannot_be_read_is_named_with_its_cause(package, text, line, cause):
    [found] = stale(package.write({"package.json": text}))
    assert (found.check, found.place.path, found.place.line) == (
        "unreadable-file",
        "package.json",
        line,
    )
    assert cause in found.message


def test_a_broken_manifest_that_names_no_sdk_is_left_alone(package):
    assert not stale(package.write({"package.json": '{"dependencies": {"zod"}}'}))


@pytest.mark.parametrize("name", ["deno.json", "deno.jsonc"])
def test_denos_imports_are_dependencies(package, name):
    (package.root / "package.json").unlink()
    imports = {"sdk": f"npm:{OLD}@^1.2.0", "sdk/": f"npm:/{OLD}@^1.2.0/", "std": "jsr:@std/fs@1"}
    [found] = stale(package.write({name: as_json(imports=imports)}))
    assert marked(package, found) == f'"sdk": "npm:{OLD}@^1.2.0"'


@pytest.mark.parametrize(
    ("wanted", "root"),
    [
        ("catalog:", {"pnpm-workspace.yaml": f"catalog:\n  '{OLD}': ^1.2.0\n"}),
        ("catalog:", {"pnpm-workspace.yaml": f"catalogs:\n  default:\n    '{OLD}': ^1.2.0\n"}),
        ("catalog:mcp", {"pnpm-workspace.yaml": f"catalogs:\n  mcp:\n    '{OLD}': ^1.2.0\n"}),
        ("catalog:", {"package.json": as_json(workspaces={"catalog": {OLD: "^1.2.0"}})}),
    ],
)
def test_a_catalog_above_gives_the_range(package, wanted, root):
    member = as_json(name="gate", dependencies={OLD: wanted})
    package.write({"apps/gate/package.json": member, "apps/gate/index.ts": CODE} | root)
    [found] = stale(package)
    assert found.place.path == "apps/gate/package.json"
    assert f"`{OLD}@^1.2.0`" in found.message


def locks(root, member):
    """Of a workspace whose root and whose member `gate` get these releases."""
    needs = {"dependencies": {SERVER: "^2.0.0-alpha.2"}}
    npm = as_json(
        lockfileVersion=3,
        packages={
            "": needs,
            "apps/gate": needs,
            f"apps/gate/node_modules/{SERVER}": {"version": member},
            f"node_modules/{SERVER}": {"version": root},
            f"node_modules/other/node_modules/{SERVER}": {"version": "2.0.0-beta.1"},
        },
    )
    importers = "".join(
        f"  {folder}:\n    dependencies:\n      '{SERVER}':\n"
        f"        specifier: ^2.0.0-alpha.2\n        version: {release}(zod@4.1.0)\n"
        for folder, release in ((".", root), ("apps/gate", member))
    )
    return {
        "package-lock.json": npm,
        "npm-shrinkwrap.json": npm,
        "pnpm-lock.yaml": f"lockfileVersion: '9.0'\nimporters:\n{importers}packages: {{}}\n",
        "bun.lock": as_json(
            workspaces={"": needs, "apps/gate": {"name": "gate"} | needs},
            packages={
                SERVER: [f"{SERVER}@{root}", "", {}],
                f"gate/{SERVER}": [f"{SERVER}@{member}", "", {}],
            },
        ).replace("]\n", "],\n"),
        "deno.lock": as_json(
            specifiers={f"npm:{SERVER}@*": f"{root}_zod@4.1.0", f"npm:{SERVER}@2": member},
            workspace={"members": {"apps/gate": {"dependencies": [f"npm:{SERVER}@2"]}}},
        ),
    }


@pytest.mark.parametrize("name", locks("", ""))
@pytest.mark.parametrize(
    ("root", "member", "at_fault"),
    [(DRAFT, "2.1.0", ["."]), ("2.1.0", DRAFT, ["apps/gate"]), ("2.0.0", "2.1.0", [])],
)
def test_a_lock_on_a_draft_is_its_own_packages_fault(package, name, root, member, at_fault):
    manifest = as_json(name="gate", dependencies={SERVER: "^2.0.0-alpha.2"})
    package.write({"apps/gate/package.json": manifest, "apps/gate/index.ts": CODE})
    found = stale(package.write({name: locks(root, member)[name]}))
    assert [each.project for each in found] == at_fault
    for each in found:
        assert each.message.startswith(f"The locked release `{SERVER}@{DRAFT}`")
        assert each.place.path == name
        assert SERVER in marked(package, each)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("package-lock.json", as_json(dependencies={SERVER: {"version": DRAFT}})),
        ("pnpm-lock.yaml", f"dependencies:\n  '{SERVER}': {DRAFT}_zod@4.1.0\n"),
        ("pnpm-lock.yaml", f"dependencies:\n  mcp:\n    version: /{SERVER}@{DRAFT}\n"),
        ("deno.lock", as_json(packages={"specifiers": {f"npm:{SERVER}": f"npm:{SERVER}@{DRAFT}"}})),
    ],
)
def test_older_formats_of_the_locks_are_read(package, name, text):
    [found] = stale(package.write({name: text}))
    assert f"`{SERVER}@{DRAFT}`" in found.message


@pytest.mark.parametrize("name", locks("", ""))
def test_a_lock_with_a_merge_conflict_is_named(package, name):
    text = locks(DRAFT, DRAFT)[name].replace("\n", "\n<<<<<<< HEAD\n", 2)
    [found] = stale(package.write({name: text}))
    assert (found.check, found.place.path) == ("unreadable-file", name)


@pytest.mark.parametrize("name", ["package-lock.json", "bun.lock", "deno.lock"])
def test_a_number_in_the_place_of_any_text_in_a_lock_is_passed_over(package, name):
    text = locks("2.1.0", "2.1.0")[name].replace('"version"', '"name": "a", "version"')
    for value in re.finditer(r'"[^"\s]*"(?=[,\s])', text):
        package.write({name: f"{text[: value.start()]}0x{'f' * 5000}{text[value.end() :]}"})
        assert stale(package) == []
