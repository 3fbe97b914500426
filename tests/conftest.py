import gc
import importlib
import itertools
import os
import pkgutil
import shutil
from pathlib import Path

import pytest
from browser import browse, chromium  # noqa: F401
from hypothesis import settings
from isolation import forget_watched_files, forgetting_the_projects_imports
from project import Project
from server import Server, error

import pytest_llmeval
from pytest_llmeval.judge import editions

settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")
gc.set_threshold(50_000)  # the tests' libraries make a large heap, which is slow to search and holds little garbage

_HUB_HOME = os.environ.get("HF_HOME") or str(Path.home() / ".cache" / "huggingface")
_OUTSIDE_VARIABLES = (
    "OPENAI_",
    "ANTHROPIC_",
    "AWS_",
    "AZURE_",
    "SERPER_",
    "TAVILY_",
    "GITHUB_",
    "PYTEST_XDIST",
    "LLMEVAL_",
    "TOX_ENV_DIR",
)
_UNWANTED_PLUGINS = (
    "hypothesispytest",
    "anyio",
    "asyncio",
    "langsmith_plugin",
    "huggingface_hub",
    "unraisableexception",  # it collects this whole process's garbage after each run
)


def pytest_itemcollected(item):
    if "chromium" in item.fixturenames:
        item.add_marker("slow")


@pytest.fixture(scope="session")
def _preloaded():
    """So that whichever test comes first does not import these while its replies are being timed."""
    for module in pkgutil.walk_packages(pytest_llmeval.__path__, "pytest_llmeval."):
        if not module.name.endswith(("__main__", "causal", "pretrained", "classifier", "span_finder")):
            importlib.import_module(module.name)
    importlib.import_module("aiohttp")


@pytest.fixture
def server():
    with Server() as server:
        yield server
        server.shutdown()


@pytest.fixture
def project(server, capsys, monkeypatch, request, tmp_path_factory, _preloaded):
    folder = tmp_path_factory.mktemp(request.function.__name__)
    monkeypatch.chdir(folder)
    for name in os.environ:
        if name.startswith(_OUTSIDE_VARIABLES):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("USERPROFILE", str(folder))
    monkeypatch.setenv("HF_HOME", _HUB_HOME)
    monkeypatch.setenv("COLUMNS", "100")
    monkeypatch.setenv("PY_COLORS", "0")
    monkeypatch.setenv("PYTEST_DEBUG_TEMPROOT", str(tmp_path_factory.getbasetemp()))
    monkeypatch.setenv("PYTEST_ADDOPTS", " ".join(f"-p no:{name}" for name in _UNWANTED_PLUGINS))
    timeout = 900 if request.node.get_closest_marker("real_models") else 120  # they are slow on a busy core
    with forgetting_the_projects_imports():
        yield Project(folder, server, capsys, timeout)
    forget_watched_files()


@pytest.fixture
def release(project, server):
    """Runs a new version of the model, which gets these cases wrong and fails on those."""
    versions = itertools.count()

    def run(*flags, wrong=(), broken=(), out="llmeval-report", in_pytest=False):
        def script(call):
            if call.judged:
                return None
            if call.item in broken:
                return error(400, "no")
            if call.item in wrong:
                return "It is purple."
            return None

        server.script = script
        project.settings(prod=project.model("good", version=str(next(versions))))
        if in_pytest:
            return project.run(*flags, out=out)
        return project.evaluate(*flags, out=out)

    return run


@pytest.fixture
def short_waits(monkeypatch):
    monkeypatch.setattr("pytest_llmeval.calls.sender.FIRST_BACKOFF_SECONDS", 0.005)
    monkeypatch.setattr("pytest_llmeval.calls.health.UNREACHABLE_SECONDS", 0.05)


@pytest.fixture
def second_edition(tmp_path, monkeypatch):
    """Makes an edition 2 of just these files."""
    folder = tmp_path / "editions"
    shutil.copytree(editions.FOLDER / "1", folder / "1")
    monkeypatch.setattr(editions, "FOLDER", folder)

    def make(files):
        for name, text in files.items():
            path = folder / "2" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"{text}\n")

    return make
