"""What the rules say of the TypeScript SDK, on code that is only read."""

import pytest
from npm_support import CLIENT, OLD, SERVER, as_package

import auditor
from auditor import Severity

BOTH = {SERVER: "^2.0.0", CLIENT: "^2.0.0"}
MAKE = f'import {{ Client }} from "{CLIENT}";\nexport const client = new Client({{}}, $options);\n'
SERVE = f'import {{ serveStdio }} from "{SERVER}/stdio";\nserveStdio(make);\n'


def test_the_old_package_is_told_its_successors(project):
    files = {"a.ts": f'import "{OLD}/types.js";'}
    [found] = as_package(project, files, dependencies={OLD: "latest"}).findings("stale-dependency")
    assert found.severity is Severity.WARNING
    assert f"{SERVER} 2.0.0-beta.5 or {CLIENT} 2.0.0-beta.5" in found.advice


@pytest.mark.parametrize(
    ("manifest", "severity"),
    [
        ({"dependencies": {OLD: "^1.30.0", SERVER: "^2"}}, Severity.NOTE),
        ({"dependencies": {OLD: "^1.30.0"}, "devDependencies": BOTH}, Severity.WARNING),
    ],
)
def test_beside_a_successor_at_run_time_it_is_a_note(project, manifest, severity):
    [found] = as_package(project, {"a.ts": SERVE}, **manifest).findings("stale-dependency")
    assert found.severity is severity


@pytest.mark.parametrize(
    ("revision", "old", "new"),
    [("2025-06-18", "~1.12.0", "1.13.0"), ("2025-11-25", "1.24.0", "^1.24.0")],
)
def test_an_older_revision_has_its_own_first_release(project, revision, old, new):
    for wanted, count in ((old, 1), (new, 0)):
        as_package(project, {"a.ts": f'import "{OLD}/types.js";'}, dependencies={OLD: wanted})
        assert len(project.findings("stale-dependency", revision=revision)) == count


@pytest.mark.parametrize(
    ("files", "era"),
    [
        ({"a.ts": "export {};"}, "none"),
        ({"a.ts": f'import {{ McpServer }} from "{SERVER}";'}, "legacy"),
        ({"a.ts": SERVE}, "dual"),
        ({"a.js": f'const sdk = require("{SERVER}");\n(0, sdk.createMcpHandler)(make);'}, "dual"),
        ({"a.ts": f'import "{SERVER}";', "a.test.ts": SERVE}, "legacy"),
        ({"a.ts": f'import "{SERVER}";\n// serveStdio comes later'}, "legacy"),
        *(
            ({"a.ts": MAKE.replace("$options", options)}, era)
            for options, era in {
                "{}": "legacy",
                "{ versionNegotiation: {} }": "legacy",
                "{ versionNegotiation: undefined }": "legacy",
                "{ versionNegotiation: { mode: 'legacy' } }": "legacy",
                "{ versionNegotiation: { mode: 'auto' } }": "dual",
                "{ versionNegotiation: { mode } }": "dual",
                "{ versionNegotiation: { mode: old ? 'legacy' : 'auto' } }": "dual",
                "{ versionNegotiation }": "dual",
            }.items()
        ),
    ],
)
def test_the_new_packages_speak_the_revision_only_when_asked(project, files, era):
    assert auditor.audit(as_package(project, files, dependencies=BOTH).root).era == era


@pytest.mark.parametrize("package", [f"{OLD}/types.js", CLIENT])
def test_the_latest_version_is_right_for_the_handshake(project, package):
    code = f"""
        import {{ LATEST_PROTOCOL_VERSION }} from "{package}";
        export const hello = (send) => send({{ jsonrpc: "2.0", id: 1, method: "initialize",
          params: {{ protocolVersion: LATEST_PROTOCOL_VERSION, capabilities: {{}} }} }});
    """
    as_package(project, {"a.ts": code, "b.ts": SERVE}, dependencies=BOTH)
    assert project.found("wrong-lane") == []
    project.write({"a.ts": code.replace(": LATEST_PROTOCOL_VERSION", ': "2026-07-28"')})
    assert project.found("wrong-lane")


@pytest.mark.parametrize(
    ("codes", "package"), [("ErrorCode", f"{OLD}/types.js"), ("ProtocolErrorCode", CLIENT)]
)
def test_a_member_of_the_sdks_enum_has_its_value(project, codes, package):
    code = f"""
        import {{ {codes} }} from "{package}";
        export async function connect(rpc) {{
          try {{
            return await rpc.request("server/discover", {{}});
          }} catch (error) {{
            if (error.code !== {codes}.MethodNotFound) throw error;
            return await rpc.request("initialize", {{ protocolVersion: "2025-11-25" }});
          }}
        }}
    """
    [found] = as_package(project, {"a.ts": code}, dependencies=BOTH).findings("unsafe-fallback")
    assert found.severity > Severity.NOTE
    assert "-32601" in found.message


