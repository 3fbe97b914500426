"""The user's own tests, gathered into suites so that they are reported, gated and baselined like any other."""

import json
from pathlib import Path

from pytest_llmeval.baseline.pair import pair
from pytest_llmeval.core.errors import ConfigError, nearest
from pytest_llmeval.files.validation import validate
from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.kinds.base import Item
from pytest_llmeval.kinds.own_tests import KIND, OwnTestsConfig, OwnTestsKind
from pytest_llmeval.metrics.table import metric_table
from pytest_llmeval.model.baseline import Baseline
from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.metric import PASS_RATE
from pytest_llmeval.model.pair import Pair
from pytest_llmeval.model.rule import Rule
from pytest_llmeval.model.sample import Sample
from pytest_llmeval.suite.cases import load_cases
from pytest_llmeval.suite.settings import Overrides, load_settings
from pytest_llmeval.suite.suite import Suite

_KEYWORDS = OwnTestsConfig.model_fields.keys() - {"kind", "models", "checks", "top_up"}
_ABOUT_CASES = {"columns", "sheet", "encoding", "sample", "repeats"}


def suite_of_tests(path: Path, name: str, source: str, keywords: Json, overrides: Overrides) -> Suite:
    """`keywords` are the marker's. A gate may leave out its metric, since there is only one of its own."""
    place = Place(source, path.parent)
    for key in keywords.keys() - _KEYWORDS:
        raise ConfigError(f"{place}: the llmeval marker has no keyword '{key}'. {nearest(key, _KEYWORDS)}")
    gate = keywords.get("gate")
    if isinstance(gate, list) or (isinstance(gate, dict) and gate.keys() & Rule.model_fields.keys()):
        keywords = {**keywords, "gate": {PASS_RATE: gate}}
    config = validate(OwnTestsConfig, {"kind": KIND, **{k: v for k, v in keywords.items() if v is not None}}, place)
    settings = load_settings(path.parent, overrides).within(config, place, overrides)
    suite = Suite(name, path.with_name(f"{name}.baseline.json"), OwnTestsKind(config), settings, place=place, file=path)
    if config.cases is None and (unused := sorted(config.model_fields_set & _ABOUT_CASES)):
        raise ConfigError(f"{place}: `{unused[0]}` goes with `cases`. Add those, or remove it.")
    if config.cases is not None:
        suite.cases = load_cases(OwnTestsKind.case_type, config, place, suite.notices.append)
    suite.metrics = metric_table(suite.kind.metrics())
    suite.read_labels(source)
    suite.check_gate()
    return suite


def item_of_test(suite: Suite, position: int, name: str, case: int | None, repeat: int, label: str) -> Item:
    own = None if case is None else suite.cases[case]
    return Item(name, label or KIND, (PASS_RATE,), own, repeat=repeat, unit=own.id if own else name, position=position)


def pair_of_test(suite: Suite, item: Item, told: str, baseline: Baseline) -> Pair:
    outcome = json.loads(told)
    result = suite.blank_result(item)
    result.end_as(outcome["outcome"], outcome["reason"])
    if result.outcome in ("good", "bad"):
        result.scores[PASS_RATE] = float(result.outcome == "good")
    checks = result.evidence["checks"] = outcome["checks"]
    if checks:
        shown = next((each for each in checks if not each.get("passed")), checks[0])["inputs"]
        result.question = result.question or shown.get("question", "")
        result.answers = [Sample(shown["answer"], item.id, item.model, result.case)]
        result.evidence["reference"] = shown.get("reference", "")
    suite.attach_label(result)
    judged = (each for each in checks if "error" not in each and (each["check"] != "checks" or "verdicts" in each))
    result.provenance.check_judges = {each["check"]: each["judge_version"] for each in judged}
    if served := {name: version for each in checks for name, version in each.pop("served", {}).items()}:
        result.provenance.served_judges = served
    # A test cannot be run again on old answers, so another judge's results stay as they are.
    return pair(result, baseline.results.get(item.id))
