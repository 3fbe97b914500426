"""Format 1 stored an NLI judge's whole verdict under a prompt that is no longer sent. It still answers its suite."""

from pytest_llmeval.model.notice import Notice, note


def whole_verdicts_notice(judge: str) -> Notice:
    return note(
        "whole-verdicts",
        f"Some verdicts of '{judge}' were stored by an earlier release, which read less of each answer. "
        "Judge them again with --llmeval-refresh=all.",
    )