def test_the_released_code_may_come_from_the_sdk(project):
    code = f"""
        import {{ ProtocolError, ProtocolErrorCode as Code }} from "{SERVER}";
        export const isUnsupportedVersion = (e) =>
          e.code === -32004 || e.code === Code.UnsupportedProtocolVersion;
        export const missing = () => new ProtocolError(Code.ResourceNotFound, "Resource not found");
    """
    assert as_package(project, {"a.ts": code, "b.ts": SERVE}, dependencies=BOTH).found() == []


@pytest.mark.parametrize(
    ("code", "rules"),
    [
        ("new Http({ sessionIdGenerator: () => id() });", ["sessions"]),
        ('const given = { "sessionIdGenerator": id };\nnew Http(given);', ["sessions"]),
        ("new Http({ sessionIdGenerator: undefined, eventStore });", ["stream-resumption"]),
        ("own({ sessionIdGenerator: id });", []),
        ("new Client({}).ping();", ["ping"]),
        ("new Socket().ping();", []),
        ("new Client({}).subscribeResource({ uri });", ["resource-subscriptions"]),
        ("new McpServer({}).server.listRoots();", ["roots", "server-requests"]),
        ("new SSEClientTransport(url);", ["sse-transport"]),
    ],
)
def test_features_show_in_the_old_packages_symbols_and_options(project, code, rules):
    imports = f"""
        import {{ StreamableHTTPServerTransport as Http }} from "{OLD}/server/streamableHttp.js";
        import {{ McpServer }} from "{OLD}/server/mcp.js";
        import {{ Client }} from "{OLD}/client/index.js";
        import {{ SSEClientTransport }} from "{OLD}/client/sse.js";
    """
    as_package(project, {"a.ts": imports + code}, dependencies={OLD: "^1.30.0"})
    found = project.findings("removed-feature", "deprecated-feature", "stale-sdk-use")
    assert sorted(each.rule for each in found) == rules


AUTO = "{ versionNegotiation: { mode: 'auto' } }"


@pytest.mark.parametrize(
    ("options", "use", "others", "severities"),
    [
        (AUTO, "client.ping();", {}, [Severity.ERROR]),
        (AUTO, "if (client.getProtocolEra() !== 'modern') client.ping();", {}, []),
        ("{}", "client.ping();", {}, [Severity.WARNING]),
        ("{}", "client.ping();", {"server.ts": SERVE}, [Severity.NOTE]),
    ],
)
def test_a_removed_call_fails_only_on_a_package_that_is_asked(
    project, options, use, others, severities
):
    as_package(
        project, {"a.ts": MAKE.replace("$options", options) + use} | others, dependencies=BOTH
    )
    assert [each.severity for each in project.findings("removed-feature")] == severities


@pytest.mark.parametrize("manifest", [{}, {SERVER: "latest"}, {SERVER: "^2.0.0"}])
def test_an_old_name_fails_on_every_release_of_the_new_package(project, manifest):
    files = {"a.ts": f'import {{ McpError }} from "{SERVER}";'}
    [found] = as_package(project, files, dependencies=manifest).findings("stale-sdk-use")
    assert (found.severity, found.advice) == (Severity.ERROR, "Use `ProtocolError`.")


def test_a_pre_release_may_still_have_the_name(project):
    files = {"a.ts": f'import {{ StdioClientTransport }} from "{CLIENT}";'}
    for wanted, severity in (("2.0.0-alpha.2", Severity.NOTE), ("^2.0.0-alpha.2", Severity.ERROR)):
        [found] = as_package(project, files, dependencies={CLIENT: wanted}).findings(
            "stale-sdk-use"
        )
        assert found.severity is severity


def test_the_old_package_keeps_its_names_beside_the_new_one(project):
    code = f"""
        import {{ McpServer }} from "{OLD}/server/mcp.js";
        import {{ McpError, ErrorCode, PingRequestSchema }} from "{OLD}/types.js";
        const old = new McpServer({{}});
        old.tool("a", () => {{ throw new McpError(ErrorCode.RequestTimeout, "late"); }});
        old.server.setRequestHandler(PingRequestSchema, () => ({{}}));
    """
    as_package(project, {"a.ts": SERVE + code}, dependencies=BOTH | {OLD: "^1"})
    assert project.findings("stale-sdk-use") == []
