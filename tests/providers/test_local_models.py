"""Real small models, in this process and behind real servers. These assert on the protocol, never on a verdict."""

import os
import shutil
import subprocess
import sys
import time
import urllib.request
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import pytest
from project import ROOT, cases
from server import free_port

from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.model.calls import Reply, Request
from pytest_llmeval.providers.local.hf import HuggingFace
from pytest_llmeval.providers.local.precision import processor_dtype
from pytest_llmeval.providers.spec import Spec

SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"
NLI = "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"
needs_torch = pytest.mark.skipif(not find_spec("torch"), reason="torch is absent; install the `local` extra")
NO_TORCH = "import sys\nsys.modules['torch'] = None\n"


@pytest.mark.real_models
@needs_torch
def test_local_models_take_turns_in_batches_and_a_rerun_loads_none(project):
    base = {"provider": "hf", "model": "distilbert/distilgpt2", "max_tokens": 6}
    chat = {"provider": "hf", "model": SMOL, "max_tokens": 6, "device_map": "auto"}
    project.settings(base=base, prod=chat, grader=f"nli:{NLI}")
    project.trag(cases=cases(2, 1), models=["prod", "base"], gate="report")
    run = project.spawn()
    assert run.code == 0, run.out
    assert run.suite["unscored"] == 0, run.out
    assert sorted(run.report["loads"]) == [SMOL, NLI, "distilbert/distilgpt2"]
    assert {answer["batch"] for result in run.results for answer in result["answers"]} == {3}
    assert all(result["answer"] for result in run.results if result["model"] == "prod")
    assert "come from batches" in run.flat
    figures = run.figures()
    project.write("conftest.py", NO_TORCH)
    again = project.spawn()
    assert again.report["loads"] == []
    assert again.figures() == figures


@pytest.mark.real_models
@needs_torch
def test_a_model_that_is_too_small_is_refused_as_a_judge(project):
    project.settings(grader={"provider": "hf", "model": SMOL, "max_tokens": 30})
    project.trag(2)
    run = project.spawn()
    assert (run.code, run.outcomes) == (10, ["unscored"] * 2)
    assert "built-in examples wrong, so it may not judge" in run.flat


SAME_AS_PLAIN = f"""
import threading
from pytest_llmeval.model.calls import Request
from pytest_llmeval.providers.local.base import GenerationOptions
from pytest_llmeval.providers.local.causal import CausalModel
options = GenerationOptions(model="{SMOL}", dtype="float32", max_tokens=14)
model = CausalModel(options.model, options, threading.Event())
asked = ["Say yes.", "Say yes, and then tell a story.", "What is 2 + 2?", "What is 2 + 3?", "Name a long river."]
asked += ["What is the capital of France?", "What is the capital of Italy? One word."]  # these end early
batch = [Request([dict(role="user", content=text)]) for text in asked]
replies = model.generate(batch, options)
assert {{reply.finish for reply in replies}} == {{"stop", "length"}}
for request, reply in zip(batch, replies):
    tokens = model._tokenizer.apply_chat_template(request.messages, add_generation_prompt=True, return_tensors="pt")
    plain = model._model.generate(**tokens, max_new_tokens=14, do_sample=False)[0, tokens["input_ids"].shape[1]:]
    assert reply.text == model._tokenizer.decode(plain, skip_special_tokens=True).strip()
"""


