"""A judge's version: who is asked, a request as it is rendered for them, and the number of what reads their reply.

Verdicts of two versions are not compared. The baseline's answers are judged again instead.
"""

from collections.abc import Mapping, Sequence
from dataclasses import astuple
from typing import Any

from pytest_llmeval.core.text import digest
from pytest_llmeval.formats.judge_versions import Asking, part_of_version, reworded_notes
from pytest_llmeval.judge import editions
from pytest_llmeval.judge.editions import Edition
from pytest_llmeval.judge.judgement import BuiltIn, Judgement
from pytest_llmeval.judge.nli.thresholds import thresholds_of
from pytest_llmeval.judge.requests import batch_request, numbered, single_request
from pytest_llmeval.providers.base import Provider
from pytest_llmeval.providers.local.hf import HuggingFace
from pytest_llmeval.providers.local.nli import Entailment

# Raise a reader's number when a change in its code can turn the same replies into another verdict.
WRITTEN_READER = 1
"""What reads a written reply: reading.py and votes.py."""
LOCAL_WRITER = 1
"""How a model in this process is admitted, and led into its reply: admission.py and causal.py."""
NLI_READER = 3
"""nli/."""

_SPECIMEN = Judgement(
    "specimen", "{{answer}}", ("question", "answer"), ("pass", "fail"), sub_ratings=("part",), flags=("flag",)
)
"""Its request has all that is put around a user's own instructions."""


def version_of(
    needed: Sequence[Judgement],
    panels: Mapping[str, Sequence[Provider[Any]]],
    cheap: Mapping[str, Provider[Any]],
    own_prompts: Mapping[str, str],
    edition: Edition,
) -> str:
    """Without the `method_suffix`."""
    parts = []
    for judgement in needed:
        panel = panels[judgement.role]
        own_prompt = own_prompts.get(judgement.name)
        identities = [_identity(member) for member in panel]
        if judgement.role in cheap:
            identities.append({"cheap": _identity(cheap[judgement.role])})
        askings = [asking(member, judgement, own_prompt, edition) for member in panel]
        notes = reworded_notes([digest(edition.instructions(name)) for name in judgement.notes])
        parts.append([judgement.name, identities, part_of_version(askings, own_prompt), *notes])
    return digest(parts, length=10)


def method_suffix(members: Sequence[Provider[Any]]) -> str:
    """How local judges come to their verdicts, which is in none of their requests."""
    methods: list[object] = []
    for member in members:
        if isinstance(member, Entailment):
            methods.append([NLI_READER, astuple(thresholds_of(member))])
        elif isinstance(member, HuggingFace):
            methods.append(LOCAL_WRITER)
    return f"+{digest(methods, length=6)}" if methods else ""


def asking(member: Provider[Any], judgement: Judgement, own_prompt: str | None, edition: Edition) -> Asking:
    if isinstance(member, Entailment):
        # It is sent no prompt, so a later edition leaves its version alone.
        return Asking(digest("no prompt"), judgement.instructions_in(editions.load(editions.FIRST)))
    instructions = own_prompt or judgement.instructions_in(edition)
    rendered = _hash_of_request(judgement, instructions, edition)
    if _is_built_in(judgement) and not own_prompt:
        return Asking(rendered, instructions)
    frame = _hash_of_request(_SPECIMEN, _SPECIMEN.instructions_in(edition), edition)
    return Asking(rendered, instructions, frame=frame)


def _identity(judge: Provider[Any]) -> Any:
    """A function that is passed in may have been redefined, so without a version it is always another judge."""
    is_passed_in = callable(getattr(judge.options, "function", None))
    if is_passed_in:
        return [*judge.identity(), judge.content_version()]
    if isinstance(judge, Entailment) and "extractor" in judge.options.model_fields_set:
        return [*judge.identity(), judge.options.extractor]
    return judge.identity()


def _is_built_in(judgement: Judgement) -> bool:
    """One that borrows a built-in's instructions under another name is the user's."""
    return judgement.instructions == BuiltIn(judgement.name)


def _hash_of_request(judgement: Judgement, instructions: str, edition: Edition) -> str:
    """For one item and for a batch, with each input's name as its text."""
    inputs = {name: name for name in judgement.inputs}
    single = single_request(edition, judgement, instructions, inputs)
    batch = batch_request(edition, judgement, instructions, numbered({}, [inputs]), count=1)
    return digest(single.messages, single.schema, batch.messages, batch.schema, WRITTEN_READER)
