"""The manual's examples work, and it names what exists."""

import re
import shlex
import shutil

import pytest
from project import ROOT, register
from server import as_in_the_manual

import pytest_llmeval
from pytest_llmeval.plugin.flags import SETTINGS
from pytest_llmeval.tools.main import COMMANDS

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```\w+ (?:file=(\S+)|run)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def blocks(page):
    return BLOCK.findall(page.read_text(encoding="utf-8"))


@pytest.mark.parametrize("page", [page for page in PAGES if " run\n" in page.read_text()], ids=lambda page: page.stem)
def test_examples_reach_a_verdict(project, server, monkeypatch, page):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    server.script = as_in_the_manual
    project.settings(rival=project.model("q1"))
    project.write(
        "support.csv", "question,reference,tags\nHow long is a refund?,five days,fees\nAnd a swap?,five days,\n"
    )
    if not any(name.endswith(".llmeval.yaml") for name, _ in blocks(page)):
        project.trag(cases="support.csv")
    for name, text in blocks(page):
        if name:
            project.write(name, text)
            continue
        for line in text.splitlines():
            program, *arguments = shlex.split(line, comments=True)
            run = project.run(*arguments) if program == "pytest" else project.cli(*arguments)
            assert run.code == 0, run.out


def test_a_metric_a_check_and_a_provider_each_take_one_file(project, tmp_path):
    page = ROOT / "docs/architecture.md"
    shutil.copytree(ROOT / "pytest_llmeval", tmp_path / "pytest_llmeval")
    for name, text in blocks(page):
        (tmp_path / name).write_text(text)
    table = tmp_path / "pytest_llmeval/metrics/table.py"
    entries = re.search(r"^SCORES_OF_ANY_ANSWER.*\n(    of_answers.*\n)+\)", page.read_text(), re.MULTILINE)[0]
    table.write_text(re.sub(r"(?m)^SCORES_OF_ANY_ANSWER.*", entries, table.read_text()))
    project.settings(prod={"provider": "shouting", "marks": 2})
    project.trag(cases=[{"question": "Why", "reference": "WHY!!"}], prompts=["plain"])
    project.write("test_a.py", "def test_a(llmeval): llmeval.assert_short('one\\ntwo', 1)")
    run = project.spawn(PYTHONPATH=str(tmp_path))
    shouted, tested = run.results
    assert run.value("answer_length") == len("WHY!!")
    assert shouted["scores"]["cites_a_page"] == 0
    assert shouted["outcome"] == "good"
    assert tested["outcome"] == "bad"
    assert "2 lines" in tested["reason"]


def test_the_architecture_page_names_every_folder():
    page = (ROOT / "docs/architecture.md").read_text()
    rooms = [path.name for path in (ROOT / "pytest_llmeval").iterdir() if (path / "__init__.py").exists()]
    assert sorted(re.findall(r"^\| `(\w+)/`", page, re.MULTILINE)) == sorted(rooms)


def test_the_architecture_page_names_files_that_exist():
    page = (ROOT / "docs/architecture.md").read_text()
    named = re.findall(r"`(\w+/[\w/]+\.py)`", page)
    assert len(named) > 15
    assert [name for name in named if not (ROOT / "pytest_llmeval" / name).exists()] == []


def test_the_extensions_work(project):
    page = ROOT / "docs/extending.md"
    project.write(*blocks(page)[0])
    project.settings(prod={"provider": "shouting", "marks": 2})
    register(project.path, "mine", re.search(r"```toml\n(.*?)```", page.read_text(), re.DOTALL)[1])
    project.suite("brief", kind="brevity", cases=[{"question": "Why"}])
    project.safe("", search="wiki", gate="report")
    brief, facts = project.spawn().results
    assert brief["answer"] == "WHY!!"
    assert brief["scores"] == {"brief_rate": 1}
    assert facts["evidence"]["facts"][0]["sources"][0]["url"] == "https://wiki.example/home"


def test_the_python_page(project, monkeypatch, server):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    project.trag()
    names = {}
    exec(blocks(ROOT / "docs/python.md")[0][1], names)
    assert names["run"].status == "passed"
    assert len(names["table"]) == 2


def test_the_walk_through_replays_as_printed(project):
    shutil.copytree(ROOT / "suites/quickstart", project.path, dirs_exist_ok=True)
    smaller = re.search(r"SMALLER = (.*)", (ROOT / "Makefile").read_text())[1]
    replay = f"--llmeval-replay={ROOT / 'fixtures/quickstart.jsonl'}"
    run = project.run("rag.llmeval.yaml", f"--llmeval-model=candidate={smaller}", replay)
    assert run.code == 1
    for name in ("README.md", "docs/gates.md"):
        page = (ROOT / name).read_text(encoding="utf-8")
        assert re.search(r"^FAILED candidate.*?(?=\n```)", page, re.MULTILINE | re.DOTALL)[0] in run.out


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_links_flags_commands_and_names():
    manual = "\n".join(page.read_text(encoding="utf-8") for page in PAGES)
    for page in PAGES:
        for link in re.findall(r"\]\(([^)]+)\)", page.read_text()):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            assert not anchor or anchor in anchors(target), (page.name, path, anchor)
    flags = {name for name, _, _ in SETTINGS} | {"accept", "update-baseline", "dry-run", "early-stop", "early-pass"}
    assert set(re.findall(r"--llmeval-([a-z-]+)", manual)) == flags
    assert [command for command in COMMANDS if f"llmeval {command}" not in manual] == []
    assert all(getattr(pytest_llmeval, name) for name in pytest_llmeval.__all__)
