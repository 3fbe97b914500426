"""Our checks against IFEval's own checker, on GPT-4's real responses."""

import asyncio
import json

from project import public_data

from pytest_llmeval.checks.listing import read_checks, run_checks
from pytest_llmeval.model.sample import Sample

ANY_CASE = {"ignore_case": True}
CHECKS = {
    "keywords:existence": lambda given: {"contains": given["keywords"], **ANY_CASE},
    "keywords:forbidden_words": lambda given: {
        "not_contains": given["forbidden_words"],
        "whole_words": True,
        **ANY_CASE,
    },
    "length_constraints:number_words": lambda given: (
        {"min_words": given["num_words"]} if given["relation"] == "at least" else {"max_words": given["num_words"] - 1}
    ),
    "detectable_format:json_format": lambda given: {"is_json": True},
    "combination:repeat_prompt": lambda given: {"starts_with": given["prompt_to_repeat"], **ANY_CASE},
    "startend:end_checker": lambda given: {"ends_with": [given["end_phrase"], given["end_phrase"] + '"'], **ANY_CASE},
    "startend:quotation": lambda given: {"regex": r'(?s)\A".*"\Z'},
    "punctuation:no_comma": lambda given: {"not_contains": ","},
}


def read_lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def test_agreement():
    folder = public_data("ifeval")
    verdicts = {row["key"]: row["strict"] for row in read_lines(folder / "gpt4_verdicts.jsonl")}
    responses = {row["prompt"]: row["response"] for row in read_lines(next(folder.glob("input_response_data*")))}
    agreements = []

    async def compare():
        for row in read_lines(folder / "input_data.jsonl"):
            sample = Sample(responses.get(row["prompt"], "").strip())
            for name, given, truth in zip(row["instruction_id_list"], row["kwargs"], verdicts[row["key"]], strict=True):
                if name in CHECKS:
                    checks = read_checks(CHECKS[name](given), name, folder, is_literal=True)
                    [finding] = await run_checks(checks, sample, {}, judge=None)
                    agreements.append(finding.passed == truth)

    asyncio.run(compare())
    assert len(agreements) > 300
    assert agreements.count(False) <= len(agreements) / 100
