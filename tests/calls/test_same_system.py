"""A stored reply is served only to the system that gave it."""

import sqlite3
from contextlib import closing

import pytest
from calling import ask, hosted
from project import cases
from server import completion

from pytest_llmeval.providers.service import ServiceOptions

APP = {"provider": "python", "function": "myapp:answer"}


@pytest.mark.parametrize(
    "app",
    [
        "from parts.retriever import find\ndef answer(context): return find(context)",
        "def answer(context):\n    import parts.retriever\n    return parts.retriever.find(context)",
        "import importlib\ndef answer(context): return importlib.import_module('parts.' + 'retriever').find(context)",
    ],
)
def test_modules_that_the_application_loads_are_dependencies(project, app, monkeypatch):
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    project.write("myapp.py", app)
    project.write("parts/__init__.py", "")
    project.write("parts/retriever.py", "def find(context): return context")
    project.settings(prod={**APP, "depends_on": "myapp.py"})
    project.trag(1)
    project.write("test_other.py", "def test_a(): pass")
    assert project.run().code == 0
    project.write("test_other.py", "def test_b(): pass")
    assert project.run().report["answers"]["stored"] == 1
    project.write("parts/retriever.py", "def find(context): return 'Nothing.'")
    assert project.run().code == 1


def test_two_folders_are_two_systems(project):
    for folder, said in (("a", "It is v0x."), ("b", "No.")):
        project.write(f"{folder}/myapp.py", f"def answer(): return {said!r}")
        project.write(
            f"{folder}/llmeval.yaml", {"models": {"prod": {**APP, "version": "1"}}, "judge": project.model("judge")}
        )
        project.trag(1, name=f"{folder}/support")
    for folder, code, fresh in (("a", 0, 1), ("b", 1, 1), ("a", 0, 0), ("b", 1, 0)):
        run = project.run(folder)
        assert run.code == code
        assert run.report["answers"]["fresh"] == fresh


def checked(project, name="support", **keys):
    usual = {"kind": "checks", "models": ["prod"], "cases": [{"question": "Why?"}], "checks": [{"contains": "right"}]}
    project.write(f"{name}.llmeval.yaml", usual | keys)


READERS = {
    "on import": "SAID = open('prompts/' + 'main.txt').read()\ndef answer(): return SAID",
    "in the call": "def answer(): return open('prompts/' + 'main.txt').read()",
    "by a library's thread": (
        "import asyncio, pathlib\n"
        "async def answer(): return await asyncio.to_thread(pathlib.Path('prompts/main.txt').read_text)"
    ),
    "by another program": "import subprocess\ndef answer(): return subprocess.getoutput('cat prompts/main.txt')",
}


@pytest.mark.parametrize(
    ("reader", "options"), [*((name, {"depends_on": "myapp.py"}) for name in READERS), ("on import", {"version": "1"})]
)
def test_files_that_the_application_reads_are_dependencies(project, reader, options):
    project.write("myapp.py", READERS[reader])
    project.write("prompts/main.txt", "right")
    project.settings(prod=APP | options)
    checked(project)
    project.run()
    assert project.run().report["answers"]["stored"] == 1
    project.write("prompts/main.txt", "wrong")
    assert project.run().outcomes == ["bad"]


def test_a_worker_reports_what_it_read(project):
    project.write("myapp.py", READERS["in the call"])
    project.write("prompts/main.txt", "right")
    project.settings(prod={**APP, "version": "1", "run_in": "worker"})
    checked(project)
    project.spawn("-n1")
    project.write("prompts/main.txt", "wrong")
    assert project.run().outcomes == ["bad"]


def test_a_module_that_was_imported_earlier_depends_on_the_files_that_it_names(project):
    project.write("myapp.py", "SAID = open('prompt.txt').read()\ndef answer(): return SAID")
    project.write("conftest.py", "import myapp")
    project.write("prompt.txt", "right")
    project.settings(prod={**APP, "version": "1"})
    checked(project)
    project.spawn()
    project.write("prompt.txt", "wrong")
    assert project.run().outcomes == ["bad"]


@pytest.mark.parametrize("added", ["docs/b.md", "docs/th/b.md", "override.md"])
def test_a_new_document_is_a_change_and_a_log_is_none(project, added):
    project.write(
        "myapp.py",
        "from pathlib import Path\n"
        "def answer():\n"
        "    log = Path('asked.txt')\n"
        "    log.write_text(log.read_text() + '.')\n"
        "    if Path('override.md').exists(): return 'wrong'\n"
        "    return sorted(file.read_text() for file in Path('docs').rglob('*.md'))[-1]",
    )
    project.write("asked.txt", "")
    project.write("docs/a.md", "right")
    project.settings(prod={**APP, "version": "1"})
    checked(project)
    project.run()
    assert project.run().report["answers"]["stored"] == 1
    project.write(added, "wrong")
    assert project.run().outcomes == ["bad"]


def test_a_reply_that_nobody_watched_depends_on_the_files_that_the_source_names(project):
    project.write("myapp.py", "def answer(): return open('said.txt').read()")
    project.write("said.txt", "right")
    project.settings(prod={**APP, "version": "1"})
    checked(project)
    project.spawn()
    with closing(sqlite3.connect(project.path / ".llmeval/calls.sqlite")) as cache, cache:
        cache.execute("UPDATE calls SET origin = NULL")
    assert project.spawn().report["answers"]["stored"] == 1
    project.write("said.txt", "wrong")
    assert project.spawn().outcomes == ["bad"]


