"""The ways in which a project tells pytest to pass a file over."""

from pathlib import Path

import pytest

from pytest_llmeval.baseline.left_out import is_deselected, is_left_out


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("pytest.ini", "[pytest]\naddopts = -q --ignore=evals/slow", True),
        ("pytest.ini", "[pytest]\naddopts = -q\n  --ignore ./evals/", True),
        ("pytest.ini", "[pytest]\naddopts = --ignore=evals/slower -p no:cacheprovider", False),
        ("tox.ini", "[pytest]\nnorecursedirs = build sl*", True),
        ("setup.cfg", "[tool:pytest]\naddopts = --deselect evals/slow/rag.llmeval.yaml", True),
        ("setup.cfg", "[flake8]\naddopts = --ignore=evals", False),
        ("pyproject.toml", "[tool.pytest.ini_options]\naddopts = \"--ignore-glob='*rag*'\"", True),
        ("pyproject.toml", "[tool.pytest]\naddopts = ['--ignore', 'evals']", True),
        ("pyproject.toml", "[tool.pytest", False),
        ("evals/conftest.py", "collect_ignore = ['slow/rag.llmeval.yaml']", True),
        ("conftest.py", "collect_ignore_glob = []\nif CI:\n    collect_ignore_glob.append('*.yaml')", True),
        ("conftest.py", "FOLDERS = ['evals']", False),
    ],
)
def test_settings(tmp_path, name, text, expected):
    (tmp_path / "evals").mkdir()
    (tmp_path / name).write_text(text)
    assert is_left_out(tmp_path, Path("evals/slow/rag.llmeval.yaml")) == expected


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ('-m "not slow"', True),
        ('-m "llmeval and not (gpu or nightly)"', False),
        ("-m smoke", True),
        ('-k "not Tickets"', True),
        ("-k sorts", False),
        ("--deselect=tests/test_tickets.py::test_sorts", True),
        ("--deselect=tests/test_tickets.py::test_other", False),
        ('-m ""', False),
    ],
)
def test_selections(tmp_path, options, expected):
    (tmp_path / "pytest.ini").write_text(f"[pytest]\naddopts = {options}")
    assert is_deselected(tmp_path, "tests/test_tickets.py::test_sorts", {"llmeval", "slow"}) == expected
