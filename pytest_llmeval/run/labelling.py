"""A random sample of a run for a person to label, with the judge's verdicts and the models' names hidden."""

import json
from typing import Any

from pytest_llmeval.core.errors import ConfigError, nearest
from pytest_llmeval.core.text import digest
from pytest_llmeval.files.disk import shown
from pytest_llmeval.kinds.labels import NO_ANSWER, label_key, verdict_of
from pytest_llmeval.model.result import Result
from pytest_llmeval.run.store import StoredRun
from pytest_llmeval.run.summarise import restore_suites


def sample_to_label(
    stored: StoredRun, named: str | None, model: str | None, size: int, seed: int
) -> tuple[str, list[dict[str, str]]]:
    """The name of the suite, and a row for each answer."""
    suites = {}
    for suite in restore_suites(stored):
        metrics = suite.kind.metrics()
        judged = [each for each in suite.results if each.answers and verdict_of(each, metrics) is not None]
        if judged := [each for each in judged if model in (None, each.model)]:
            suites[suite.name] = judged
    if not suites:
        raise ConfigError(
            f"{shown(stored.folder)} has no answer that was judged right or wrong. Check the run, and --model."
        )
    name = named or next(iter(suites))
    if name not in suites or (len(suites) > 1 and not named):
        raise ConfigError(f"labels belong to one suite. Name it with --suite. {nearest(named or '', suites)}")
    chosen = sorted(suites[name], key=lambda each: digest(seed, each.id))[:size]
    wanted = {id(result) for result in chosen}
    evidence = {
        id(result): json.loads(line)["evidence"]
        for result, line in zip(stored.results, stored.lines(), strict=True)
        if id(result) in wanted
    }
    return name, [_row(result, evidence[id(result)]) for result in chosen]


def _row(result: Result, evidence: dict[str, Any]) -> dict[str, str]:
    turns = [message["content"] for message in evidence.get("messages", ()) if message["role"] != "system"]
    return {
        "key": label_key(result),
        "context": evidence.get("context") or "\n\n".join(result.answers[0].context or turns),
        "question": result.question,
        "reference": NO_ANSWER if evidence.get("answerable") is False else evidence.get("reference", ""),
        "answer": result.answer or "",
        "label": "",
    }
