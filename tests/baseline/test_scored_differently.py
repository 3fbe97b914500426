"""Where the checks have changed, nothing passes a comparison that was not made for one that found no change."""

import pytest
from project import UPDATE, cases


@pytest.fixture
def run(project, release):
    def run(*flags, name="says", last="It is v", **keywords):
        listed = cases(20, expected="It is v")
        listed[-1]["expected"] = last
        checks = [{"name": name, "contains": "{{expected}}"}]
        project.suite(kind="checks", cases=listed, checks=checks, gate={"pass_rate": {"regression": True}})
        return release(*flags, **keywords)

    run(UPDATE, out="before")
    return run


def test_compare_counts_no_moves_where_nothing_compares(project, run):
    assert run(name="renamed", wrong=range(16), out="after").code == 1
    compared = project.cli("compare", "before", "after")
    assert compared.code == 10
    assert "support (checks) inconclusive" in compared.flat
    assert "20 scored differently" in compared.flat
    assert "0 cases worse" not in compared.flat


@pytest.mark.parametrize(("wrong", "code"), [(range(16), 1), ((), 10)])
def test_compare_tests_the_cases_that_do_compare(project, run, wrong, code):
    run(last="It is", wrong=wrong, out="after")
    compared = project.cli("compare", "before", "after")
    assert compared.code == code
    assert "or checks for 1 case," in compared.flat
    assert f"{len(wrong)} cases worse" in compared.flat


def test_an_update_says_what_it_could_not_compare(run):
    assert "other checks scored 20 of the results" in run(UPDATE, name="renamed", wrong=range(16)).flat
    assert "other checks scored" not in run(UPDATE, name="renamed").flat
