"""Seeded parts and samples of the examples."""

import hashlib
from collections import defaultdict
from itertools import zip_longest

from pytest_llmeval.core.text import digest
from pytest_llmeval.tools.calibrate.examples import Example


def is_for_tuning(subject: str, seed: int = 0) -> bool:
    """A quarter of the subjects. Our own prompts were tuned on this part alone, with seed 0."""
    hashed = hashlib.sha256(f"{seed}:{subject}".encode()).hexdigest()
    return int(hashed[:8], 16) % 4 == 0


def choose(examples: list[Example], part: str, sample: int | None, seed: int, balanced: bool) -> list[Example]:
    """`part` is `tune`, `report` or `all`."""
    if part == "tune":
        examples = [example for example in examples if is_for_tuning(example.subject, seed)]
    elif part == "report":
        examples = [example for example in examples if not is_for_tuning(example.subject, seed)]
    if sample is None:
        return examples
    shuffled = sorted(examples, key=lambda example: digest(seed, example.inputs))
    if balanced:
        shuffled = _labels_in_turn(shuffled)
    return shuffled[:sample]


def _labels_in_turn(examples: list[Example]) -> list[Example]:
    """One example of each label, then a second of each, and so on."""
    by_label = defaultdict(list)
    for example in examples:
        by_label[example.label].append(example)
    queues = [by_label[label] for label in sorted(by_label)]
    ordered = []
    for turn in zip_longest(*queues):
        for example in turn:
            if example is not None:
                ordered.append(example)
    return ordered
