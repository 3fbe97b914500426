"""The cases as the page holds them: the lines of results.jsonl, and beside them what only the whole run can tell."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict

from markupsafe import Markup

from pytest_llmeval.baseline.moves import Direction, Move
from pytest_llmeval.baseline.pair import earlier_results
from pytest_llmeval.files.disk import to_compact_json
from pytest_llmeval.formats.report_folder import RESULTS_FILE
from pytest_llmeval.formats.results import answer_as_json
from pytest_llmeval.formats.stored_run import StoredRun
from pytest_llmeval.kinds.labels import BY_HAND, NO_ANSWER, key_of_check
from pytest_llmeval.metrics.labels import label_key
from pytest_llmeval.metrics.verdicts import Verdicts
from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.report import ReportedDecision, SuiteReport
from pytest_llmeval.model.result import Result
from pytest_llmeval.report import verdict
from pytest_llmeval.report.changes import moves_in

MOST_CASES = 20_000
MOST_CHARACTERS = 80_000_000
_NEVER_SHOWN = ("position", "cluster", "case_version", "judge_version", "later_baselines")
Key = tuple[str, str]
"""A suite, and an id."""


class CaseData:
    def __init__(self, run: StoredRun, first: StoredRun | None = None) -> None:
        """In a comparison, `run` has the last run's folder with the comparison's report and Pairs, and `first` is the
        oldest run."""
        self._run = run
        self._is_comparison = first is not None
        self._pairs = {_key(pair.now): pair for pair in run.pairs}
        self._results = {key: pair.now for key, pair in self._pairs.items()}
        self._first = {_key(result): result for result in first.results} if first else {}
        self._baselines: dict[Key, Result] = {}
        self._moves: dict[Key, Move] = {}
        self._verdicts: dict[str, Verdicts] = {}
        for suite in run.report.suites:
            self._verdicts[suite.name] = Verdicts.among(suite.metrics, suite.checks, suite.exact_checks)
            pairs = run.pairs_of(suite.name)
            self._baselines |= {(suite.name, result.id): result for result in earlier_results(pairs)}
            for name, move in moves_in(pairs, suite.metrics, suite.watched).items():
                self._moves[suite.name, name] = move
        self._chosen = self._those_that_fit()
        self.omitted = len(self._pairs) - len(self._chosen)

    def _those_that_fit(self) -> set[Key]:
        """Those that got worse are the last to be left out, and good ones the first."""
        characters = (self._run.folder / RESULTS_FILE).stat().st_size
        room = min(MOST_CASES, MOST_CHARACTERS * len(self._pairs) // max(characters, 1))
        worse = {key for key, move in self._moves.items() if move.direction is Direction.WORSE}
        return set(sorted(self._pairs, key=lambda key: (key not in worse, self._results[key].outcome == "good"))[:room])

    def entries(self) -> Iterator[Markup]:
        """For each case: its line with how it moved, and the verdicts that a reviewer can mark."""
        for line in self._run.lines():
            record = json.loads(line)
            key = (record["suite"], record["id"])
            if key in self._chosen:
                yield _embedded([self._as_shown(key, record), self._to_mark(self._results[key])])

    def _to_mark(self, result: Result) -> list[Json]:
        if not result.answers or not result.is_scored:
            return []
        verdicts = self._verdicts[result.suite]
        marks: list[Json] = []
        for name, accepted in verdicts.as_judged(result).items():
            if name in verdicts.checks:
                marks.append({"key": key_of_check(result, name), "accepted": accepted, "check": name})
            else:
                marks.append({"key": label_key(result), "accepted": verdicts.is_accepted(result)})
        return marks

    def _as_shown(self, key: Key, record: Json) -> Json:
        for name in _NEVER_SHOWN:
            record.pop(name, None)
        pair = self._pairs[key]
        record["match"] = pair.match
        before = self._shown_before(key)
        if self._is_comparison or before is not pair.before:
            record["baseline"] = _brief(before) if before else None
        if move := self._moves.get(key):
            record["way"] = move.direction
            record["moved"] = move.by_metric
        return record

    def _shown_before(self, key: Key) -> Result | None:
        """Of the baseline's tries, the one that shows the change."""
        return self._moves[key].before if key in self._moves else self._pairs[key].before

    def about(self) -> Markup:
        suites = {suite.name: _about_suite(suite) for suite in self._run.report.suites}
        rules = {}
        for obstacle in verdict.obstacles(self._run.report):
            if obstacle.decision.at_fault:
                cases = self._at_fault(obstacle.suite.name, obstacle.decision)
                rules[obstacle.key] = {"title": obstacle.subject, "suite": obstacle.suite.name, "cases": cases}
        return _embedded({"suites": suites, "rules": rules, "byHand": BY_HAND, "noAnswer": NO_ANSWER})

    def _at_fault(self, suite: str, decision: ReportedDecision) -> Json:
        """Each case, with what the rule compared it with, unless the case shows that anyway."""
        title, others = self._other_side(decision)
        cases: Json = {}
        for item, compared_with in decision.at_fault.items():
            if (suite, item) not in self._chosen:
                continue
            other = others.get((suite, compared_with or ""))
            is_worth_showing = other is not self._shown_before((suite, item))
            cases[item] = {**_brief(other), "title": title} if other and is_worth_showing else None
        return cases

    def _other_side(self, decision: ReportedDecision) -> tuple[str | None, Mapping[Key, Result]]:
        if decision.since_first:
            return "First run", self._first
        if decision.comparison and decision.comparison.against:
            return decision.comparison.against, self._results
        return None, self._baselines


def _key(result: Result) -> Key:
    return result.suite, result.id


def _about_suite(suite: SuiteReport) -> Json:
    return {
        "kind": suite.kind,
        "file": suite.file,
        "flags": suite.flags,
        "has_baseline": suite.has_baseline,
        "metrics": [asdict(metric) for metric in suite.metrics],
        "repeats": suite.config.get("repeats", 1),
    }


def _brief(result: Result) -> Json:
    return {"outcome": result.outcome, "scores": result.scores, "answers": list(map(answer_as_json, result.answers))}


def _embedded(value: object) -> Markup:
    """As JSON that cannot end the script element that holds it."""
    return Markup(to_compact_json(value).replace("<", "\\u003c"))
