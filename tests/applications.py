"""Evaluates a function in this process."""

from pytest_llmeval import evaluate


def results_of(application, count=1, check=None, **options):
    cases = [{"question": f"Say {number}"} for number in range(count)]
    suite = {"kind": "checks", "cases": cases, "checks": [check or {"contains": "ok"}]}
    return evaluate(suite, models={"app": {"provider": "python", "function": application, **options}}).results


def outcomes_of(application, count=1, check=None, **options):
    return [result["outcome"] for result in results_of(application, count, check, **options)]
