"""A user played by a model, with a goal."""

from collections.abc import Sequence

from pytest_llmeval.core.errors import Unscored
from pytest_llmeval.judge.judgement import BuiltIn, Judgement, Ruling
from pytest_llmeval.kinds.checks.case import Simulation
from pytest_llmeval.kinds.conversation import NextTurn, Utterance, transcript_of
from pytest_llmeval.kinds.evaluation import Evaluation
from pytest_llmeval.model.sample import Sample
from pytest_llmeval.model.transcript import in_words

USER = Judgement(
    "user",
    BuiltIn("user"),
    ("goal", "persona", "conversation"),
    field="message",
    flags=("done",),
)


def simulated(opening: Sequence[str], simulation: Simulation, evaluation: Evaluation) -> NextTurn:
    async def next_turn(samples: list[Sample]) -> Utterance | None:
        if evaluation.given_answers is not None:  # the baseline's conversation is checked again as it went
            remaining = list(evaluation.given_answers.values())[len(samples) :]
            return Utterance(remaining[0].asked or "") if remaining else None
        if len(samples) < len(opening):
            return Utterance(opening[len(samples)])
        if len(samples) >= simulation.max_turns:
            return None
        said = await _ask_user(simulation, samples, evaluation)
        is_last = bool(samples and said.details.get("done"))
        text = str(said.value)
        return None if is_last and not text.strip() else Utterance(text, is_last)

    return next_turn


async def ran_out_of_turns(simulation: Simulation, samples: list[Sample], evaluation: Evaluation) -> bool:
    """The last turn allowed may be the one that met the goal, so the user is asked once more."""
    if len(samples) < simulation.max_turns or evaluation.has_user_left:
        return False
    said = await _ask_user(simulation, samples, evaluation)
    return not said.details.get("done")


async def _ask_user(simulation: Simulation, samples: list[Sample], evaluation: Evaluation) -> Ruling:
    try:
        return await evaluation.ask(
            USER, goal=simulation.goal, persona=simulation.persona, conversation=_as_heard(samples)
        )
    except Unscored as failure:
        raise Unscored(f"the simulated user failed: {failure}") from None


def _as_heard(samples: list[Sample]) -> str:
    """A user sees neither the tool calls nor their results."""
    spoken = []
    for message in transcript_of(samples):
        if message["role"] in ("user", "assistant"):
            spoken.append({"role": message["role"], "content": message["content"]})
    return in_words(spoken)
