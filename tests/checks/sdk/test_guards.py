from support import assert_findings_are_the_marked_ones, marked_cases


@marked_cases("checks/sdk/guards.toml")
def test_only_a_use_that_runs_on_the_release_is_reported(project, files):
    assert_findings_are_the_marked_ones(project, files)