@pytest.mark.real_models
@needs_torch
def test_shared_prefixes_and_a_shrinking_batch_change_no_reply():
    done = subprocess.run([sys.executable, "-c", SAME_AS_PLAIN], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_without_torch_the_message_names_the_extra(project):
    project.settings(prod=f"hf:{SMOL}")
    project.trag(1)
    project.write("conftest.py", NO_TORCH)
    run = project.spawn()
    assert run.code == 10
    assert "`local` extra" in run.flat


def test_a_batch_halves_when_memory_runs_out():
    class Cramped:
        def generate(self, batch, options):
            if len(batch) > 2:
                raise RuntimeError("CUDA out of memory")
            return [Reply(str(request.repeat)) for request in batch]

    provider = HuggingFace.from_spec(Spec.parse("m", "hf:any", Place("", Path())))
    replies = provider.run(Cramped(), [Request([], repeat=n) for n in range(8)])
    assert [reply.text for reply in replies] == list("01234567")
    assert provider.batch_size == 2


@pytest.mark.parametrize(
    ("saved_as", "capabilities", "gigabytes", "chosen"),
    [
        ("bfloat16", {"avx2": True, "avx512_bf16": False}, 16, "float32"),
        ("bfloat16", {"amx_bf16": True}, 16, "bfloat16"),
        ("float16", {"avx512_bf16": True}, 16, "float32"),
        ("bfloat16", {}, 4, "bfloat16"),
    ],
)
def test_auto_precision_suits_the_processor_and_its_memory(saved_as, capabilities, gigabytes, chosen):
    assert processor_dtype(saved_as, capabilities, lambda: 10**9, gigabytes * 2**30) == chosen


def llama_server(port):
    weights = Path(os.environ.get("LLMEVAL_GGUF", ROOT / ".tools" / "smol.gguf"))
    if not (shutil.which("llama-server") and weights.is_file()):
        pytest.skip("llama-server or its GGUF file is absent; see docs/development.md")
    return ["llama-server", "-m", weights, "-c", "1024", "--host", "127.0.0.1", "--port", port]


def llama_server_with_tools(port):
    return [*llama_server(port), "--chat-template-file", Path(__file__).with_name("tools.jinja")]


def transformers_serve(port):
    if not (find_spec("torch") and find_spec("fastapi")):
        pytest.skip("transformers serve is absent; install transformers[serving]")
    flags = ["--device", "cpu", "--dtype", "float32", "--max-model-len", "1024", "--host", "127.0.0.1", "--port", port]
    return [Path(sys.executable).with_name("transformers"), "serve", SMOL, *flags]


@pytest.fixture(params=[llama_server, transformers_serve])
def real_server(request, tmp_path):
    port = free_port()
    with (tmp_path / "server.log").open("w") as log:
        process = subprocess.Popen(request.param(str(port)), stdout=log, stderr=log)
    try:
        while True:
            assert process.poll() is None, (tmp_path / "server.log").read_text()
            with suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{port}/health"):
                break
            time.sleep(0.2)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        process.kill()
        process.wait()


@pytest.mark.real_models
def test_real_servers(real_server, project):
    model = {"provider": "openai", "model": SMOL, "base_url": real_server, "max_tokens": 6, "concurrency": 1}
    project.settings(prod=model, streamed={**model, "stream": True})
    too_long = {"id": "long", "question": "Well?", "context": "word " * 2000, "reference": "x"}
    project.trag(cases=[*cases(1), too_long], models=["prod", "streamed"], gate="report", max_unscored=1)
    run = project.run()
    plain, streamed, *refused = run.results
    for [answer] in (plain["answers"], streamed["answers"]):
        assert answer["text"]
        assert 0 < answer["output_tokens"] <= 6 < answer["input_tokens"]
    assert 0 < streamed["answers"][0]["first_token"] <= streamed["answers"][0]["seconds"]
    assert [(result["outcome"], "HTTP 400" in result["reason"]) for result in refused] == [("unscored", True)] * 2
    project.settings(grader={**model, "max_tokens": 2})  # too few for any verdict
    project.trag(1)
    [judged] = project.run().results
    assert judged["outcome"] == "unscored"
    assert "cut off by the token cap" in judged["reason"]


@pytest.mark.real_models
@pytest.mark.parametrize("real_server", [llama_server], indirect=True)
def test_messages_and_responses_against_llama_server(real_server, project):
    usual = {"model": SMOL, "base_url": real_server, "max_tokens": 6, "concurrency": 1}
    protocols = {"messages": {"provider": "anthropic"}, "responses": {"provider": "openai", "api": "responses"}}
    models = {f"{name}{on}": {**usual, **own, "stream": on} for name, own in protocols.items() for on in (False, True)}
    project.settings(**models)
    project.trag(1, models=list(models), gate="report")
    for [answer] in (result["answers"] for result in project.spawn().results):
        assert answer["text"]
        assert 0 < answer["output_tokens"] <= 6 < answer["input_tokens"]
        assert ("first_token" in answer) == answer["model"].endswith("True")


@pytest.mark.real_models
@pytest.mark.parametrize("real_server", [llama_server_with_tools], indirect=True)
def test_a_real_tool_call(real_server, project):
    nudge = {"tool_choice": "required", "logit_bias": [["<", 8]]}  # so small a model would chat before its call
    forced = {"max_tokens": 80, "temperature": 0, "extra_body": nudge}
    project.settings(prod={"provider": "openai", "model": SMOL, "base_url": real_server, **forced})
    parameters = {"type": "object", "properties": {"city": {"enum": ["Paris", "Rome"]}}, "required": ["city"]}
    tools, checks = [{"name": "weather", "parameters": parameters}], [{"tools": ["weather"]}]
    project.suite(kind="checks", cases=[{"question": "Weather in Paris?"}], tool_definitions=tools, checks=checks)
    run = project.run()
    assert run.code == 0, run.out
