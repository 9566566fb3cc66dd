from support import assert_findings_are_the_marked_ones, marked_cases


@marked_cases("checks/idioms/flow.toml")
def test_values_and_calls_are_followed(project, files):
    assert_findings_are_the_marked_ones(project, files)


@marked_cases("checks/idioms/state.toml")
def test_what_is_kept_for_later_is_followed(project, files):
    assert_findings_are_the_marked_ones(project, files)


@marked_cases("checks/idioms/codes.toml")
def test_a_code_is_judged_by_its_meaning_and_its_lane(project, files):
    assert_findings_are_the_marked_ones(project, files)


@marked_cases("checks/idioms/messages.toml")
def test_a_message_is_judged_however_it_is_written(project, files):
    assert_findings_are_the_marked_ones(project, files)


@marked_cases("checks/idioms/negotiation.toml")
def test_a_negotiation_is_judged_however_it_is_written(project, files):
    assert_findings_are_the_marked_ones(project, files)


def test_a_key_that_a_loop_puts_together_is_left_to_be_fixed_by_hand(project):
    source = """
        def envelope(meta):
            names = ("protocolVersion", "client_capabilities")
            return [meta.get(f"io.modelcontextprotocol/{name}") for name in names]

        def client(meta):
            return meta.get("io.modelcontextprotocol/client_info")
    """
    findings = project.write({"app.py": source}).findings("unknown-meta-key")
    assert [(each.place.line, each.fixable) for each in findings] == [(3, False), (6, True)]


def test_a_result_that_cannot_be_followed_is_undecided(project):
    source = """
        def answer(request, backend):
            if request["method"] == "server/discover":
                return {
                    "resultType": "complete", "supportedVersions": ["2026-07-28"],
                    "capabilities": {}, "ttlMs": 0, "cacheScope": "public",
                }
            if request["method"] == "tools/list":
                return backend.catalogue()
    """
    project.write({"pyproject.toml": "", "mcp_server.py": source})
    [note] = project.findings("missing-result-field")
    assert note.place.line == 7
    assert "`tools/list` has all its fields could not be decided" in note.message
