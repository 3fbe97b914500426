"""The user's own tests, gathered into suites so that they are reported, gated and baselined like any other."""

from pathlib import Path
from typing import Any

from pytest_llmeval.core.errors import ConfigError, nearest
from pytest_llmeval.files.validation import validate
from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.kinds.base import Item
from pytest_llmeval.kinds.config import Rule
from pytest_llmeval.kinds.own_tests import KIND, OwnTestsConfig, OwnTestsKind
from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.sample import Sample
from pytest_llmeval.run.baseline_file import Entries
from pytest_llmeval.suite.cases import load_cases
from pytest_llmeval.suite.settings import Overrides, load_settings
from pytest_llmeval.suite.suite import Suite

METRIC = "pass_rate"
_KEYWORDS = OwnTestsConfig.model_fields.keys() - {"kind", "models", "checks", "top_up"}
_ABOUT_CASES = {"columns", "sheet", "encoding", "sample", "repeats"}


def suite_of_tests(path: Path, name: str, source: str, keywords: Json, overrides: Overrides) -> Suite:
    """`keywords` are the marker's. A gate may leave out its metric, since there is only one of its own."""
    place = Place(source, path.parent)
    for key in keywords.keys() - _KEYWORDS:
        raise ConfigError(f"{place}: the llmeval marker has no keyword '{key}'. {nearest(key, _KEYWORDS)}")
    gate = keywords.get("gate")
    if isinstance(gate, list) or (isinstance(gate, dict) and gate.keys() & Rule.model_fields.keys()):
        keywords = {**keywords, "gate": {METRIC: gate}}
    config = validate(OwnTestsConfig, {"kind": KIND, **{k: v for k, v in keywords.items() if v is not None}}, place)
    settings = load_settings(path.parent, overrides).within(config, place, overrides)
    suite = Suite(name, path.with_name(f"{name}.baseline.json"), OwnTestsKind(config), settings, place=place, file=path)
    if config.cases is None and (unused := sorted(config.model_fields_set & _ABOUT_CASES)):
        raise ConfigError(f"{place}: `{unused[0]}` goes with `cases`. Add those, or remove it.")
    if config.cases is not None:
        suite.cases = load_cases(OwnTestsKind.case_type, config, place, suite.notices.append)
    suite.read_labels(source)
    suite.check_gate()
    return suite


def item_of_test(suite: Suite, position: int, name: str, case: int | None, repeat: int, label: str) -> Item:
    own = None if case is None else suite.cases[case]
    return Item(name, label or KIND, (METRIC,), own, repeat=repeat, unit=own.id if own else name, position=position)


def result_of_test(suite: Suite, item: Item, outcome: dict[str, Any], baseline: Entries) -> Result:
    result = suite.blank_result(item)
    result.outcome, result.reason = outcome["outcome"], outcome["reason"]
    if result.outcome in ("good", "bad"):
        result.scores[METRIC] = float(result.outcome == "good")
    checks = result.evidence["checks"] = outcome["checks"]
    if checks:
        shown = next((each for each in checks if not each.get("passed")), checks[0])["inputs"]
        result.question = result.question or shown.get("question", "")
        result.answers = [Sample(shown["answer"], item.id, item.model, result.case)]
        result.evidence["reference"] = shown.get("reference", "")
    if suite.labels:
        suite.labels.attach(result)
    result.baseline = earlier = baseline.get(item.id)
    judged = (each for each in checks if "error" not in each and (each["check"] != "checks" or "verdicts" in each))
    result.data["judges"] = {each["check"]: each["judge_version"] for each in judged}
    if served := {name: version for each in checks for name, version in each.pop("served", {}).items()}:
        result.data["served"] = served
    if earlier and not result.is_judged_like(earlier):
        # A test cannot be run again on old answers, so under another judge it counts as edited.
        earlier.case_version = "another judge"
    return result
