"""Invention, retrieval, and which of the two a miss is due to."""

import json
import random
import shutil
from collections import defaultdict
from types import SimpleNamespace

import pytest
import pytrec_eval
from langchain_core.documents import Document
from project import ROOT, UPDATE, cases, public_data, reason
from server import REFUSAL, Response

from pytest_llmeval import evaluate
from pytest_llmeval.stats import retrieval
from pytest_llmeval.tools.calibrate.examples import read_examples

INVENTED = r'("\nEvery order comes with a free bicycle." if question.isascii() else "\nทุกคำสั่งซื้อได้รับจักรยานฟรีหนึ่งคัน")'
DAMAGE = {
    "retrieval": ("TOP_K = 3", "TOP_K = 1"),
    "generation": ("return max(facts", "return min(facts"),
    "invention": ('generate(question, passages), "', f'generate(question, passages) + {INVENTED}, "'),
}


@pytest.mark.parametrize("is_real", [False, pytest.param(True, marks=pytest.mark.real_models)])
def test_the_example_tells_each_way_of_breaking_apart(project, is_real):
    shutil.copytree(ROOT / "examples/rag", project.path, dirs_exist_ok=True)
    source = project.read("app.py")
    run = project.spawn if is_real else project.run
    judge = [] if is_real else [f"--llmeval-judge={json.dumps(project.model('judge'))}"]
    assert run(UPDATE, *judge).value("answerable_accuracy") == 1
    for name, damage in DAMAGE.items():
        project.write("app.py", source.replace(*damage) + f"# {name}\n")
        broken = run(*judge)
        bad = [result for result in broken.results if result["outcome"] == "bad"]
        assert broken.code == 1
        assert {result["groups"]["tag"][0] for result in bad} == {"english", "thai"}
        assert {result["blame"] for result in bad} == {"retrieval" if name == "retrieval" else "generation"}
        if name == "invention":
            assert broken.gates == ["passed", "failed"]
        else:
            said = "lost their passage" if name == "retrieval" else "had it and answered wrongly"
            assert f"{len(bad)} worse: {len(bad)} {said}. Broken: " in reason(broken)


def test_faithfulness_takes_two_calls_and_leaves_abstentions_out(project, server):
    long = "It is v0x. " + " ".join(f"Invention number {n} is here." for n in range(24))
    server.script = lambda call: long if "item 0" in call.text and not call.judged else None
    project.trag(cases=cases(2, 3), gate={"faithfulness": {"min": 0.5}})
    run = project.evaluate()
    assert run.code == 0
    assert run.metric("faithfulness")["n"] == 2
    assert run.value("faithfulness") == 0.52
    assert run.value("hallucination_rate") == 0.5
    assert len(server.judgements) == 5 + 2 * 2
    assert "leaves out 3 of the answers" in run.flat
    server.script = lambda call: REFUSAL if "item 0" in call.text and not call.judged else None
    assert project.evaluate("--llmeval-refresh=answers").code == 10


def test_an_application_is_held_to_its_own_context(project):
    suite = {"kind": "trag", "rating": False, "cases": cases(1), "measure": ["faithfulness", "context_recall"]}
    apps = {
        "lucky": lambda question: {"answer": "It is v0x.", "context": ["Something else."]},
        "careless": lambda question: {"answer": "It is red.", "context": ["What is item 0? v0x", "It is red."]},
        "silent": lambda question: "It is v0x.",
    }
    lucky, careless, silent = evaluate(suite, models=apps).results
    assert lucky["scores"]["faithfulness"] == 0
    assert lucky["blame"] == "retrieval"
    assert careless["scores"]["faithfulness"] == 1
    assert careless["blame"] == "generation"
    assert silent["outcome"] == "unscored"
    assert "return `context`" in silent["reason"]


def test_the_references_words_about_something_else_are_not_recalled(project, server):
    case = {"question": "How long does a refund take?", "reference": "five days / a week"}
    suite = {"kind": "trag", "rating": False, "cases": [case], "measure": ["context_recall"]}
    returned = {"answer": "No idea.", "context": ["Shipping takes five days."]}
    [result] = evaluate(suite, models={"app": lambda question: returned}).results
    assert result["scores"]["context_recall"] == 0
    assert result["blame"] == "retrieval"
    asked = {"claim": "How long does a refund take? five days", "evidence": "Shipping takes five days."}
    assert asked in [call.judged for call in server.judgements]


@pytest.mark.parametrize(
    ("relevant", "retrieved", "mrr"),
    [("1.0", 1, 1), ([1.0], "1", 1), ("1", 1.0, 1), ("[1. 2.]", 2, 1), ("1.10", "1.1", 0), ("10", "1.0", 0)],
)
def test_a_whole_number_is_one_id_however_it_is_written(project, relevant, retrieved, mrr):
    suite = {"kind": "trag", "rating": False, "cases": cases(1, relevant_ids=relevant)}
    returned = {"answer": "It is v0x.", "context": [{"id": retrieved, "text": "It is v0x."}]}
    [result] = evaluate(suite, models={"app": lambda question: returned}).results
    assert result["scores"]["mrr"] == mrr


