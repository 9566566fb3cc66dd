from support import assert_findings_are_the_marked_ones, marked_cases


@marked_cases("checks/protocols/dialects.toml")
def test_findings_are_exactly_the_marked_ones(project, files):
    assert_findings_are_the_marked_ones(project, files)
