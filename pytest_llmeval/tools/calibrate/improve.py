"""Has the judge reword a rubric from its disagreements with people, and tries that on labels that it has not seen."""

from collections.abc import Sequence
from dataclasses import replace

from pytest_llmeval.core.errors import ConfigError, Unscored
from pytest_llmeval.core.text import shorten
from pytest_llmeval.files.template import names_in
from pytest_llmeval.judge.judge import Judge
from pytest_llmeval.judge.prompts.rubrics import REWORD_RUBRIC
from pytest_llmeval.stats import agreement
from pytest_llmeval.tools.calibrate.examples import Example
from pytest_llmeval.tools.calibrate.measure import judge_examples
from pytest_llmeval.tools.calibrate.of_suite import SuiteTask
from pytest_llmeval.tools.calibrate.records import Judged, Rewording
from pytest_llmeval.tools.calibrate.sampling import is_for_tuning

_MOST_SHOWN = 12
_LONGEST_TEXT = 600


async def improve(task: SuiteTask, examples: Sequence[Example], judge: Judge, seed: int) -> Rewording:
    """One wording is tried, once. The best of several would win by chance."""
    if task.rubric is None:
        raise ConfigError(f"--improve rewords a suite's rubric that is one text, and {task.name} is not.")
    tuning = [example for example in examples if is_for_tuning(example.subject, seed)]
    unseen = [example for example in examples if not is_for_tuning(example.subject, seed)]
    if not (tuning and unseen):
        raise ConfigError(
            "--improve needs labels on more questions: a quarter are for tuning, and the rest for a test."
        )
    judged = await judge_examples(task, tuning, judge)
    judged = [each for each in judged if each.failure is None]
    if all(each.agrees for each in judged):
        return Rewording(len(judged))
    try:
        ruling = await judge.ask(REWORD_RUBRIC, {"rubric": task.rubric, "examples": _shown(judged)})
        if set(names_in(ruling.value)) != set(names_in(task.rubric)):
            raise Unscored("its wording has other placeholders than the rubric")
    except (Unscored, ValueError) as failure:
        return Rewording(len(judged), failure=str(failure))

    old = await judge_examples(task, unseen, judge)
    new = await judge_examples(replace(task, wording=ruling.value), unseen, judge)
    # An example that a wording leaves unscored has no label, and so counts against it.
    truth = [example.label for example in unseen]
    subjects = [example.subject for example in unseen]
    by_old = [each.label for each in old]
    by_new = [each.label for each in new]
    lead = agreement.resampled(agreement.balanced_accuracy, truth, by_new, subjects, less=by_old)
    return Rewording(len(judged), ruling.value, lead)


def _shown(judged: Sequence[Judged]) -> str:
    disagreements = [each for each in judged if not each.agrees][: _MOST_SHOWN * 2 // 3]
    agreements = [each for each in judged if each.agrees][: _MOST_SHOWN - len(disagreements)]
    blocks = []
    for each in (*disagreements, *agreements):
        inputs = each.example.inputs
        lines = [f"{name}: {shorten(inputs[name], _LONGEST_TEXT)}" for name in ("question", "answer") if name in inputs]
        blocks.append("\n".join([*lines, f"people: {each.example.label}", f"judge: {each.label}"]))
    return "\n\n".join(blocks)
