"""A user played by a model, with a goal."""

from collections.abc import Sequence

from pytest_llmeval.core.errors import Unscored
from pytest_llmeval.judge.judgement import BuiltIn, Judgement
from pytest_llmeval.kinds.checks.case import Simulation
from pytest_llmeval.kinds.conversation import NextTurn, transcript_of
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
    async def next_turn(samples: list[Sample]) -> str | None:
        if (given := evaluation.given_answers) is not None:  # the baseline's conversation is checked again as it went
            return next((each.asked for each in list(given.values())[len(samples) :]), None)
        if len(samples) < len(opening):
            return opening[len(samples)]
        if len(samples) >= simulation.max_turns:
            return None
        heard = [{**each, "tool_calls": ()} for each in transcript_of(samples) if each["role"] != "tool"]
        try:
            said = await evaluation.ask(
                USER, goal=simulation.goal, persona=simulation.persona, conversation=in_words(heard)
            )
        except Unscored as failure:
            raise Unscored(f"the simulated user failed: {failure}") from None
        return None if said.details.get("done") and samples else str(said.value)

    return next_turn
