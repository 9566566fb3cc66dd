import random

import pytest
from npm_support import STALE_SCRIPT, as_package, script_samples
from script_mutations import flaws, mutated

FOUND = "app.ts:2 stale-error-code"
CODE = "const BUSY = -32010;\n"


@pytest.mark.parametrize(
    "damage",
    [
        "function broken(a) { const = ; }",
        "const broken = { a: , b };",
        "class Broken { a b c( {} }",
        "if (a === ) { b(); }",
        "<<<<<<< HEAD\nconst a = 1;\n=======\nconst a = 2;\n>>>>>>> theirs",
        "function unclosed() {",
        "}",
        'type Lazy = Array<import("./other").Thing[]>;',
        "interface Box<in out T> {}",
        'export type * from "./other";',
        "\0",
    ],
)
def test_a_syntax_error_costs_only_what_lies_inside_it(project, damage):
    after = STALE_SCRIPT.replace("isUn", "wasUn")
    as_package(project, {"app.ts": f"{STALE_SCRIPT}{damage}\n{after}"})
    assert project.found() == [FOUND, f"app.ts:{6 + damage.count(chr(10))} stale-error-code"]


@pytest.mark.parametrize("text", ["if (error.code = = -32004 {\n", f'a = "open;\n{STALE_SCRIPT}'])
def test_a_wire_value_within_a_syntax_error_is_not_passed_in_silence(project, text):
    as_package(project, {"app.ts": text})
    assert "unreadable-file" in [each.check for each in project.findings()]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CODE + "a = " + "[" * 100_000 + "]" * 100_000, "nested"),
        (CODE + "a = " + "[" * 400 + "]" * 400, "nested"),
        (CODE + "a" + ".b()" * 100_000, "nested"),
        (CODE + "a = " + "() => " * 50_000 + "0", "nested"),
        (CODE + "log(a, b);\n" * 460_000, "larger than 3 MB"),
    ],
    ids=["brackets", "nested", "chain", "arrows", "bundle"],
)
def test_a_hard_script_is_named_and_the_others_are_judged(project, content, cause):
    _, finding = as_package(project, {"app.ts": STALE_SCRIPT, "hard.ts": content}).findings()
    assert (finding.check, finding.place.path) == ("unreadable-file", "hard.ts")
    assert cause in finding.message


@pytest.mark.parametrize(
    "filler",
    [
        "a = 'a'" + " + b" * 2000,
        "a = b" + " || b" * 2000,
        "switch (a) {" + "".join(f"case {n}: b(); break;" for n in range(2000)) + "}",
        "switch (a) {" + "".join(f"case {n}: b();" for n in range(500)) + "}",
    ],
    ids=["sum", "choice", "cases", "cases that run on"],
)
def test_long_is_not_deep(project, filler):
    assert as_package(project, {"app.ts": STALE_SCRIPT + filler}).found() == [FOUND]


def test_a_large_bundle_is_audited_where_its_own_part_is_small(project):
    other = "// node_modules/big/index.js\n" + "log(a, b);\n" * 460_000
    as_package(project, {"dist/cli.js": f"{other}// src/cli.ts\n{STALE_SCRIPT}"})
    assert project.found() == ["dist/cli.js:460004 stale-error-code"]


@pytest.mark.parametrize(
    "form", ["text", "concise", "json", "sarif", "github", "gitlab", "html", "md"]
)
def test_a_minified_line_is_never_printed_whole(project, form):
    filler = "".join(f"var v{n}=f({n});" for n in range(3000))
    fault = 'function n(e){throw new t(-32004,"Unsupported protocol version: "+e)}'
    as_package(project, {"dist/index.js": filler + fault + filler})
    if form in ("html", "md"):
        project.run("report", "--output", f"audit.{form}")
        output = project.read(f"audit.{form}")
    else:
        output = project.run("check", "--format", form).stdout
    assert "-32004" in output
    assert "v1500=" not in output


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_a_place_counts_code_points_however_the_file_is_saved(project, encoding, line_end):
    line = 'const größe = "\N{PILE OF POO}日本"; export const UNSUPPORTED_VERSION = -32004;'
    text = f"// \N{EM DASH} é\N{NO-BREAK SPACE}\n\n{line}\n".replace("\n", line_end)
    files = {"app.ts": text.encode(encoding), "version.ts": 'export const MCP = "2026-07-28";'}
    [finding] = as_package(project, files).findings()
    assert (finding.place.line, finding.place.column) == (3, line.index("-") + 1)
    assert finding.place.end_column == len(line)


def test_circles_come_to_an_end(project):
    files = {
        "a.ts": 'export * from "./b"; import { B } from "./b"; export const A = B ?? -32010;',
        "b.ts": 'export * from "./a"; import { A } from "./a"; export const B = A;',
        "c.js": 'const d = require("./d"); module.exports = d; d.f(-32010);',
        "d.js": 'const c = require("./c"); module.exports = c;',
        "e.js": "const e = { f() { return this.f(-32010); }, g: () => e.g().g() };",
        "tsconfig.json": '{ "extends": "./tsconfig.json" }',
        "app.ts": STALE_SCRIPT,
    }
    assert as_package(project, files).found() == [FOUND]


@pytest.mark.parametrize("suffix", [".ts", ".js"])
def test_a_damaged_sample_gives_a_sound_tree(suffix):
    chance = random.Random(suffix)
    texts = [text for files in script_samples().values() for text in files.values()]
    for text in (mutated(each, chance) for each in texts for _ in range(20)):
        assert flaws(text, suffix) == [], text
