from support import assert_findings_are_the_marked_ones, marked_cases


@marked_cases("checks/idioms/flow.toml")
def test_values_and_calls_are_followed(project, files):
    assert_findings_are_the_marked_ones(project, files)


@marked_cases("checks/idioms/codes.toml")
def test_a_code_is_judged_by_its_meaning_and_its_lane(project, files):
    assert_findings_are_the_marked_ones(project, files)
