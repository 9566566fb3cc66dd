"""`--fix` on TypeScript and JavaScript."""

import pytest
from npm_support import SERVER, as_package, node

HEAD = 'export const VERSION = "2026-07-28";\nexport const PROBE = "server/discover";\n'


def fixed(project, code, name="mcp.ts"):
    as_package(project, {name: HEAD + code}, dependencies={SERVER: "^2.0.0"})
    project.run("check", "--fix")
    return project.read(name).removeprefix(HEAD)


def rejection(body):
    return f"export function isUnsupportedVersion(e) {{\n  {body}\n}}\n"


WIDENED = {
    "return e.code === -32004;": "return e.code === -32022 || e.code === -32004;",
    "return -32_004 == e?.code;": "return -32022 == e?.code || -32_004 == e?.code;",
    "return !(e.code !== -32004);": "return !(e.code !== -32022 && e.code !== -32004);",
    "return e && e.code === -32004;": "return e && (e.code === -32022 || e.code === -32004);",
    "return e.code === -32004 && !e.x;": "return (e.code === -32022 || e.code === -32004) && !e.x;",
    "return [-32004].includes(e.code);": "return [-32022, -32004].includes(e.code);",
    "return new Set([-32004]).has(e.code);": "return new Set([-32022, -32004]).has(e.code);",
    "switch (e.code) { case -32004: return true; }": (
        "switch (e.code) { case -32022: case -32004: return true; }"
    ),
}


@pytest.mark.parametrize(("old", "new"), WIDENED.items())
def test_a_test_for_a_draft_code_accepts_both(project, old, new):
    assert fixed(project, rejection(old)) == rejection(new)


def test_what_is_widened_runs_and_takes_just_both_codes(project):
    files = {f"mcp{at}.mjs": HEAD + rejection(old) for at, old in enumerate(WIDENED)}
    as_package(project, files).run("check", "--fix")
    script = f"""for (const name of {list(files)}) {{
        const {{ isUnsupportedVersion: test }} = await import(`./${{name}}`);
        console.log([-32022, -32004, -32601].map((code) => Boolean(test({{ code }}))).join());
    }}"""
    run = node(project.root, "--input-type=module", "--eval", script)
    assert run.stdout.split() == ["true,true,false"] * len(files)


def test_a_cast_is_kept(project):
    old = "(e.code as number) === -32004"
    new = f"(e.code as number) === -32022 || {old}"
    assert fixed(project, rejection(f"return {old};")) == rejection(f"return {new};")


@pytest.mark.parametrize(
    "body", ["return e.next().code === -32004;", "return e.code\n    === -32004;"]
)
def test_what_cannot_be_written_twice_is_left(project, body):
    assert fixed(project, rejection(body)) == rejection(body)
    assert project.found("stale-error-code")


def test_a_label_takes_no_case_from_another(project):
    code = """export async function readResource(client, uri) {
      try { return await client.request("resources/read", { uri }); } catch (e) {
        switch (e.code) {
          case -32002: return "resource not found";
          case -32602: throw new Error("bad arguments");
        }
      }
    }
"""
    assert fixed(project, code) == code


@pytest.mark.parametrize(
    "code",
    [
        "export const UNSUPPORTED_PROTOCOL_VERSION = -32004 as const;\n",
        "export enum Code { UnsupportedProtocolVersion = -32004 }\n",
        'export const no = (requested) => ({ code: -32004, message: "Unsupported version",\n'
        "  data: { supported: [VERSION], requested } });\n",
    ],
)
def test_a_draft_code_is_renumbered(project, code):
    assert fixed(project, code) == code.replace("-32004", "-32022")


def request(entry):
    return (
        'export const list = (send, protocolVersion) => send({ jsonrpc: "2.0", id: 1,\n'
        '  method: "tools/list", params: { _meta: {\n'
        f'    {entry}, "io.modelcontextprotocol/clientCapabilities": {{}} }} }} }});\n'
    )


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("'io.modelcontextprotocol/protocol-version': VERSION", "'$key': VERSION"),
        ("[`io.modelcontextprotocol/protocol_version`]: VERSION", "[`$key`]: VERSION"),
    ],
)
def test_a_key_is_respelled_within_its_quotes(project, old, new):
    new = new.replace("$key", "io.modelcontextprotocol/protocolVersion")
    assert fixed(project, request(old)) == request(new)


@pytest.mark.parametrize("entry", ["protocolVersion", "protocolVersion: VERSION"])
def test_a_key_without_quotes_is_never_broken(project, entry):
    quoted = f'"io.modelcontextprotocol/protocolVersion": {entry.split()[-1]}'
    assert fixed(project, request(entry)) in (request(entry), request(quoted))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_every_other_byte_is_kept(project, encoding):
    text = f"// é 😀\t\n{HEAD}{rejection('/* ü */ return e.code === -32004;')}".replace(
        "\n", "\r\n"
    )
    as_package(project, {"mcp.ts": text.encode(encoding)}).run("check", "--fix")
    wanted = text.replace("return ", "return e.code === -32022 || ")
    assert (project.root / "mcp.ts").read_bytes() == wanted.encode(encoding)


USE = "export const fail = () => new McpError(-32602, 'no');\n"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("import { McpError } from $sdk;\n" + USE, ""),
        ("const { McpError } = require($sdk);\n" + USE, ""),
        ("import { McpError as Failure } from $sdk;\n", ""),
        ("const { McpError: Failure } = require($sdk);\n", ""),
        ("import * as sdk from $sdk;\nexport const made = new sdk.McpError(1, '');\n", ""),
        ("import { McpError } from $sdk;\ntype All = McpError[];\n" + USE, "as"),
        ("import { McpError } from $sdk;\nexport const all = { McpError };\n", "as"),
        ("import { McpError } from $sdk;\nexport { McpError };\n", "as"),
        ("export { McpError } from $sdk;\n", "as"),
        ("const { McpError } = require($sdk);\nmodule.exports = { McpError };\n", ":"),
    ],
)
def test_an_import_is_renamed_or_keeps_its_name(project, old, new):
    old = old.replace("$sdk", f'"{SERVER}"')
    link = {"as": " as ", ":": ": "}.get(new)
    wanted = (
        old.replace("McpError", f"ProtocolError{link}McpError", 1)
        if link
        else old.replace("McpError", "ProtocolError")
    )
    assert fixed(project, old) == wanted
