"""From trials to figures."""

from collections.abc import Sequence

from pytest_llmeval.core.text import shorten
from pytest_llmeval.model.decision import Status
from pytest_llmeval.model.estimate import Estimate
from pytest_llmeval.model.notice import Notice, note
from pytest_llmeval.model.result import Result
from pytest_llmeval.run.damage import CHANGES, REMEDIES
from pytest_llmeval.stats import intervals
from pytest_llmeval.tools.audit.findings import ChangeFindings, Example
from pytest_llmeval.tools.audit.trials import Trial

_MOST_EXAMPLES = 2
_LONGEST_EXAMPLE = 600


class TrialOutcomes:
    """The trials of one suite."""

    def __init__(self, trials: Sequence[Trial]) -> None:
        self.trials = trials
        self.harmful: list[Trial] = []
        self.harmless: list[Trial] = []
        self.unscored: list[Trial] = []
        for trial in trials:
            if not trial.changed.is_scored:
                self.unscored.append(trial)
            elif trial.is_harmless:
                self.harmless.append(trial)
            else:
                self.harmful.append(trial)

    def status(self, min_caught: float) -> Status:
        """Damage that went unscored may have been caught or missed, and decides nothing either way."""
        caught = len([trial for trial in self.harmful if trial.is_noticed])
        unknown = len([trial for trial in self.unscored if not trial.is_harmless])
        required = min_caught * (len(self.harmful) + unknown)
        if caught + unknown < required:
            return "failed"
        if self.harmful and caught >= required:
            return "passed"
        return "inconclusive"

    def notes(self) -> list[Notice]:
        notes = []
        ungated = [trial for trial in self.harmful if trial.changed.outcome == "bad" and not trial.is_noticed]
        if ungated:
            text = f"{len(ungated):,} of those missed are marked bad, but no rule reads that score. Add one to `gate`."
            notes.append(note("audit-ungated", text))
        if self.unscored:
            text = f"{len(self.unscored):,} unscored, and in no figure: {self.unscored[0].changed.reason}"
            notes.append(note("audit-unscored", text))
        if not self.trials:
            text = "No answer of this run is judged good by the suite as it now stands, so none could be damaged."
            notes.append(note("audit-nothing-good", text))
        return notes


def share_rejected(trials: Sequence[Trial]) -> Estimate:
    rejections = []
    cases = []
    for trial in trials:
        rejections.append(1.0 if trial.is_noticed else 0.0)
        cases.append(trial.original.case)
    return intervals.rate(rejections, cases)


def by_change(trials: Sequence[Trial]) -> list[ChangeFindings]:
    findings = []
    for change in CHANGES:
        of_change = [trial for trial in trials if trial.change is change]
        if of_change:
            examples = _examples_of_mistakes(of_change)
            findings.append(ChangeFindings(change.__name__, share_rejected(of_change), examples, REMEDIES.get(change)))
    return findings


def _examples_of_mistakes(trials: Sequence[Trial]) -> list[Example]:
    examples: list[Example] = []
    for trial in trials:
        should_be_noticed = not trial.is_harmless
        if trial.is_noticed != should_be_noticed and len(examples) < _MOST_EXAMPLES:
            examples.append(_example(trial))
    return examples


def _example(trial: Trial) -> Example:
    return Example(
        case=trial.original.case,
        answer=shorten(_said_and_done(trial.original), _LONGEST_EXAMPLE),
        changed=shorten(_said_and_done(trial.changed), _LONGEST_EXAMPLE),
        question=shorten(trial.original.question, _LONGEST_EXAMPLE),
        reason=shorten(trial.changed.reason, _LONGEST_EXAMPLE),
    )


def _said_and_done(result: Result) -> str:
    tools = []
    for answer in result.answers:
        for call in answer.tool_calls:
            tools.append(call["name"])
    said = result.answers[-1].text
    return f"{said} [called {', '.join(tools)}]" if tools else said
