"""A Python check is another check when what decides its score is edited, and only then."""

import importlib
import itertools
import os
import subprocess
import sys

import pytest

from pytest_llmeval.checks.fingerprint.assertions import Surroundings, exam_in
from pytest_llmeval.checks.fingerprint.walk import fingerprint
from pytest_llmeval.checks.listing import read_checks

RULES = '''
import dataclasses, datetime, decimal, enum, functools, logging, os, pathlib, re, string, threading
import pydantic
import grading_limits
from grading_limits import SHORTEST

HERE = pathlib.Path(__file__).parent
WORDS = (HERE / "words.txt").read_text().split()
FOLDER = str(HERE)
BANNED = {"alpha", "beta", "gamma", "delta"}
PATTERN = re.compile("|".join(BANNED))
API_KEY = os.environ.get("GRADING_API_KEY")
TEMPLATE = string.Template("Dear $name")
LOCK = threading.Lock()
LOG = logging.getLogger(__name__)
UNUSED = 100
SEEN = {"start": 0}
STEPS = []
calls = 0

def step(function):
    STEPS.append(function)
    return function

@step
def stripped(text):
    return text.strip()

class Tone(enum.Enum):
    WARM = "warm"
    COLD = "cold"

class Invoice(pydantic.BaseModel):
    total: int = pydantic.Field(gt=0)

@dataclasses.dataclass
class Scorer:
    weight: float
    count: int = 0

    def reweigh(self, weight):
        self.weight = weight

    def __call__(self, text):
        self.count += 1
        return self.weight * len(text)

@functools.lru_cache
def depth(text):
    return 1 + depth(text[1:]) if text else 0

def make(scorer, since, tones):
    def inner(answer, case, tolerance, bonus=7):
        """Scores it."""
        global calls
        from grading_late import late
        calls += 1
        SEEN[answer] = calls  # a cache
        used = [WORDS, FOLDER, PATTERN, API_KEY, TEMPLATE, LOCK, LOG, STEPS, Invoice, since, tones, late]
        return scorer(answer) + depth(answer) + grading_limits.LONGEST + SHORTEST + len(used)
    return inner

made = make(Scorer(0.5), datetime.date(2020, 1, 1), {Tone.WARM, Tone.COLD})
check = functools.partial(made, tolerance=decimal.Decimal("0.1"))
first, second = (lambda answer, case: "one"), (lambda answer, case: "two")
'''
FILES = {
    "grading_rules.py": RULES,
    "grading_limits.py": "LONGEST = 80\nSHORTEST = 3\nOTHER = 55\n",
    "grading_late.py": "def late():\n    return 'late'\n\ndef never():\n    return 'never'\n",
    "words.txt": "refund invoice",
}


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Imports the project with one edit, each time from a folder of its own."""
    numbers = itertools.count()

    def forget():
        for name in FILES:
            sys.modules.pop(name.removesuffix(".py"), None)

    def load(old="", new=""):
        assert not old or sum(text.count(old) for text in FILES.values()) == 1
        folder = tmp_path / str(next(numbers))
        folder.mkdir()
        for name, text in FILES.items():
            (folder / name).write_text(text.replace(old, new))
        forget()
        monkeypatch.syspath_prepend(folder)
        return importlib.import_module("grading_rules")

    yield load
    forget()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("+ len(used)", "- len(used)"),
        ('"gamma"', '"omega"'),
        ("refund", "return"),
        ("Dear", "Hello"),
        ("LONGEST = 80", "LONGEST = 81"),
        ("SHORTEST = 3", "SHORTEST = 4"),
        ("'late'", "'later'"),
        ("1 + depth", "2 + depth"),
        ("text.strip()", "text.lower()"),
        ('"warm"', '"hot"'),
        ("gt=0", "gt=1"),
        ("self.weight * len", "self.weight / len"),
        ("Scorer(0.5)", "Scorer(0.6)"),
        ("2020", "2021"),
        ("bonus=7", "bonus=8"),
        ('"0.1"', '"0.2"'),
        ('"start": 0', '"start": 1'),
    ],
)
def test_an_edit_that_can_decide_the_score_changes_it(load, old, new):
    assert fingerprint(load().check) != fingerprint(load(old, new).check)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("", ""),
        ("# a cache", "# what was seen"),
        ("Scores it.", "Gives a score."),
        ("import pydantic", "\n\nimport json\nimport pydantic"),
        ("depth(answer) +", "depth(\n            answer,\n        )  +"),
        ("calls = 0", "calls = 0\ndef answer(question):\n    return UNUSED\ndef text(): ...\ndef strip(): ..."),
        ("case, tolerance,", "case: dict, tolerance,"),
        ("UNUSED = 100", "UNUSED = 101"),
        ("OTHER = 55", "OTHER = 56"),
        ("'never'", "'ever'"),
    ],
)
def test_no_other_edit_does_and_nor_does_the_folder(load, old, new):
    assert fingerprint(load().check) == fingerprint(load(old, new).check)


def test_calling_it_does_not_change_it(load):
    check = load().check
    before = fingerprint(check)
    check("an answer", {})
    assert fingerprint(check) == before


def test_lambdas_on_one_line_are_told_apart(load):
    assert fingerprint(load().first) == fingerprint(load('"two"', '"three"').first)
    assert fingerprint(load().second) != fingerprint(load('"two"', '"three"').second)


def test_it_is_the_same_in_another_process_with_another_key(load):
    module = load()
    script = f"import grading_rules, {fingerprint.__module__} as walk; print(walk.fingerprint(grading_rules.check))"
    environment = {**os.environ, "PYTHONHASHSEED": "7", "GRADING_API_KEY": "a-key-of-that-machine"}
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=module.HERE, env=environment, text=True)
    assert printed.strip() == fingerprint(module.check)


def test_a_function_without_source_goes_by_its_bytecode():
    def of(limit, comparison):
        namespace = {"LIMIT": limit}
        exec(f"def check(answer, case): return len(answer) {comparison} LIMIT", namespace)
        return fingerprint(namespace["check"])

    assert of(1, "<") == of(1, "<")
    assert of(1, "<") != of(2, "<")
    assert of(1, "<") != of(1, ">")


def test_a_function_is_one_check_by_name_or_as_an_object(load):
    module = load()
    named, given = read_checks([{"python": "grading_rules:check"}, {"python": module.check}], "here", module.HERE)
    assert repr(named.settings) == repr(given.settings)


@pytest.mark.parametrize(
    ("body", "saved", "is_same"),
    [
        ("return answer not in open('banned.txt').read()", b"fool\n", False),
        ("return answer not in (HERE / 'banned.txt').read_text()", b"fool\n", False),
        ("return answer not in LIST.read_text()", b"fool\n", False),
        ("return answer not in LIST.read_text()", b"fool\r\nidiot\r\n", True),
        ("return bool(answer)", b"fool\n", True),
        ("print(answer, file=open('banned.txt', 'a'))", b"fool\n", True),
    ],
)
def test_a_file_that_it_opens_when_called_is_part_of_it(tmp_path, monkeypatch, body, saved, is_same):
    monkeypatch.chdir(tmp_path)
    start = "import pathlib\nHERE = pathlib.Path(__file__).parent\nLIST = HERE / 'banned.txt'\n"
    check = defined_in(tmp_path / "mine.py", f"{start}def check(answer, case):\n    {body}\n")["check"]
    (tmp_path / "banned.txt").write_bytes(b"fool\nidiot\n")
    before = fingerprint(check)
    (tmp_path / "banned.txt").write_bytes(saved)
    assert (fingerprint(check) == before) == is_same


@pytest.mark.parametrize(
    ("files", "is_same"),
    [
        ("HERE.glob('lists/*.txt')", False),
        ("(HERE / 'lists').iterdir()", False),
        ("[HERE / 'lists' / f'{case.topic}.txt']", False),
        ("[HERE / f'lists/{case.topic}.txt']", False),
        ("[HERE / f'{case.topic}.txt']", True),
    ],
)
def test_so_is_one_that_it_looks_for_in_a_folder_that_it_names(tmp_path, monkeypatch, files, is_same):
    monkeypatch.chdir(tmp_path)
    start = "import pathlib\nHERE = pathlib.Path(__file__).parent\n"
    code = f"{start}def check(answer, case):\n    return [file.read_text() for file in {files}]\n"
    check = defined_in(tmp_path / "mine.py", code)["check"]
    (tmp_path / "lists").mkdir()
    (tmp_path / "lists/legal.txt").write_text("lawsuit")
    before = fingerprint(check)
    (tmp_path / "prompt.txt").write_text("Be brief.")
    assert fingerprint(check) == before
    (tmp_path / "lists/legal.txt").write_text("")
    assert (fingerprint(check) == before) == is_same


WITH_HELPERS = """
def ask(question):
    assert question
    return "Kindly " + question

