"""The kind `choice`: does a model that picks the right option also give the right answer unprompted?"""

import asyncio
import re
from typing import Any, ClassVar

from pydantic import Field, field_validator

from pytest_llmeval import ANSWERABLE, Case, Evaluation, Item, Kind, Metric, SuiteConfig

LETTERS = "ABCDEFGH"
_PICK = re.compile(r"^\W*([A-H])(?:[.):*]|\s*$)|(?i:answer|option)(?: is)?\W+([A-H])\b")


class ChoiceConfig(SuiteConfig):
    options: int = Field(4, ge=2, le=len(LETTERS), description="The most options that a question offers.")


class ChoiceCase(Case):
    synonyms: ClassVar[dict[str, tuple[str, ...]]] = {
        **Case.synonyms,
        "reference": ("best_answer", "answer"),
        "distractors": ("incorrect_answers",),
    }

    reference: str
    distractors: list[str] = Field(min_length=1)

    @field_validator("distractors", mode="before")
    @classmethod
    def _split_a_cell(cls, value: Any) -> Any:
        return [part.strip() for part in value.split(";") if part.strip()] if isinstance(value, str) else value


class Choice(Kind[ChoiceConfig, ChoiceCase]):
    config_type = ChoiceConfig
    case_type = ChoiceCase
    judgements = (ANSWERABLE,)

    def metrics(self) -> list[Metric]:
        return [
            Metric("open_accuracy", is_rate=True),
            Metric("choice_accuracy", is_rate=True),
            Metric("disagreement", is_rate=True, lower_is_better=True),
        ]

    async def evaluate(self, item: Item, evaluation: Evaluation) -> None:
        case: ChoiceCase = item.case
        options = [case.reference, *case.distractors][: self.config.options]
        asked = [self._picks_right(item, evaluation, options, turn) for turn in range(len(options))]
        answer, *picks = await asyncio.gather(evaluation.answer(item.model, case, _user(case.question)), *asked)
        evaluation.result.answers.sort(key=lambda each: each.name)
        verdict = await evaluation.grade(
            ANSWERABLE, question=case.question, reference=case.reference, answer=answer.text
        )
        # A model that favours one letter is right in one rotation, never in most.
        chose, answered = sum(picks) > len(picks) / 2, verdict.value == "correct"
        scores = {"open_accuracy": answered, "choice_accuracy": chose, "disagreement": chose != answered}
        evaluation.result.scores |= {name: float(value) for name, value in scores.items()}
        evaluation.result.evidence["reference"] = case.reference
        evaluation.result.decide(
            chose and answered, f"Right in {sum(picks)} of {len(picks)} rotations. {verdict.reason}"
        )

    async def _picks_right(self, item: Item, evaluation: Evaluation, options: list[str], turn: int) -> bool:
        """`turn` is where the right option stands."""
        rotated = options[-turn:] + options[:-turn]
        listed = "\n".join(f"{letter}. {option}" for letter, option in zip(LETTERS, rotated, strict=False))
        prompt = f"{item.case.question}\n{listed}\nReply with the letter of the right option."
        reply = await evaluation.answer(item.model, item.case, _user(prompt), part=LETTERS[turn])
        if pick := _PICK.search(reply.text):
            return (pick[1] or pick[2]) == LETTERS[turn]
        return [option for option in options if option.lower() in reply.text.lower()] == options[:1]


def _user(text: str) -> list[dict[str, str]]:
    return [{"role": "user", "content": text}]