@pytest.mark.parametrize(("takes", "fresh"), [("question", 0), ("question, case", 1)])
def test_an_edit_costs_a_call_only_if_the_application_receives_it(project, takes, fresh):
    project.write("myapp.py", f"def answer({takes}): return 'right'")
    project.settings(prod={**APP, "version": "1"})
    checked(project)
    project.evaluate()
    checked(project, cases=[{"question": "Why?", "tags": ["new"], "context": "Because."}])
    assert project.evaluate().report["answers"]["fresh"] == fresh


def test_a_recording_serves_its_application_anywhere_and_no_namesake(project):
    for folder, said in (("a", "right"), ("b", "wrong")):
        project.write(f"{folder}/myapp.py", "def answer(case): return open(__file__[:-2] + 'txt').read()")
        project.write(f"{folder}/myapp.txt", said)
        project.write(f"{folder}/llmeval.yaml", {"models": {"prod": APP}})
        checked(project, f"{folder}/support")
    project.run("a", "--llmeval-record=a/calls.jsonl")
    project.write("ci/calls.jsonl", project.read("a/calls.jsonl"))
    assert project.run("b", "--llmeval-replay=ci/calls.jsonl").outcomes == ["unscored"]
    (project.path / "a").rename(project.path / "c")
    assert project.run("c", "--llmeval-replay=ci/calls.jsonl").outcomes == ["good"]
    (project.path / "c/myapp.py").unlink()
    assert project.run("c", "--llmeval-replay=ci/calls.jsonl").outcomes == ["good"]


@pytest.mark.parametrize(
    ("header", "calls"), [("x-portkey-provider", 2), ("x-portkey-virtual-key", 2), ("x-portkey-api-key", 1)]
)
def test_only_credentials_stay_out_of_the_key(server, tmp_path, header, calls):
    models = [hosted(server, name, headers={header: f"{name}-0123456789"}) for name in "ab"]
    ask(tmp_path, *models)
    assert len(server.answers) == calls


def test_a_log_knows_who_played(project, server):
    project.arena((1, 2), log="log.jsonl")
    project.run()
    project.arena((3, 2), log="log.jsonl")
    run = project.run()
    assert run.value("win_rate", "m0") == 1
    assert "earlier model under the same label" in run.flat
    server.calls.clear()
    assert project.run("--llmeval-refresh=all").suite["details"]["battles"] == 3
    assert len(server.answers) == 6
    assert project.cli_json("rate", "log.jsonl")["battles"] == 3


def test_a_secret_changes_nothing_that_is_judged(project, server, monkeypatch):
    monkeypatch.setenv("CACHE_KEY", "internationally")
    project.trag(cases=cases(1, context="It is internationally.", reference="internationally"))
    codes = [project.run(flag).code for flag in ("--llmeval-record=calls.jsonl", "-q", "--llmeval-replay=calls.jsonl")]
    assert codes == [0] * 3
    assert len(server.calls) == 2
    assert server.judgements[0].judged["answer"] == "It is internationally."
    written = [*project.path.glob(".llmeval/*"), *project.path.glob("llmeval-report/*"), project.path / "calls.jsonl"]
    assert [path.name for path in written if b"internationally" in path.read_bytes()] == []


def test_a_reply_with_no_content_is_unscored_and_not_stored(project, server):
    server.script = lambda call: completion(None)
    project.trag(1)
    assert project.run().code == 10
    server.script = lambda call: None
    assert project.run().code == 0


@pytest.mark.parametrize(("written", "days"), [("12h", 0.5), ("1.5 days", 1.5), ("1440 mins", 1), ("2w", 14)])
def test_a_duration(written, days):
    assert ServiceOptions(max_age=written).max_age == pytest.approx(days)


@pytest.mark.parametrize("written", ["500ms", "1sin", "2 months"])
def test_or_none(written):
    with pytest.raises(ValueError, match="max_age"):
        ServiceOptions(max_age=written)


@pytest.mark.parametrize(("max_age", "fresh"), [(3, 0), ("36h", 1)])
def test_max_age(project, max_age, fresh):
    project.trag(1)
    project.run()
    with closing(sqlite3.connect(".llmeval/calls.sqlite")) as database, database:
        database.execute("UPDATE calls SET made = made - 2.5 * 86400")
    project.settings(prod=project.model("good", max_age=max_age))
    run = project.run()
    assert run.report["answers"]["fresh"] == fresh
    assert ("The oldest is 2 days old" in run.flat) == (not fresh)


@pytest.mark.parametrize(
    ("option", "field", "calls"),
    [
        ("extra_body", "prompt_key", 2),
        ("extra_body", "api_key", 1),
        ("headers", "X-Index-Key", 2),
        ("headers", "Cookie", 2),
        ("headers", "X-Auth-Token", 1),
    ],
)
def test_a_field_that_is_only_named_like_a_credential_tells_systems_apart(server, tmp_path, option, field, calls):
    for value in ("variant=support-large", "variant=support-small"):
        ask(tmp_path, hosted(server, **{option: {field: value}}))
    assert len(server.answers) == calls