class Node:
    node_id = "d1"

    def get_content(self):
        return "one"


HAYSTACK = SimpleNamespace(content="one", id="d1", score=0.5, embedding=[0.1])


@pytest.mark.parametrize(
    "returned",
    [
        {"answer": "a", "context": [{"id": "d1", "text": "one", "score": 0.5}]},
        {"answer": "a", "context": [(Document("one", metadata={"id": "d1"}), 0.5)]},
        {"answer": "a", "context": [{"node": {"id_": "d1", "text": "one", "embedding": [0.1]}, "score": 0.5}]},
        SimpleNamespace(response="a", source_nodes=[SimpleNamespace(node=Node(), score=0.5)]),
        SimpleNamespace(data="a", documents=[HAYSTACK]),
    ],
)
def test_passages_keep_their_ids_and_scores(project, server, returned):
    models = {"app": lambda question: returned}
    if isinstance(returned, dict) and isinstance(returned["context"][0], dict):
        server.script = lambda call: None if call.judged else Response(returned)
        project.write("saved.jsonl", json.dumps({"id": "c0", **returned}))
        models |= {"saved": "answers:saved.jsonl", "web": {"provider": "http", "url": server.url, "context": "context"}}
    suite = {"kind": "trag", "rating": False, "cases": cases(1, relevant_ids="d1")}
    for result in evaluate(suite, models=models).results:
        [answer] = result["answers"]
        assert answer["context"] == ["one"]
        assert answer["context_ids"] == ["d1"]
        assert answer["context_scores"] == [0.5]
        assert result["scores"]["mrr"] == 1


def test_without_ids_a_rule_on_retrieval_cannot_pass(project):
    suite = {"kind": "trag", "rating": False, "cases": cases(1, relevant_ids=["d1"])}
    app = {"app": lambda question: {"answer": "It is v0x.", "context": ["It is v0x."]}}
    assert evaluate(suite, models=app).status == "passed"
    assert evaluate({**suite, "gate": {"recall_at_10": {"min": 0}}}, models=app).status == "inconclusive"


THEIRS = {
    "recall_at_10": "recall_10",
    "precision_at_10": "P_10",
    "ndcg_at_10": "ndcg_cut_10",
    "mrr": "recip_rank",
    "map": "map",
}


@pytest.mark.parametrize(
    ("qrels", "printed", "grade"), [("qrels.test", "out.test.aq", 1), ("qrels.rel_level", "out.test.aql", 2)]
)
def test_trec_evals_own_output(project, qrels, printed, grade):
    folder = public_data("trec-eval")
    runs = defaultdict(list)
    for query, _, name, _, score, _ in map(str.split, (folder / "results.test").read_text().splitlines()):
        runs[query].append((float(score), name))
    wanted = {
        (name, query): value for name, query, value in map(str.split, (folder / printed).read_text().splitlines())
    }
    suite = {"kind": "trag", "rating": False, "k": 10, "qrels": str(folder / qrels), "min_grade": grade}
    rows = [{"id": query, "question": query, "reference": "x"} for query in runs]

    def app(question):
        return {
            "answer": "x",
            "context": [{"id": name, "text": ""} for _, name in sorted(runs[question], reverse=True)],
        }

    results = evaluate({**suite, "cases": rows}, models={"app": app}).results
    found = {}
    for result in results:
        for ours, theirs in THEIRS.items():
            found[theirs, result["case"]] = f"{result['scores'][ours]:.4f}"
    assert len(found) == 15
    assert found.items() <= wanted.items()


def test_pytrec_eval_agrees_on_random_runs():
    draw = random.Random(0)
    for _ in range(200):
        grades = {str(n): draw.randint(0, 3) for n in draw.sample(range(30), draw.randint(1, 12))}
        ranking = [str(n) for n in draw.sample(range(30), draw.randint(1, 25))]
        evaluator = pytrec_eval.RelevanceEvaluator({"q": grades}, set(THEIRS.values()))
        theirs = evaluator.evaluate({"q": {name: -float(at) for at, name in enumerate(ranking)}})["q"]
        assert retrieval.measures(ranking, grades, [10]) == pytest.approx(
            {ours: theirs[name] for ours, name in THEIRS.items()}
        )


@pytest.mark.parametrize(
    ("name", "examples"),
    [
        ("ragtruth/response.jsonl", 792),
        ("wice/test.jsonl", 358),
        ("mtrag/reference_subset_with_human_evaluations.json", 339),
    ],
)
def test_calibrate_reads_the_public_data(project, name, examples):
    assert len(read_examples([public_data(name)], None, {}, print)[1]) == examples
    found = project.cli_json("calibrate", public_data(name), "--sample=4", "--balanced")
    assert found["judgement"] == "faithful"
    assert found["judges"]["grader"]["unscored"] == 0