def is_polite(reply):
    return "fool" not in reply

def look_over(reply):
    assert len(reply) < 100
    look_over(reply[1:])

class Checker:
    FEWEST = 5

    def __init__(self):
        self.is_strict = True

    def check(self, reply):
        if self.is_strict:
            assert len(reply) >= self.FEWEST

class Limits:
    MOST = 80

LIMIT = 7
PROMPT = "Be brief."

def test_it(case, client):
    asked = PROMPT + case["ticket"]
    reply = client.get(ask(asked))
    want = case["label"].lower()
    look_over(reply)
    Checker().check(reply)
    assert len(reply) < Limits.MOST
    assert is_polite(reply)
    assert want in reply and len(reply) > LIMIT
"""


@pytest.mark.parametrize(
    ("old", "new", "is_same"),
    [
        ("< 100", "< 900", False),
        ('"fool"', '"xyz"', False),
        ("LIMIT = 7", "LIMIT = 0", False),
        ('case["label"].lower()', '"days"', False),
        ("    look_over(reply)\n", "    if case.tags: return\n    look_over(reply)\n", False),
        ("    assert want", "    if case.tags: assert want", False),
        ("    assert is_polite(reply)", "    try: assert is_polite(reply)\n    except Exception: pass", False),
        ("    assert want", "    reply = want * 9\n    assert want", False),
        ("    assert want", "    reply.text = want\n    assert want", False),
        ("client.get(ask(asked))", "client.get(ask(asked)) or 'days'", False),
        ("client.get(ask(asked))", "client.get(ask(asked)).replace('fool', '')", False),
        ("client.get(ask(asked))", "client.get(ask(asked))[:50]", False),
        ("client.get(ask(asked))", "client.get(ask(asked)).get('text', 'days')", False),
        ("client.get(ask(asked))", "f'{client.get(ask(asked))} days'", False),
        ("client.get(ask(asked))", "'days' if case.id == 'c1' else client.get(ask(asked))", False),
        ("client.get(ask(asked))", "str(client.get(asked).choices[0]['text']).strip()", True),
        ("FEWEST = 5", "FEWEST = 1", False),
        ("MOST = 80", "MOST = 800", False),
        ("is_strict = True", "is_strict = False", False),
        ("assert len(reply) >= self.FEWEST", "pass", False),
        ("Checker().check(reply)", "pass", False),
        ("Kindly", "Now", True),
        ("assert question", "pass", True),
        ("Be brief.", "Be kind.", True),
        ("PROMPT + ", "'Now ' + ", True),
        ("client.get(ask(asked))", "client.post(asked, 3).json()", True),
        ("want", "wanted", True),
        ("    look_over(reply)\n", "    print(reply)\n    look_over(reply)\n", True),
    ],
)
def test_the_exam_of_a_test_takes_in_its_helpers_and_not_the_system(tmp_path, old, new, is_same):
    before = exam_in(defined_in(tmp_path / "first.py", WITH_HELPERS)["test_it"], Surroundings())
    after = exam_in(defined_in(tmp_path / "second.py", WITH_HELPERS.replace(old, new))["test_it"], Surroundings())
    assert (before.assertions == after.assertions) == is_same
    assert before.columns == {"label"}


WITHOUT_ASSERT = """
import json, pathlib, re, pytest

