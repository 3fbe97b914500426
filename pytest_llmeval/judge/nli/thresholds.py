"""Where each NLI model's chances turn into verdicts."""

from dataclasses import dataclass, replace

from pytest_llmeval.providers.local.nli import Entailment

SURE = 0.95
"""A chance beyond which a cascade asks no other judge."""


@dataclass(frozen=True)
class Thresholds:
    """The defaults are cautious ones, for a model that has not been measured."""

    agrees: float = 0.5
    """The entailment of the reference that makes an answer right, when it does not quote it."""
    disputes: float = 0.5
    """The contradiction that makes an answer wrong, though it quotes the reference."""
    rules_out: float = 0.8
    """The contradiction of the reference alone that does so, though it follows beside the question."""
    supports: float = 0.25
    supports_alike: float = 0.25
    """The entailment that is enough for a claim whose wording, names and numbers are all in the evidence."""
    alike: float = 0.6
    """The share of a claim's letter triples that the evidence must hold for that."""
    refutes: float = 0.5
    grounded: float = 0.25
    """The entailment that makes a statement faithful to a context that has most of its words, and its numbers."""
    grounded_new: float = 0.9
    """The same for any other statement."""
    declines: float = 0.5
    admissions: tuple[str, ...] = ("The speaker does not know or cannot say.",)
    """What follows from a reply that declines. Each model has wordings that it understands."""


# From benchmarks/nli_thresholds.py, on the tuning part of each data set.
FITTED = {
    "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli": Thresholds(
        supports=0.3,
        supports_alike=0.01,
        alike=0.55,
        grounded=0.04,
        admissions=("There is no information about this.", "The answer is unknown."),
    ),
}


def fitted_for(model: str) -> Thresholds | None:
    """By the last part of the name, so that a copy in a folder or under a mirror keeps them."""
    for name, thresholds in FITTED.items():
        if _last_part(name) == _last_part(model):
            return thresholds
    return None


def thresholds_of(judge: Entailment) -> Thresholds:
    thresholds = fitted_for(judge.name) or Thresholds()
    if "threshold" not in judge.options.model_fields_set:
        return thresholds
    given = judge.options.threshold
    return replace(thresholds, supports=given, supports_alike=given, grounded=given)


def _last_part(model: str) -> str:
    return model.replace("\\", "/").rstrip("/").rpartition("/")[2].lower()
