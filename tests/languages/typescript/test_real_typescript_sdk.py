"""Each row of the npm tables has programs that the auditor reports and the real packages break."""

import json
import re

import pytest
from npm_support import CLIENT, OLD, SERVER, as_package, link_packages, node
from support import ROOT

from auditor import Severity
from auditor.base.toml import read_toml

RELEASES = ("2.0.0", "2.6.0")
ROWS = {
    (table["sdk"], row["rule"]): row
    for table in map(read_toml, sorted((ROOT / "rules/sdks/npm").glob("*.toml")))
    for row in table["breaks"]
}
INFO = '{ name: "a", version: "1" }'
SESSION = f"""
import {{ createMcpHandler, McpServer, UrlElicitationRequiredError }} from "{SERVER}";
import {{ Client, StreamableHTTPClientTransport }} from "{CLIENT}";
const form = {{ message: "?", requestedSchema: {{ type: "object", properties: {{}} }} }};
const sample = {{ messages: [], maxTokens: 1 }};
const handler = createMcpHandler(() => {{
  const capabilities = {{ logging: {{}}, resources: {{ subscribe: true }} }};
  const server = new McpServer({INFO}, {{ capabilities }});
  server.registerTool("run", {{}}, async (ctx) => {{
    $server;
    return {{ content: [] }};
  }});
  return server;
}});
const client = new Client({INFO}, {{
  capabilities: {{ elicitation: {{}}, sampling: {{}}, roots: {{ listChanged: true }} }},
  versionNegotiation: {{ mode: "auto" }},
}});
const fetch = (url, options) => handler.fetch(new Request(url, options));
await client.connect(new StreamableHTTPClientTransport(new URL("http://localhost/"), {{ fetch }}));
$client;
const result = await client.callTool({{ name: "run" }});
if (result.isError) throw new Error(result.content[0].text);
await client.close();
"""
MODERN_FAILURES = {
    (SERVER, "pushed-requests"): [
        "await server.server.elicitInput(form)",
        "await server.server.createMessage(sample)",
        "await server.server.listRoots()",
    ],
    (SERVER, "context-requests"): [
        "await ctx.mcpReq.elicitInput(form)",
        "await ctx.mcpReq.requestSampling(sample)",
    ],
    (SERVER, "ping"): ["await server.server.ping()"],
    (SERVER, ""): ["throw new UrlElicitationRequiredError([])"],
    (CLIENT, "ping"): ["await client.ping()"],
    (CLIENT, "log-level"): ['await client.setLoggingLevel("info")'],
    (CLIENT, "subscriptions"): [
        'await client.subscribeResource({ uri: "a:b" })',
        'await client.unsubscribeResource({ uri: "a:b" })',
    ],
    (CLIENT, "roots-changed"): ["await client.sendRootsListChanged()"],
}


def session(**parts):
    return re.sub(r"\$(\w+)", lambda found: parts.get(found[1], ""), SESSION)


def statements(package, row):
    """Each fails in a module of its own."""
    made = "new sdk.Client" if package == CLIENT else "new sdk.McpServer"
    for name in row["names"]:
        if row["rule"] == "deep-import":
            yield f'import "{package}/{name}.js";'
        elif row["kind"] == "name":
            yield f'import {{ {name} }} from "{package}";'
        elif row["rule"] == "local-error-codes":
            yield f'import * as sdk from "{package}";\nsdk.ProtocolErrorCode.{name}.toFixed();'
        elif row["kind"] == "member":
            yield f'import * as sdk from "{package}";\n{made}({INFO}).{name}.length;'
    for schema in (each.rpartition(".")[2] for each in row.get("types", ())):
        kind = "Request" if "Request" in schema else "Notification"
        owner = f"{made}({INFO})" + ".server" * (package == SERVER)
        yield (
            f'import * as sdk from "{package}";\n'
            f'import {{ {schema} }} from "@modelcontextprotocol/core";\n'
            f"{owner}.set{kind}Handler({schema}, () => ({{}}));"
        )


PROGRAMS = {
    f"p{number}-{at}.mjs": (f"{package}-2/{rule}", code)
    for number, ((package, rule), row) in enumerate(ROWS.items())
    for at, code in enumerate(() if "feature" in row else statements(package, row))
}


def test_every_row_has_a_program():
    tried = {rule for rule, _ in PROGRAMS.values()}
    assert {key for key in ROWS if f"{key[0]}-2/{key[1]}" not in tried} <= MODERN_FAILURES.keys()


def test_each_program_is_reported_under_its_rule(project):
    as_package(project, {name: code for name, (_, code) in PROGRAMS.items()})
    found = {
        place.path: each.rule
        for each in project.findings("stale-sdk-use")
        for place in (each.place, *each.related)
        if each.severity is Severity.ERROR
    }
    assert found == {name: rule for name, (rule, _) in PROGRAMS.items()}


@pytest.mark.parametrize("release", RELEASES)
def test_each_program_fails_on_the_real_packages(project, release):
    files = {name: code for name, (_, code) in PROGRAMS.items()}
    link_packages(as_package(project, files).root, release)
    script = f"""for (const name of {list(files)}) {{
        console.log(await import(`./${{name}}`).then(() => "ran", (error) => error.message));
    }}"""
    outcomes = node(project.root, "--input-type=module", "--eval", script).stdout.splitlines()
    causes = r"is not defined by \"exports\"|not provide an export|of undefined|not a spec"
    assert [bool(re.search(causes, each)) or each for each in outcomes] == [True] * len(files)


CALLS = [(package, line) for (package, _), lines in MODERN_FAILURES.items() for line in lines]


@pytest.mark.parametrize(("package", "line"), CALLS)
def test_a_call_that_modern_connections_refuse_is_an_error(project, package, line):
    code = session(**{package.partition("/")[2]: line})
    as_package(project, {"main.mjs": code}, dependencies={SERVER: "^2", CLIENT: "^2"})
    [found] = (each for each in project.findings() if each.severity > Severity.NOTE)
    assert (found.check, found.severity) == ("removed-feature", Severity.ERROR)
    assert line in project.read("main.mjs").splitlines()[found.place.line - 1]


@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.parametrize(("package", "line"), [*CALLS, (CLIENT, "")])
def test_the_real_packages_refuse_just_those_calls(project, release, package, line):
    as_package(project, {"main.mjs": session(**{package.partition("/")[2]: line})})
    link_packages(project.root, release)
    run = node(project.root, "main.mjs")
    assert (run.returncode, "2026-07-28" in run.stderr) == ((1, True) if line else (0, False))


@pytest.mark.parametrize(
    ("release", "module", "codes"),
    [("1.32.3", f"{OLD}/types.js", "ErrorCode")]
    + [(each, SERVER, "ProtocolErrorCode") for each in RELEASES],
)
def test_the_constants_are_those_of_the_real_packages(project, release, module, codes):
    link_packages(project.root, release)
    script = f"""const all = Object.entries(require("{module}"));
        const wanted = all.filter(([name]) => /VERSION|ErrorCode$/.test(name));
        console.log(JSON.stringify(Object.fromEntries(wanted)));"""
    real = json.loads(node(project.root, "--eval", script).stdout)
    common = read_toml(ROOT / "rules/mcp/common.toml")["constants"]
    members = {f"{codes}.{name}": code for name, code in real[codes].items() if name[0] != "-"}
    assert members == {name: v for name, v in common.items() if name.startswith(f"{codes}.")}
    own = read_toml(ROOT / "rules/mcp/2026-07-28.toml")["sdks"][OLD]["constants"]
    assert own == {name: real[name] for name in own}