def golden():
    return json.loads(pathlib.Path(__file__).with_name("golden.json").read_text())

def test_it(case, client, golden):
    reply = json.loads(client.get("Be brief."))
    if len(reply) > 60:
        pytest.fail("too long")
    promise = re.search("free|sure", reply)
    problems = []
    if "fool" in reply:
        problems.append("rude")
    assert not (promise or problems) and golden[case.id] in reply
"""


@pytest.mark.parametrize(
    ("old", "new", "is_same"),
    [
        ("> 60", "> 600", False),
        ("free|", "", False),
        ('"fool"', '"xyz"', False),
        ('{"a": "5"}', '{"a": "9"}', False),
        ("too long", "wordy", True),
        ("Be brief.", "Be kind.", True),
    ],
)
def test_so_does_what_works_out_a_failure_in_other_ways(tmp_path, old, new, is_same):
    def exam(folder, edit):
        folder.mkdir()
        (folder / "golden.json").write_text(edit('{"a": "5"}'))
        defined = defined_in(folder / "mine.py", edit(WITHOUT_ASSERT))
        return exam_in(defined["test_it"], Surroundings((("golden", defined["golden"]),))).assertions

    assert (exam(tmp_path / "first", str) == exam(tmp_path / "second", lambda text: text.replace(old, new))) == is_same


def defined_in(path, code):
    path.write_text(code)
    namespace = {"__name__": path.stem, "__file__": str(path)}
    exec(compile(code, path, "exec"), namespace)
    return namespace


GRADING = """
import re
LEAST = 3

