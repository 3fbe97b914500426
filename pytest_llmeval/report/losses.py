"""The words for what a change takes from its baseline's contract, and for what has been accepted."""

from collections.abc import Iterable, Sequence

from pytest_llmeval.core.text import plural
from pytest_llmeval.model.contract import Acceptance, Loss, LossKind

ACCEPT = '--llmeval-accept="REASON"'
IF_INTENDED = f"If these losses are intended, run pytest --llmeval {ACCEPT}, and commit the baseline."
IF_INTENDED_OF_THE_BASE = (
    f"If these losses are intended, run pytest --llmeval {ACCEPT} --llmeval-baseline=DIR, "
    "with a checkout of the base branch in DIR, and commit the baseline."
)
_MOST_NAMED = 5
_OF_CASES = {
    LossKind.CASE_REMOVED: "removed {} that would not pass now, or cannot be asked again",
    LossKind.CASE_EDITED: "edited the data or the checks of {}, and without the edit the system does worse there "
    "than it did, or cannot be checked",
    LossKind.ASSERTION_REMOVED: "makes fewer assertions on {}",
    LossKind.RETRIED: "asks {} again until an answer will do, which hides the misses",
    LossKind.LABEL_GIVEN: "gives the system a column that the test expects of it, in {}",
    LossKind.KEY_UNCHECKED: "pointed a check away from a key that is still in the answers to {}",
    LossKind.CASE_REPLACED: "removed {} and added one that fails, which may be a rewording. An `id` on each case "
    "would tell",
    LossKind.CASE_OTHER_JUDGE: "has another judge for {}, whose old answers could not be judged again",
    LossKind.JUDGE_LENIENT: "has another judge, which did not fail bad answers to {}, "
    "and so would miss a break. Keep the old judge, or choose a stricter one",
    LossKind.BASE_CONFLICTED: "cannot be compared on {}, for which a merge left the base's baseline with two results",
    LossKind.CASE_RELEASED: "took `critical` or a tag from {} that got worse, put them under a gate, "
    "or skips them without one",
}


def loss_in_words(loss: Loss) -> str:
    """Of what the gate will not pass."""
    if loss.kind is LossKind.CASE_CONFLICTED:
        return f"a merge left the baseline with two results for {_cases(loss)}"
    if loss.kind in _OF_CASES:
        return "the change " + _OF_CASES[loss.kind].format(_cases(loss))
    if loss.kind is LossKind.SYSTEM_REMOVED:
        return f"the change no longer runs {_system(loss)}. If a model or prompt was renamed, give it `was: OLD`"
    if loss.kind is LossKind.RULE_LOOSENED and loss.now:
        return f"the change loosened `{loss.subject}` to `{loss.now}`"
    return f"the change has {_briefly(loss)}"


def acceptance_in_words(suite: str, acceptance: Acceptance) -> str:
    covered = "; ".join(map(_briefly, acceptance.losses))
    return f'Accepted for {suite}: "{acceptance.reason}" ({covered}).'


def _briefly(loss: Loss) -> str:
    cases = plural(len(loss.cases), "case")
    return {
        LossKind.WORSE: f"{loss.subject} of {_system(loss)} on {cases}",
        LossKind.CASE_REMOVED: f"removed {cases}",
        LossKind.CASE_EDITED: f"edited {cases}",
        LossKind.ASSERTION_REMOVED: f"fewer assertions on {cases}",
        LossKind.RETRIED: f"retries of {cases}",
        LossKind.LABEL_GIVEN: f"a label given to the system in {cases}",
        LossKind.KEY_UNCHECKED: f"an unchecked key in {cases}",
        LossKind.ANSWER_SHOWN: f"put the column {loss.subject}, which holds the expected answer, before the system",
        LossKind.CASE_REPLACED: f"replaced {cases}",
        LossKind.CASE_OTHER_JUDGE: f"another judge for {cases}",
        LossKind.JUDGE_LENIENT: f"a judge that passes bad answers to {cases}",
        LossKind.CASE_RELEASED: f"fewer demands on {cases}",
        LossKind.CASE_CONFLICTED: f"a merge conflict over {cases}",
        LossKind.BASE_CONFLICTED: f"the base's merge conflict over {cases}",
        LossKind.CHECK_REMOVED: f"removed the check {loss.subject}",
        LossKind.CHECK_LOOSENED: f"loosened the check {loss.subject} ({loss.now})",
        LossKind.CHECK_UNGATED: f"set `gate: false` on the check {loss.subject}",
        LossKind.JUDGE_UNMEASURED: f"removed the {loss.subject} by which the judge was measured",
        LossKind.RULE_LOOSENED: f"{'loosened' if loss.now else 'dropped'} the rule `{loss.subject}`",
        LossKind.SYSTEM_REMOVED: f"removed {_system(loss)}",
        LossKind.SYSTEM_SAVED: f"put saved answers in the place of {_system(loss)}, which is no longer asked",
        LossKind.SUITE_REMOVED: f"removed the suite {loss.subject}",
    }[loss.kind]


def _system(loss: Loss) -> str:
    return f"{loss.model} ({loss.prompt})" if loss.prompt else loss.model


def _cases(loss: Loss) -> str:
    return f"{plural(len(loss.cases), 'case')} ({some_of(list(loss.cases))})"


def some_of(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more


def removal_in_words(suites: Iterable[str]) -> str:
    return (
        f"The base branch has the suite {', '.join(suites)}, and this change removes it or has pytest skip it. "
        f"Restore it, or run pytest --llmeval {ACCEPT} --llmeval-baseline=DIR, with a checkout of the base in DIR, "
        "and commit what it writes."
    )
