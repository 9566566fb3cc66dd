from support import assert_findings_are_the_marked_ones, marked_cases


@marked_cases("checks/look_alikes.toml")
def test_a_fault_is_told_from_the_correct_code_beside_it(project, files):
    assert_findings_are_the_marked_ones(project, files)
