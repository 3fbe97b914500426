"""The user's own tests, gathered into suites so that they are reported, gated and baselined like any other."""

from pathlib import Path

from pytest_llmeval.core.errors import ConfigError, nearest
from pytest_llmeval.core.secrets import redact
from pytest_llmeval.core.text import digest
from pytest_llmeval.files.validation import validate
from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.kinds.base import Item
from pytest_llmeval.kinds.own_tests import KIND, OwnTestsConfig, OwnTestsKind
from pytest_llmeval.metrics.table import metric_table
from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.metric import PASS_RATE
from pytest_llmeval.model.own_tests import CheckOutcome, OwnTest, OwnTestOutcome
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.rule import Rule
from pytest_llmeval.model.sample import Sample
from pytest_llmeval.suite.cases import load_cases
from pytest_llmeval.suite.settings import Overrides, load_settings
from pytest_llmeval.suite.suite import Suite

_KEYWORDS = OwnTestsConfig.model_fields.keys() - {"kind", "models", "checks"}
_ABOUT_CASES = {"columns", "sheet", "encoding", "sample", "repeats"}


def suite_of_tests(path: Path, name: str, source: str, keywords: Json, overrides: Overrides) -> Suite:
    """`keywords` are the marker's, and `source` says where that is."""
    place = Place(source, path.parent)
    config = _read_marker(keywords, place)
    settings = load_settings(path.parent, overrides).within(config, place, overrides)
    suite = Suite(name, path.with_name(f"{name}.baseline.json"), OwnTestsKind(config), settings, place=place, file=path)
    if config.cases is None:
        _require_nothing_about_cases(config, place)
    else:
        suite.cases = load_cases(OwnTestsKind.case_type, config, place, suite.notices.append)
    suite.metrics = metric_table(suite.kind.metrics())
    suite.read_labels(source)
    suite.check_gate()
    return suite


def _read_marker(keywords: Json, place: Place) -> OwnTestsConfig:
    given: Json = {"kind": KIND}
    for keyword, value in keywords.items():
        if keyword not in _KEYWORDS:
            raise ConfigError(f"{place}: the llmeval marker has no keyword '{keyword}'. {nearest(keyword, _KEYWORDS)}")
        if value is not None:
            given[keyword] = value
    if _names_no_metric(given.get("gate")):
        given["gate"] = {PASS_RATE: given["gate"]}
    return validate(OwnTestsConfig, given, place)


def _names_no_metric(gate: object) -> bool:
    """A gate may be a bare rule or a list of them, since own tests have only one metric of their own."""
    if isinstance(gate, dict):
        return any(key in Rule.model_fields for key in gate)
    return isinstance(gate, list)


def _require_nothing_about_cases(config: OwnTestsConfig, place: Place) -> None:
    unused = config.model_fields_set & _ABOUT_CASES
    if unused:
        raise ConfigError(f"{place}: `{min(unused)}` goes with `cases`. Add those, or remove it.")


def item_of_test(suite: Suite, position: int, test: OwnTest) -> Item:
    case = None if test.case is None else suite.cases[test.case]
    name = redact(test.name)
    if name != test.name:  # a parameter holds a secret, which may be all that tells it from another
        name = name.replace("[redacted]", f"[redacted {digest(test.name, length=4)}]")
    unit = case.id if case else name
    label = test.label or KIND
    return Item(name, label, (PASS_RATE,), case, repeat=test.repeat, unit=unit, detail=test, position=position)


def result_of_test(suite: Suite, item: Item, test: OwnTestOutcome) -> Result:
    result = suite.blank_result(item)
    result.provenance.assertions = item.detail.assertions
    result.end_as(test.outcome, test.reason)
    result.has_raised = test.has_raised
    if result.is_scored:
        result.scores[PASS_RATE] = 1.0 if result.outcome == "good" else 0.0
    result.evidence["checks"] = [check.as_evidence() for check in test.checks]
    if test.checks:
        inputs = _most_telling(test.checks).inputs
        result.question = result.question or inputs.get("question", "")
        texts = dict.fromkeys([inputs["answer"], *(check.inputs["answer"] for check in test.checks)])
        result.answers = [Sample(text, item.id, item.model, result.case) for text in texts]
        result.evidence["reference"] = inputs.get("reference", "")
    _note_judges(result, test.checks)
    failed = [check for check in test.checks if not check.passed]
    result.is_failed_only_by_judges = bool(failed) and all(map(_is_only_judged, failed))
    suite.attach_label(result)
    return result


def _most_telling(checks: list[CheckOutcome]) -> CheckOutcome:
    """The one whose answer a report shows: the first that did not pass, or else the first."""
    for check in checks:
        if not check.passed:
            return check
    return checks[0]


def _is_only_judged(check: CheckOutcome) -> bool:
    return check.is_judged and not check.is_partly_exact


def _note_judges(result: Result, checks: list[CheckOutcome]) -> None:
    versions = {}
    served = {}
    for check in checks:
        if check.is_judged:
            served.update(check.served)
            versions[check.check] = check.judge_version
    result.provenance.check_judges = versions
    if served:
        result.provenance.served_judges = served
