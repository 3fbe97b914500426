"""`llmeval check`: is everything set up?"""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pytest_llmeval.core.text import plural
from pytest_llmeval.files.disk import shown, to_json
from pytest_llmeval.model.calls import Json
from pytest_llmeval.report.layout import wrapped
from pytest_llmeval.tools.calling import calling
from pytest_llmeval.tools.check.preflight import Preflight
from pytest_llmeval.tools.check.preview import first_case, first_requests
from pytest_llmeval.tools.console import show
from pytest_llmeval.tools.main import USAGE_ERROR


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="*", type=Path, default=[Path()], metavar="PATH", help="suites, or folders of them"
    )
    parser.add_argument("--offline", action="store_true", help="validate only, and call nothing")


def run(options: argparse.Namespace) -> int:
    with (
        tempfile.TemporaryDirectory() as empty,
        calling(argparse.Namespace(cache=Path(empty), concurrency=4, max_calls=None, max_cost=None)) as session,
    ):
        found = Preflight(session, options.paths)
        for path, suite in found.suites.items():
            notices = (line for notice in suite.notices for line in wrapped(str(notice), " " * 5, " " * 5))
            show([f"ok   {shown(path)}: {plural(len(suite.items), 'item')}", *notices])
            if not found.problems:
                show(_preview(first_case(suite), session.wait(first_requests(suite))))
        if found.problems:
            show(f"FIX  {problem}" for problem in found.problems)
            show([f"{plural(len(found.problems), 'problem')} to fix. No model was tried."])
            return USAGE_ERROR
        outcomes = {} if options.offline else found.try_services()
    for name, failure in outcomes.items():
        show(wrapped(f"{name}: {failure}", "FIX  ", " " * 5) if failure else [f"ok   {name}"])
    failures = sum(map(bool, outcomes.values()))
    show([f"{plural(failures, 'problem')} to fix." if failures else "All is well. Run `pytest --llmeval`."])
    return int(failures > 0)


def _preview(case: Json, requests: dict[str, list[tuple[str, Any]]]) -> Iterator[str]:
    titled = {"The first case": list(case.items())} | {f"Sent to {name}": parts for name, parts in requests.items()}
    for title, parts in titled.items():
        yield f"     {title}:"
        for name, value in parts:
            text = value if isinstance(value, str) else to_json(value)
            yield f"       {name}: " + text.replace("\n", "\n" + " " * 9)
