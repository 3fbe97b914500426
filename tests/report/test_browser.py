"""The page, in headless Chromium."""

import shutil

import pytest
from playwright.sync_api import expect
from project import ROOT, cases


@pytest.fixture
def real_run(project):
    shutil.copytree(ROOT / "suites/quickstart", project.path / "quickstart")
    return project.evaluate(f"--llmeval-replay={ROOT / 'fixtures/quickstart.jsonl'}")


def test_a_real_run_can_be_filtered_and_opened(real_run, browse):
    page = browse(real_run.folder / "report.html")
    expect(page.locator("h1")).to_contain_text("Passed")
    expect(page.locator("header")).to_contain_text("replay")
    rows = page.locator(".case")
    while page.is_visible("#more"):
        page.click("#more")
    expect(rows).to_have_count(len(real_run.results))
    page.select_option("#outcome", "bad")
    page.select_option("#model", "candidate")
    page.select_option("#tag", "domain: gym")
    missed = [result for result in real_run.results if result["outcome"] == "bad" and result["model"] == "candidate"]
    wanted = [result for result in missed if result["groups"].get("domain") == ["gym"]]
    expect(rows).to_have_count(len(wanted))
    for name in ("outcome", "model", "tag"):
        page.select_option(f"#{name}", "")
    page.fill("#search", '"what is the MOON"')
    expect(rows).to_have_count(2)
    rows.first.locator("summary").first.press("Enter")
    page.locator("button.fact").first.press("Enter")
    expect(page.locator(".fact-detail")).to_contain_text("corpus/moon.md")
    expect(page.locator(".fact-detail")).to_contain_text("Queries")
    page.click("#clear")
    page.select_option("#suite", "arena")
    rows.first.click()
    expect(rows.first).to_contain_text("Scored one at a time")


def test_it_fits_a_phone_and_follows_the_theme(real_run, browse):
    pages = [
        browse(real_run.folder / "report.html", color_scheme=theme, viewport={"width": 360, "height": 700})
        for theme in ("light", "dark")
    ]
    assert [page.evaluate("document.documentElement.scrollWidth") for page in pages] == [360, 360]
    assert len({page.evaluate("getComputedStyle(document.body).backgroundColor") for page in pages}) == 2


def test_markup_in_an_answer_or_a_source_is_shown_not_run(project, server, browse):
    answer = "</script><b>3<4</b> <!-- น้ำ <img src=https://a.example/x>."
    project.safe(answer, gate="report")
    project.write("corpus/a.jsonl", '{"text": "script img src", "url": "javascript:alert(1)"}')
    project.trag(cases=cases(1), gate="report")
    page = browse(project.evaluate().folder / "report.html")
    page.fill("#search", "\u0e19\u0e4d\u0e49\u0e32")
    expect(page.locator(".case")).to_have_count(2)
    for row in page.locator(".case > summary").all():
        row.click()
    page.locator("button.fact").last.click()
    expect(page.locator("#list")).to_contain_text(answer)
    expect(page.locator("#list")).to_contain_text("javascript:alert(1)")
    expect(page.locator("#list a, #list img")).to_have_count(0)
