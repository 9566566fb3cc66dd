"""The test that `pin` writes for a package, and what real runners make of it."""

import re

import pytest
from npm_support import as_package, link_packages, node

MODULE = """
export const VERSION = "2026-07-28", UNSUPPORTED_PROTOCOL_VERSION = -32022;
export const CODES = Object.freeze({ mcp: { "header-mismatch": -32020 } });
export const VERSIONS = new Set(["2026-07-28", "2025-11-25"]);
export const NAMES = { [-32021]: "missing required client capability" };
export const BY_NAME = new Map([["unsupported_protocol_version", -32022]]);
export class Wire { static HEADER = "Mcp-Method"; }
const key = "io.modelcontextprotocol/protocolVersion";
export { key as VERSION_KEY };
export default { headerMismatch: -32020 };
"""
COMMON = """
const UNSUPPORTED_PROTOCOL_VERSION = -32022;
module.exports = { UNSUPPORTED_PROTOCOL_VERSION, VERSIONS: ["2026-07-28"] };
"""
COMPILED = """
exports.Code = exports.VERSION = void 0;
exports.VERSION = "2026-07-28";
var Code;
(function (Code) {
    Code[Code["UnsupportedProtocolVersion"] = -32022] = "UnsupportedProtocolVersion";
})(Code || (exports.Code = Code = {}));
"""
WHOLE = """
const wire = { VERSION: "2026-07-28", UNSUPPORTED_PROTOCOL_VERSION: -32022 };
module.exports = wire;
"""
TYPED = """
export const VERSIONS = ["2026-07-28"] as const;
export enum Code { UnsupportedProtocolVersion = -32022 }
export namespace Keys { export const VERSION = "io.modelcontextprotocol/protocolVersion"; }
export class Wire { public static readonly HEADER: string = "Mcp-Method"; }
"""
RUNNERS = {
    "node:test": ["--test"],
    "vitest": ["node_modules/vitest/vitest.mjs", "run", "--no-cache"],
    "jest": ["node_modules/jest/bin/jest.js", "--no-cache", "--no-watchman"],
}


def saved(project):
    """Where the header says."""
    run = project.run("pin")
    assert not run.stderr
    project.write({(path := re.search(r"Save it as (\S+),", run.stdout)[1]): run.stdout})
    return path


@pytest.mark.parametrize(
    ("runner", "name", "code", "kind", "claims"),
    [
        ("node:test", "mcp.js", MODULE, "module", 10),
        ("node:test", "mcp.mjs", MODULE, "commonjs", 10),
        ("node:test", "mcp.js", COMMON, "commonjs", 2),
        ("node:test", "mcp.cjs", COMMON, "module", 2),
        ("node:test", "mcp.js", COMPILED, "commonjs", 2),
        ("node:test", "mcp.js", WHOLE, "commonjs", 2),
        ("vitest", "mcp.ts", TYPED + MODULE.partition("export const CODES")[0], "module", 6),
        ("vitest", "mcp.js", MODULE, "module", 10),
        ("jest", "mcp.js", COMMON, "commonjs", 2),
    ],
    ids=lambda each: each if len(str(each)) < 20 else "",
)
def test_it_passes_on_the_released_value_and_fails_on_the_stale_one(
    project, runner, name, code, kind, claims
):
    stale = {f"src/{name}": code.replace("-32022", "-32004")}
    tools = {} if runner == "node:test" else {runner: "*"}
    path = saved(as_package(project, stale, type=kind, devDependencies=tools))
    assert len(re.findall(r"(?m)^  (assert|expect)", project.read(path))) == claims
    if tools:
        link_packages(project.root, "runners")
    failed = node(project.root, *RUNNERS[runner], path)
    assert failed.returncode == 1
    assert "-32004" in failed.stdout + failed.stderr
    passed = node(project.write({f"src/{name}": code}).root, *RUNNERS[runner], path)
    assert passed.returncode == 0, passed.stdout + passed.stderr


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, ['from "node:test"', '"../src/mcp.ts"', "as test/wire-values.test.ts"]),
        ({"src/a.ts": 'import "./mcp.js";'}, ['"../src/mcp.js"']),
        ({"src/a.ts": 'import "./mcp";'}, ['"../src/mcp"']),
        ({"deno.json": "{}"}, ["\nDeno.test(", '"../src/mcp.ts"']),
        (
            {"src/a.spec.ts": 'import { it } from "vitest";\nimport "./mcp.js";'},
            ['from "vitest"', '"./mcp.js"', "as src/wire-values.spec.ts"],
        ),
        (
            {"tests/a.test.ts": 'import { it } from "@jest/globals";'},
            ['from "@jest/globals"', "expect(mcpModule.Code.UnsupportedProtocolVersion).toBe("],
        ),
    ],
)
def test_it_follows_the_projects_habits(project, files, expected):
    text = as_package(project, {"src/mcp.ts": TYPED} | files).run("pin").stdout
    assert [each for each in expected if each not in text] == []


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ('const HEADER = "Mcp-Method";', "does not export it"),
        ('export class A { private static HEADER = "Mcp-Method"; }', "does not export it"),
        ('export class A { static #HEADER = "Mcp-Method"; }', "does not export it"),
        ('export class A { HEADER = "Mcp-Method"; }', "does not export it"),
        ('export namespace A { const HEADER = "Mcp-Method"; }', "does not export it"),
        ('export const HEADER = process.env.H ?? "Mcp-Method";', "is computed"),
        ('export const HEADER = [{ name: "Mcp-Method" }];', "within a list"),
    ],
)
def test_what_a_test_cannot_reach_is_left_out_with_a_remark(project, code, reason):
    run = as_package(project, {"mcp.ts": f'export const V = "2026-07-28";\n{code}'}).run("pin")
    assert "HEADER" not in run.stdout
    assert "HEADER is left out" in run.stderr
    assert reason in run.stderr


def test_audited_text_stays_text(project):
    key = r"\"]); process.exit(7); //\u2028`${x}`"
    code = f'export const V = {{ "{key}": "2026-07-28" }};\nexport const M = "server/discover";'
    path = saved(as_package(project, {"src/1 'class'; exit(7).mjs": code}))
    run = node(project.root, path)
    assert (run.returncode, "pass 1" in run.stdout) == (0, True)


def test_the_advice_of_a_tautology_is_a_line_that_cures_it(project):
    test = """
        import { Code } from "./mcp.js";
        test("refuses", () => {
          expect(refuse().code).toBe(Code.UnsupportedProtocolVersion);
        });
    """
    [found] = as_package(project, {"mcp.ts": TYPED, "mcp.test.ts": test}).findings(
        "tautological-test"
    )
    line = "expect(Code.UnsupportedProtocolVersion).toBe(-32022)"
    assert f"`{line}`" in found.advice
    assert not project.write({"mcp.test.ts": f"{test}{line};"}).findings("tautological-test")


@pytest.mark.parametrize("tools", [{}, {"vitest": "*"}])
def test_the_written_test_cures_every_tautology(project, tools):
    names = "VERSION, UNSUPPORTED_PROTOCOL_VERSION, CODES, VERSIONS, Wire, VERSION_KEY"
    test = f"""
        import {{ {names} }} from "./mcp.js";
        test("all", () => {{ expect(run()).toEqual([{names}, Wire.HEADER]); }});
    """
    code = MODULE.replace("Object.freeze(", "(")
    as_package(project, {"mcp.js": code, "mcp.test.js": test}, devDependencies=tools)
    assert project.found("tautological-test")
    saved(project)
    assert project.findings("tautological-test") == []
