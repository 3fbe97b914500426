"""The cases as the page holds them: the lines of results.jsonl, and beside them what only the whole run can tell."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence

from markupsafe import Markup

from pytest_llmeval.files.disk import to_compact_json
from pytest_llmeval.formats.report_folder import RESULTS_FILE
from pytest_llmeval.kinds.labels import BY_HAND, NO_ANSWER, label_key
from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.result import Result, without_nulls
from pytest_llmeval.report import verdict
from pytest_llmeval.run.movement import moves_in
from pytest_llmeval.run.store import StoredRun

MOST_CASES, MOST_CHARACTERS = 20_000, 80_000_000
_OF_A_SUITE = ("kind", "file", "flags", "has_baseline", "metrics")
_NEVER_SHOWN = ("position", "cluster", "judge_version")


class CaseData:
    def __init__(
        self, stored: StoredRun, report: Json, results: Sequence[Result], first: Sequence[Result] | None = None
    ) -> None:
        """With `first`, the results of the oldest of several runs, `results` have baselines that their lines lack."""
        self._stored, self._report, self._is_comparison = stored, report, first is not None
        self._results = {(each.suite, each.id): each for each in results}
        self._first = {(each.suite, each.id): each for each in first or ()}
        self._baselines = {(each.suite, then.id): then for each in results for then in each.baselines}
        by_suite = defaultdict(list)
        for result in results:
            by_suite[result.suite].append(result)
        self._moves = {
            (suite["name"], name): move
            for suite in report["suites"]
            for name, move in moves_in(suite, by_suite[suite["name"]]).items()
        }
        self._chosen = self._those_that_fit()
        self.omitted = len(self._results) - len(self._chosen)

    def _those_that_fit(self) -> set[tuple[str, str]]:
        """Those that got worse are the last to be left out, and good ones the first."""
        characters = (self._stored.folder / RESULTS_FILE).stat().st_size
        room = min(MOST_CASES, MOST_CHARACTERS * len(self._stored.results) // max(characters, 1))
        worse = {key for key, move in self._moves.items() if move.way < 0}
        return set(
            sorted(self._results, key=lambda key: (key not in worse, self._results[key].outcome == "good"))[:room]
        )

    def entries(self) -> Iterator[Markup]:
        """For each case: its line with how it moved, and its key as a label."""
        for stored, line in zip(self._stored.results, self._stored.lines(), strict=True):
            if (key := (stored.suite, stored.id)) in self._chosen:
                result = self._results[key]
                record = {name: value for name, value in json.loads(line).items() if name not in _NEVER_SHOWN}
                move = self._moves.get(key)
                earlier = move.earlier if move else result.baseline
                if self._is_comparison or earlier is not result.baseline:
                    record["baseline"] = earlier and _brief(earlier)
                if move:
                    record |= {"way": move.way, "moved": move.by_metric}
                yield _embedded(to_compact_json([record, label_key(result)]))

    def about(self) -> Markup:
        suites = {
            suite["name"]: {key: suite.get(key) for key in _OF_A_SUITE} | {"repeats": suite["config"].get("repeats", 1)}
            for suite in self._report["suites"]
        }
        rules = {
            each.key: {"title": each.subject, "suite": each.suite["name"], "cases": self._at_fault(each)}
            for each in verdict.obstacles(self._report)
            if each.decision.get("at_fault")
        }
        return _embedded(to_compact_json({"suites": suites, "rules": rules, "byHand": BY_HAND, "noAnswer": NO_ANSWER}))

    def _at_fault(self, obstacle: verdict.Obstacle) -> Json:
        """Each case, with what the rule compared it with, unless the case shows that anyway."""
        name, decision = obstacle.suite["name"], obstacle.decision
        against = (decision["comparison"] or {}).get("against")
        others = self._first if decision.get("since_first") else self._results if against else self._baselines
        title = "First run" if decision.get("since_first") else against
        found: Json = {}
        for own, compared in decision["at_fault"].items():
            if (name, own) in self._chosen:
                other, move = others.get((name, compared)), self._moves.get((name, own))
                is_usual = other is (move.earlier if move else self._results[name, own].baseline)
                found[own] = {**_brief(other), "title": title} if other and not is_usual else None
        return found


def _brief(result: Result) -> Json:
    answers = [without_nulls(answer, but="transcript") for answer in result.answers]
    return {name: getattr(result, name) for name in ("outcome", "scores", "case_version")} | {"answers": answers}


def _embedded(text: str) -> Markup:
    return Markup(text.replace("<", "\\u003c"))
