"""Every view of a run, and text that stays text in each."""

import csv
import io
import os
import pty
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from project import cases
from wcwidth import wcswidth

from pytest_llmeval.report import progress

HOSTILE = "=2+2 </script><b>3<4</b> | `x` [link](https://a.example) @someone \x1b[31m\x00 \ud83d ![i](x)"
VIEWS = ("report.html", "report.md", "cases.csv")


@pytest.fixture
def hostile(project, server):
    server.script = lambda call: {"reason": HOSTILE, "verdict": "incorrect"} if call.judged else HOSTILE
    labels = ["lab/m:8b", "lab_m_8b", "LAB/M:8B", "<i>|@x"]
    project.settings(**{label: project.model("good") for label in labels})
    project.trag(models=labels, cases=cases(1, question="ค่าส่ง <img src=x>?"), gate={"answerable_accuracy": {"min": 1}})


def test_text_stays_text(project, hostile):
    run = project.run("--junitxml=junit.xml", "-v")
    assert len(run.suite["models"]) == 4
    assert not {"\x1b", "\x00"} & set(run.out)
    assert "3<4" in ElementTree.parse(project.path / "junit.xml").find(".//skipped").get("message")
    page = project.read("llmeval-report/report.html")
    assert not [markup for markup in ("<b>3", "<img", "<i>|") if markup in page]
    rendered = MarkdownIt("commonmark").enable("table").render(project.read("llmeval-report/report.md"))
    assert not [markup for markup in ("<b>", "<a ", "<img", "<i>") if markup in rendered]
    assert "<td><code>&lt;i&gt;|@x</code></td>" in rendered
    [row, *_] = csv.DictReader(io.StringIO(project.read("llmeval-report/cases.csv")))
    assert row["answer"][:5] == "'=2+2"
    assert row["question"] == "ค่าส่ง <img src=x>?"


def test_a_console_that_is_not_utf8(project, hostile):
    run = project.spawn(PYTHONIOENCODING="cp1252", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0", LC_ALL="C")
    assert run.code == 1
    assert run.results[0]["question"][:6] == "ค่าส่ง"
    assert "Report: " in run.out


def test_report_renders_the_same_views_again_with_no_call(project, server):
    project.arena()
    project.trag(2)
    project.run()
    first = [project.read(f"llmeval-report/{name}") for name in VIEWS]
    calls = len(server.calls)
    for name in VIEWS:
        (project.path / "llmeval-report" / name).unlink()
    assert "llmeval passed" in project.cli("report").out
    assert [project.read(f"llmeval-report/{name}") for name in VIEWS] == first
    assert len(server.calls) == calls
    project.write("llmeval-report/results.jsonl", "")
    assert "Restore both" in project.cli("report").out


def test_the_summary_fits_aligns_thai_and_ends_with_the_path(project):
    labels = ["ผู้ช่วยรุ่นที่หนึ่ง", "a-model-with-a-really-rather-long-label-2026-01-01"]
    project.settings(**{label: project.model("wrong") for label in labels})
    project.suite(
        kind="trag",
        models=labels,
        cases=cases(2, 1, question="น้ำ" * 90, reference="x " * 200),
        gate={"answerable_accuracy": {"min": 0.0}},
    )
    lines = project.run().out.partition("= llmeval =")[2].strip().splitlines()
    assert max(map(wcswidth, lines)) <= 100
    assert lines[-2] == "Report: llmeval-report/report.html"
    beginnings = tuple(label[:9] for label in labels)
    rows = [line for line in lines if line.startswith(beginnings)][:4]
    assert len({wcswidth(row.partition("[")[0]) for row in rows}) == 1


def test_quiet_says_less(project):
    project.settings(prod=project.model("wrong"))
    project.trag(2, gate="report")
    assert "It is purple." in project.run().out
    quiet = project.run("-q").out
    assert "It is purple." not in quiet
    assert "answerable_accuracy" in quiet
    quietest = project.run("-qq").out
    assert "answerable_accuracy" not in quietest
    assert "llmeval passed" in quietest


@pytest.mark.parametrize("environment", [{}, {"NO_COLOR": "1"}])
@pytest.mark.slow
def test_a_terminal_gets_live_progress_and_colour_unless_declined(project, server, environment):
    server.delay = 0.8
    project.trag(1)
    ours, theirs = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "PY_COLORS": "", "NO_COLOR": "", **environment}
    with subprocess.Popen(
        [sys.executable, "-m", "pytest", "--llmeval"], stdout=theirs, cwd=project.path, env=environment
    ):
        shown = b""
        while b"Report:" not in shown:
            shown += os.read(ours, 65536)
    os.close(ours)
    os.close(theirs)
    assert b"\x1b[2Kllmeval: 0/1 done" in shown
    assert (b"\x1b[32m" in shown) == (not environment["NO_COLOR"])


def test_a_log_gets_occasional_lines(project, server):
    server.delay = 0.3
    project.trag(1)
    project.write("conftest.py", f"import {progress.__name__} as progress\nprogress.FIRST_LINE_SECONDS = 0.1\n")
    run = project.spawn()
    assert "\nllmeval: 0/1 done, 0 calls, 0:00 so far" in run.out
    assert "\x1b" not in run.out
    assert "llmeval: " not in project.spawn("-q", "--llmeval-refresh=all").out


def test_markdown_fits_github_and_joins_the_step_summary(project, server, monkeypatch):
    server.script = lambda call: {"reason": "ยาว" * 200, "verdict": "incorrect"} if call.judged else "ตอบ" * 200
    for number in range(8):
        project.trag(
            name=f"s{number}", cases=[{"question": f"{'ถาม' * 99}{n}", "reference": "ถูก" * 99} for n in range(5)]
        )
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(project.write("summary.md", "Earlier step\n")))
    project.run()
    markdown = project.read("llmeval-report/report.md")
    assert 30_000 < len(markdown.encode()) < 65_536
    assert markdown.startswith("## ❌ llmeval failed")
    assert project.read("summary.md") == f"Earlier step\n\n{markdown}\n"


@pytest.mark.parametrize(
    ("done", "left"),
    [
        ([0, 10, 20, 30, 40], 6),
        ([0, 0, 0, 1, 1], None),  # a slow start
        ([0, 60, 62, 64, 66], None),  # a burst from the cache
        ([0, 20, 40, 40, 40], None),  # a stall
    ],
)
def test_a_time_left_needs_a_steady_pace(done, left):
    forecast = progress.Forecast()
    for second, count in enumerate(done):
        forecast.observe(second, count)
    assert forecast.seconds_left(100) == left
