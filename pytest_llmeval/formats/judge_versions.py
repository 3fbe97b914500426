"""Keeps the judge's version that release 0.1.0 wrote into baselines and audits, for as long as it is the same judge.

That release hashed only a judgement's own words. Now the whole rendered request is hashed, with its reader's number.
While those are what was released, the judgement goes into the version as it did then, and nothing is judged again.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

# These record what was released, so none is ever added or changed.
_NO_PROMPT = "9365115912962845"
_FRAME = "961d576e45ed7c8d"
_NOTES = ("f48dffc3f4a214e9",)
_FULL_PROMPTS = {
    "abstention": "8c4efac2fb3b37ab",
    "answerable": "c56a64704398dfd2",
    "battle": "8b3a350b07b64cac",
    "check_unanswerable": "c22abb7366c22ebf",
    "draft_answerable": "9e7aab5e36eb84ed",
    "draft_concept": "a29fd1c242dc666a",
    "draft_object": "b18baadd75a608f6",
    "draft_reference": "787ed1ff3948ed4d",
    "draft_unanswerable": "41c6742afea4ba92",
    "extract": "c49de2980fe36ed7",
    "faithful": "32e7fededd953dc5",
    "query": "04fc129353f37a03",
    "rating": "87205c8b9b587e48",
    "relevance": "f187f6025fd868b6",
    "revise": "c0d6d053c5ae497b",
    "rubric": "5930f2cfdbec06c9",
    "snapshot": "a22b4f03387e8ea9",
    "split": "d11b79ccdfc7b99b",
    "support": "32e7fededd953dc5",
    "unanswerable": "71e1e3a2d69d8b11",
    "user": "5c175d24abc19cf7",
}
_SMALL_FORMS = {
    "abstention": "44af732f80560582",
    "answerable": "1443b02d168abd33",
    "battle": "3d79cff9aee9b712",
    "check_unanswerable": "d5a814bc5f6d9d34",
    "draft_answerable": "b2f7fc93b02bc787",
    "draft_concept": "c82d70e69cbe5f12",
    "draft_object": "ca71dec4300a1f38",
    "draft_reference": "6b20a89a3d3473d3",
    "draft_unanswerable": "e11956c9add86de6",
    "extract": "86b9b1b920c8b603",
    "faithful": "b0fb98283da810cd",
    "query": "9c8e278c85e46984",
    "rating": "3f1504dd3d09a856",
    "relevance": "1f19dfd37ac08dcd",
    "revise": "638b44364e15fdfc",
    "rubric": "9683de554850f6d6",
    "snapshot": "3df6a118d4b63748",
    "split": "86b9b1b920c8b603",
    "support": "b0fb98283da810cd",
    "unanswerable": "44af732f80560582",
}
_RELEASED = frozenset({_NO_PROMPT, *_FULL_PROMPTS.values(), *_SMALL_FORMS.values()})


class _Probe(Protocol):
    @property
    def template(self) -> str: ...
    @property
    def yes_examples(self) -> Sequence[Mapping[str, str]]: ...
    @property
    def no_examples(self) -> Sequence[Mapping[str, str]]: ...
    @property
    def choices(self) -> Sequence[str]: ...
    @property
    def begun(self) -> str: ...
    @property
    def bar(self) -> float: ...


class _Draft(Protocol):
    @property
    def instructions(self) -> str: ...
    @property
    def template(self) -> str: ...
    @property
    def examples(self) -> Sequence[tuple[Mapping[str, str], str]]: ...
    @property
    def max_tokens(self) -> int: ...
    @property
    def stop(self) -> str | None: ...


@dataclass(frozen=True)
class Asking:
    """How one judge is asked for one judgement: by instructions, or else by probes and drafts."""

    rendered: str
    """The hash of a rendered request and its reader's number."""
    instructions: str | None = None
    probes: Sequence[_Probe] = ()
    drafts: Sequence[_Draft] = ()
    frame: str | None = None
    """For instructions that a user wrote, which no table can hold: the same hash, of all that is put around them."""


def part_of_version(panel: Sequence[Asking], own_prompt: str | None) -> object:
    """What the asking of one judgement adds to the version. `own_prompt` is from `judge_prompts`."""
    if not all(_is_as_released(asking) for asking in panel):
        return [asking.rendered for asking in panel]
    if own_prompt:
        return own_prompt
    return [_words_as_released(asking) for asking in panel]


def reworded_notes(hashes: Sequence[str]) -> list[str]:
    """That release left notes out of the version, so one is in it only once its words have changed."""
    return [each for each in hashes if each not in _NOTES]


def version_of_whole_verdicts(version: str) -> str:
    """Format 1 stored an NLI judge's whole verdict. Its version had no `+` suffix for the method of reaching one."""
    return version.partition("+")[0]


def _is_as_released(asking: Asking) -> bool:
    return asking.rendered in _RELEASED or asking.frame == _FRAME


def _words_as_released(asking: Asking) -> str | list[str]:
    if asking.instructions is not None:
        return asking.instructions
    return [*map(_probe_as_released, asking.probes), *map(_draft_as_released, asking.drafts)]


def _probe_as_released(probe: _Probe) -> str:
    """The `repr` that its class had, which is what was hashed. So it is for a draft."""
    return (
        f"Probe(template={probe.template!r}, yes={tuple(probe.yes_examples)!r}, no={tuple(probe.no_examples)!r}, "
        f"choices={tuple(probe.choices)!r}, begun={probe.begun!r}, bar={probe.bar!r})"
    )


def _draft_as_released(draft: _Draft) -> str:
    examples = tuple((given, written) for given, written in draft.examples)
    return (
        f"Draft(instructions={draft.instructions!r}, template={draft.template!r}, examples={examples!r}, "
        f"max_tokens={draft.max_tokens!r}, stop={draft.stop!r})"
    )
