"""Answers the `llmeval` fixture's calls, with the run's judge, cache and budget."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pytest_llmeval.calls.broker import Broker
from pytest_llmeval.checks.base import Score, all_checks
from pytest_llmeval.checks.listing import read_checks, run_checks
from pytest_llmeval.core.errors import ConfigError, Unscored
from pytest_llmeval.core.secrets import redact
from pytest_llmeval.judge.judge import Judge
from pytest_llmeval.judge.judgement import Judgement
from pytest_llmeval.judge.judging import Judging
from pytest_llmeval.kinds.base import Item
from pytest_llmeval.kinds.case import Case
from pytest_llmeval.kinds.evaluation import Evaluation
from pytest_llmeval.kinds.turn import Turn
from pytest_llmeval.model.calls import Json, Message
from pytest_llmeval.model.sample import Sample
from pytest_llmeval.model.transcript import in_words
from pytest_llmeval.providers.apps.returned import read_doings
from pytest_llmeval.search.base import SearchEngine
from pytest_llmeval.search.given import GivenPassages
from pytest_llmeval.suite.catalog import Catalog
from pytest_llmeval.suite.judges import seat_judges
from pytest_llmeval.suite.settings import SETTINGS_FILE
from pytest_llmeval.suite.suite import Suite


class Checker:
    """Judges are seated on first use, since a test names no judgement until it runs."""

    def __init__(self, suite: Suite, catalog: Catalog, broker: Broker) -> None:
        self._suite, self._catalog, self._broker = suite, catalog, broker
        self._judges: dict[str, Judge] = {}

    async def check(self, name: str, inputs: Json) -> Json:
        asked = {"check": name, "inputs": inputs}
        try:
            if name == "checks":
                score, judging = await self._listed(inputs)
            else:
                check = all_checks()[name]
                search = self._search(inputs["context"]) if check.uses_search else None
                judging = Judging(self._judge(check.judgements), search)
                score = await check(Sample(inputs["answer"]), inputs, judging)
        except (Unscored, ConfigError) as failure:
            return {**asked, "error": redact(str(failure))}
        scored = {"passed": score.passed, "label": score.label, "reason": score.reason, "score": score.value}
        return {
            **asked,
            **scored,
            "judge_version": judging.judge_version,
            "served": judging.served,
            **judging.evidence,
        }

    async def _listed(self, inputs: Json) -> tuple[Score, Judging]:
        place, columns = self._suite.place, {**inputs["columns"], "context": "\n\n".join(inputs["context"])}
        # A value that the test has worked out is no template, unless it passes columns to fill it from.
        entries = read_checks(
            inputs["checks"], str(place), place.folder, is_literal=inputs["columns"].keys() <= {"question", "reference"}
        )
        checks = [each.filled(columns) for each in entries]
        judging = Judging(self._judge([judgement for each in checks for judgement in each.check.judgements]))
        sample = Sample(inputs["answer"], context=inputs["context"] or None, **read_doings(inputs))
        fields = {**inputs["columns"], "context": inputs["context"], "columns": columns}
        fields |= {"transcript": in_words(sample.exchange)} if sample.steps else {}
        if sample.steps is None and any(each.check.reads_tools for each in checks):
            raise Unscored("the answer does not say which tools were called. Pass `tool_calls` or `messages`")
        findings = await run_checks(checks, sample, fields, judging)
        if failed := [f"{each.name}: {each.reason}" for each in findings if each.passed is False]:
            return Score(False, "fail", "\n".join(failed)), judging
        for finding in (each for each in findings if each.passed is None):
            raise Unscored(finding.reason)
        return Score(True, "pass", "Every check passed."), judging

    async def answer(self, item: Item, label: str, messages: list[Message]) -> Json:
        suite, question = self._suite, messages[-1]["content"]
        try:
            provider = self._catalog.model(suite.settings.model(label, suite.place), "answer")
            evaluation = Evaluation(suite.blank_result(item), self._judge(()), {label: provider})
            turn = Turn(question, keeps_steps=True)
            sample = await evaluation.answer(label, item.case or Case(question=question), messages, "", turn)
        except (Unscored, ConfigError) as failure:
            return {"error": redact(str(failure))}
        return {"text": sample.text, "context": sample.context, "steps": sample.steps}

    def _judge(self, needed: Sequence[Judgement]) -> Judge:
        if (name := " ".join(each.name for each in needed)) not in self._judges:
            suite = self._suite
            judges = seat_judges(suite.settings, self._catalog, needed, str(suite.place), suite.judges.edition)
            suite.judges = replace(judges, panels=suite.judges.panels | judges.panels, version="")
            self._judges[name] = Judge(self._broker, judges)
        return self._judges[name]

    def _search(self, context: list[str]) -> SearchEngine[Any]:
        if context:
            return GivenPassages(context, self._suite.place)
        if self._suite.settings.search is None:
            raise ConfigError(
                f"there is no evidence to check facts by. Pass `context`, or set `search` in {SETTINGS_FILE}"
            )
        if self._suite.search is None:
            self._suite.search = self._catalog.search(self._suite.settings.search)
        return self._suite.search
