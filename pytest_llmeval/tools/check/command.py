"""`llmeval check`: is everything set up?"""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path

from pytest_llmeval.core.errors import Unscored
from pytest_llmeval.core.text import plural
from pytest_llmeval.files.disk import shown
from pytest_llmeval.report.layout import wrapped
from pytest_llmeval.suite.suite import Suite
from pytest_llmeval.tools.calling import calling
from pytest_llmeval.tools.check.preflight import Preflight
from pytest_llmeval.tools.check.preview import Section, preview
from pytest_llmeval.tools.console import show
from pytest_llmeval.tools.main import USAGE_ERROR

_CONCURRENCY = 4
_INDENT = " " * len("FIX  ")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="*", type=Path, default=[Path()], metavar="PATH", help="suites, or folders of them"
    )
    parser.add_argument("--offline", action="store_true", help="validate only, and call nothing")


def run(options: argparse.Namespace) -> int:
    with tempfile.TemporaryDirectory() as empty_cache:
        engine = argparse.Namespace(cache=Path(empty_cache), concurrency=_CONCURRENCY, max_calls=None, max_cost=None)
        with calling(engine) as session:
            preflight = Preflight(session, options.paths)
            for path, suite in preflight.suites.items():
                show(_suite_lines(path, suite))
                if not preflight.problems:
                    show(_preview_lines(session.wait(preview(suite))))
            if preflight.problems:
                show(f"FIX  {problem}" for problem in preflight.problems)
                show([f"{plural(len(preflight.problems), 'problem')} to fix. No model was tried."])
                return USAGE_ERROR
            outcomes = {} if options.offline else preflight.try_services()
    return _show_outcomes(outcomes)


def _suite_lines(path: Path, suite: Suite) -> Iterator[str]:
    yield f"ok   {shown(path)}: {plural(len(suite.items), 'item')}"
    for notice in suite.notices:
        yield from wrapped(str(notice), _INDENT, _INDENT)


def _preview_lines(sections: list[Section]) -> Iterator[str]:
    for section in sections:
        yield f"{_INDENT}{section.title}:"
        for part in section.parts:
            text = part.text.replace("\n", f"\n{_INDENT}    ")
            yield f"{_INDENT}  {part.name}: {text}"


def _show_outcomes(outcomes: dict[str, Unscored | None]) -> int:
    """Returns the exit code."""
    failures = 0
    for name, failure in outcomes.items():
        if failure:
            failures += 1
            show(wrapped(f"{name}: {failure}", "FIX  ", _INDENT))
        else:
            show([f"ok   {name}"])
    if failures:
        show([f"{plural(failures, 'problem')} to fix."])
        return 1
    show(["All is well. Run `pytest --llmeval`."])
    return 0