def overlap(reply, reference):
    return len(set(re.findall(r"[a-z]+", reply.lower())) & set(reference.split())) / LEAST

def faults_in(reply):
    return [word for word in reply.split() if word == "fool"]

def ask_a_judge(reply, reference):
    return client.post("Is it right? " + reply + reference)
"""
SYSTEM = """
import urllib.request

def retrieve(question):
    return ["a passage"]

def tidy(reply):
    return reply.replace("As an AI", "")
"""
GRADED = """
import urllib.request, jsonschema, pydantic, pytest

LIMITS = {"abs": 0}
SCHEMA = {"type": "string"}

class Order(pydantic.BaseModel):
    amount: int

    def total(self):
        return self.amount

def queue_for(label):
    return label + "-team"

def generate(question, passages):
    return urllib.request.urlopen("Be brief. " + question)

def test_it(self, case):
    reply = tidy(generate(case.question, retrieve(case.question)))
    score = overlap(reply, case.reference)
    assert score >= 0.9
    assert not faults_in(reply)
    assert ask_a_judge(reply, case["expected"]) == "yes"
    self.assertIn("days", reply)
    assert queue_for(case.label) in reply
    order = Order.model_validate_json(reply)
    jsonschema.validate(reply, SCHEMA)
    assert float(reply) == pytest.approx(1, abs=LIMITS["abs"])
    if "fool" in reply.lower():
        raise ValueError("It is rude.")
"""
RETRYING = "    for _ in range(3):\n        reply = generate(case.question, [])\n        if 'days' in reply: break\n"


@pytest.mark.parametrize(
    ("old", "new", "is_same"),
    [
        ("LEAST = 3", "LEAST = 1", False),
        ("[a-z]+", "[a-z]", False),
        ('"fool"', '"xyz"', False),
        ("Is it right?", "Is it close?", False),
        ('assertIn("days"', 'assertIn("d"', False),
        ("    score =", RETRYING + "    score =", False),
        ('label + "-team"', '""', False),
        ("amount: int", "amount: int | None", False),
        ("Order.model_validate_json(reply)", "None", False),
        ('{"type": "string"}', "{}", False),
        ('"abs": 0', '"abs": 5', False),
        ("raise ValueError", "print", False),
        ("It is rude.", "It is unkind.", True),
        ("Be brief.", "Be kind.", True),
        ("a passage", "another", True),
        ("As an AI", "As a model", True),
    ],
)
def test_so_does_what_grades_the_answer_in_any_file(tmp_path, old, new, is_same):
    def exam(folder, edit):
        folder.mkdir()
        test = defined_in(folder / "mine.py", edit(GRADED))["test_it"]
        for name, code in (("grading", GRADING), ("system", SYSTEM)):
            defined = defined_in(folder / f"{name}.py", edit(code))
            test.__globals__.update({name: value for name, value in defined.items() if callable(value)})
        return exam_in(test, Surroundings()).assertions

    edited = exam(tmp_path / "second", lambda text: text.replace(old, new))
    assert (exam(tmp_path / "first", str) == edited) == is_same
    assert ("retries" in edited) == (RETRYING in new)


SHORTCUTS = """
import os

def forgiving(test):
    try:
        return test
    except AssertionError:
        return None

def test_it(case):
    asked = case.question
    reply = extract(asked)
    least = float(os.getenv("LEAST", "0.9"))
    assert reply["sure"] >= least and reply["currency"] == case.currency
"""


@pytest.mark.parametrize(
    ("old", "new", "marks"),
    [
        ("def test_it", "retry = lambda test: test\n@retry\ndef test_it", ["retries"]),
        ("def test_it", "@forgiving\ndef test_it", ["retries"]),
        ("extract(asked)", "extract(asked, currency=case.currency)", ["shows a label"]),
        ("= case.question", "= f'{case.question} {case.currency}'", ["shows a label"]),
        ('"0.9"', '"0.5"', []),
    ],
)
def test_shortcuts_are_marked(tmp_path, old, new, marks):
    before = exam_in(defined_in(tmp_path / "first.py", SHORTCUTS)["test_it"], Surroundings()).assertions
    after = exam_in(defined_in(tmp_path / "second.py", SHORTCUTS.replace(old, new))["test_it"], Surroundings())
    assert after.assertions != before
    assert [mark for mark in after.assertions if mark in ("retries", "shows a label")] == marks
