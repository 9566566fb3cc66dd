"""`rules derive` on the wheels of a made-up SDK."""

import zipfile
from textwrap import dedent

import pytest

from auditor.base.toml import read_toml

OLD = {
    "__init__.py": """
        class KilnError(Exception): ...
        class HttpKiln: ...
        def glaze(pot, colour=None): ...
        def stack(pots, shelf=None): ...
        def fire(pot, heat=900): ...
        def cool(pot): ...
    """,
    "models.py": """
        from pydantic import BaseModel, ConfigDict

        class Pot(BaseModel):
            model_config = ConfigDict(extra="allow")
            name: str
            clayType: str
    """,
    "wheel.py": """
        class Wheel:
            def spin(self): ...
            def kick(self): ...
    """,
}
NEW = {
    "__init__.py": """
        class HTTPKiln: ...
        def glaze(pot): ...
        def stack(pots, *, shelf=None): ...
        def fire(pot, heat): ...
        def cool(pot, slowly=False): ...
    """,
    "models.py": """
        from pydantic import BaseModel, ConfigDict

        class Pot(BaseModel):
            model_config = ConfigDict(populate_by_name=True)
            name: str
            clay_type: str
    """,
    "lathe.py": """
        class Wheel:
            def spin(self): ...
    """,
}


def wheel(project, release, files, package="kiln"):
    path = project.root / f"{package}-{release}-py3-none-any.whl"
    with zipfile.ZipFile(path, "w") as archive:
        for name, code in files.items():
            archive.writestr(f"{package}/{name}", dedent(code))
    return path.name


def derive(project, *options, old=OLD, new=NEW):
    wheels = "--old", wheel(project, "1.9.0", old), "--new", wheel(project, "2.0.0", new)
    result = project.run("rules", "derive", *wheels, "--output", "table.toml", *options)
    assert result.exit_code == 0, result.output
    return read_toml(project.root / "table.toml")


def rows(table, kind):
    return [
        {key: value for key, value in each.items() if key != "kind"}
        for each in table["breaks"]
        if each["kind"] == kind
    ]


def test_the_table_is_that_of_the_new_release(project):
    table = derive(project)
    assert (table["sdk"], table["release"], table["package"]) == ("kiln", "2.0.0", "kiln")
    assert table["added"] == ["HTTPKiln", "clay_type"]


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        (
            "name",
            [{"of": ["kiln"], "names": {"KilnError": "", "HttpKiln": "HTTPKiln", "wheel": ""}}],
        ),
        (
            "member",
            [{"of": ["kiln.models.Pot"], "names": {"clayType": "clay_type"}, "is-rename": True}],
        ),
        ("argument", [{"of": ["kiln.glaze"], "names": {"colour": ""}}]),
        ("other-argument", [{"of": ["kiln.models.Pot"], "known": ["clay_type", "name"]}]),
        (
            "position",
            [
                {"of": ["kiln.glaze"], "names": {"colour": ""}, "number": 1},
                {"of": ["kiln.stack"], "names": {"shelf": ""}, "number": 1},
            ],
        ),
        ("required", [{"of": ["kiln.fire"], "names": {"heat": ""}, "number": 1}]),
    ],
)
def test_each_kind_of_break_is_found(project, kind, expected):
    assert rows(derive(project), kind) == expected


def test_a_release_that_changes_nothing_has_no_rows(project):
    assert derive(project, new=OLD).get("breaks", []) == []


def test_a_moved_module_gets_its_new_path_and_is_compared_there(project):
    table = derive(project, "--moved", "kiln.wheel=kiln.lathe")
    assert rows(table, "name")[0]["names"]["wheel"] == "kiln.lathe"
    assert {"of": ["kiln.wheel.Wheel"], "names": {"kick": ""}} in rows(table, "member")


def test_what_the_latest_release_has_again_is_left_out(project):
    restored = """
        class KilnError(Exception): ...
        class HTTPKiln: ...
        def glaze(pot, colour=None): ...
        def stack(pots, *, shelf=None): ...
        def fire(pot, heat=900): ...
        def cool(pot, slowly=False): ...
    """
    table = derive(project, "--latest", wheel(project, "2.3.0", NEW | {"__init__.py": restored}))
    assert table["release"] == "2.0.0"
    assert rows(table, "name") == [{"of": ["kiln"], "names": {"HttpKiln": "HTTPKiln", "wheel": ""}}]
    assert [each["of"] for each in rows(table, "position")] == [["kiln.stack"]]
    assert rows(table, "argument") == rows(table, "required") == []


def test_nothing_in_a_wheel_is_run(project):
    trace = project.root / "ran"

    def telling(files):
        line = f"open({str(trace)!r}, 'w').close()\n"
        return {name: line + dedent(code) for name, code in files.items()}

    table = derive(project, old=telling(OLD), new=telling(NEW))

    assert rows(table, "argument") == [{"of": ["kiln.glaze"], "names": {"colour": ""}}]
    assert not trace.exists()


def not_an_archive(project):
    project.write({"kiln-2.0.0-py3-none-any.whl": b"clay"})
    return "kiln-2.0.0-py3-none-any.whl"


def misnamed(project):
    return (project.root / wheel(project, "2.0.0", NEW)).rename("kiln.zip").name


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (not_an_archive, "it cannot be read as a wheel"),
        (lambda project: wheel(project, "2.0.0", {"notes.txt": ""}), "it holds no Python package"),
        (lambda project: wheel(project, "2.0.0", NEW, "oven"), "are not releases of one package"),
        (misnamed, "Invalid wheel filename"),
    ],
)
def test_a_bad_wheel_is_named_with_its_fault(project, make, message):
    bad = make(project)
    result = project.run("rules", "derive", "--old", wheel(project, "1.9.0", OLD), "--new", bad)
    assert (result.exit_code, result.stdout) == (2, "")
    assert bad in result.stderr
    assert message in result.stderr


def test_a_move_needs_both_paths(project):
    wheels = "--old", wheel(project, "1.9.0", OLD), "--new", wheel(project, "2.0.0", NEW)
    result = project.run("rules", "derive", *wheels, "--moved", "kiln.wheel")
    assert result.exit_code == 2
    assert "--moved takes OLD=NEW" in result.stderr
