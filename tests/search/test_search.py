import asyncio
import json
from pathlib import Path

import pytest
from project import public_data
from server import Response

from pytest_llmeval.core import plugins
from pytest_llmeval.core.errors import CallError
from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.search.base import Hit
from pytest_llmeval.search.corpus import LONGEST_PASSAGE, page_text, read_passages
from pytest_llmeval.search.index import Index, build_index

FACT = "The Moon has craters."
FILTERS = {"language": "th", "country": "th", "sites": ["a.example"]}
ENGINES = {
    "serper": (
        FILTERS,
        {
            "answerBox": {"answer": "Yes"},
            "organic": [{"title": "T", "link": "https://a.example/1", "snippet": FACT}, {"link": "x"}],
        },
        {"q": f"{FACT} site:a.example", "hl": "th", "gl": "th"},
    ),
    "tavily": (
        FILTERS,
        {"results": [{"url": "https://a.example/1", "content": FACT}]},
        {"query": FACT, "include_domains": ["a.example"]},
    ),
    "searxng": (
        FILTERS,
        {"results": [{"url": "https://a.example/1", "content": FACT}]},
        {"format": "json", "language": "th-TH"},
    ),
    "wikipedia": (
        {},
        {"query": {"search": [{"title": "The Moon", "snippet": 'The <span class="m">Moon</span> has craters.'}]}},
        {"srsearch": "the moon has craters"},
    ),
}


@pytest.fixture(autouse=True)
def _keys(monkeypatch):
    for variable in ("SERPER_API_KEY", "TAVILY_API_KEY"):
        monkeypatch.setenv(variable, "search-key-123")


def engine_at(server, provider, **options):
    engine_type = plugins.load("search", provider, "")
    options = engine_type.options_type(base_url=server.url, **options)
    return engine_type(provider, provider, options, Place("llmeval.yaml", Path()))


def search(engine, query):
    async def run():
        await engine.preload()
        await engine.start(resources=None)
        try:
            return await engine.search(query)
        finally:
            await engine.close()

    return asyncio.run(run())


@pytest.mark.parametrize("provider", ENGINES)
def test_a_web_search_is_filtered_and_read(server, provider):
    options, reply, expected = ENGINES[provider]
    server.script = lambda call: Response(reply)
    engine = engine_at(server, provider, **options)
    hit = search(engine, FACT)[-1]
    assert hit.text == FACT
    assert hit.url.endswith(("a.example/1", "/wiki/The_Moon"))
    [call] = server.calls
    assert (call.body | call.query).items() >= expected.items()
    assert ("search-key-123" in json.dumps(call.headers)) == (provider in ("serper", "tavily"))
    assert engine.settings() == engine_at(server, provider, **options).settings()
    assert engine.settings() != engine_at(server, provider, **{**options, "language": "de"}).settings()


@pytest.mark.parametrize(
    ("provider", "response", "cause"),
    [
        ("serper", Response({"message": "Not enough credits"}, 400), "credit is spent"),
        ("tavily", Response({"detail": {"error": "over the plan"}}, 432), "credit is spent"),
        ("searxng", Response({"results": [], "unresponsive_engines": [["a", "timeout"]]}), "did not respond"),
        ("searxng", Response("Forbidden", 403), "`json`"),
        ("wikipedia", Response({"error": {"code": "maxlag"}}), "lagging"),
        ("serper", Response({"unexpected": 1}), "unexpected"),
    ],
)
def test_an_outage_is_an_error_never_an_empty_search(server, provider, response, cause):
    server.script = lambda call: response
    with pytest.raises(CallError, match=cause):
        search(engine_at(server, provider), FACT)


@pytest.fixture
def searching(project, server, monkeypatch):
    """Sets up a suite whose one fact is looked for on the web."""
    monkeypatch.setenv("SERPER_API_KEY", "search-key-123")  # a project starts without keys

    def configure(provider, response, **options):
        def script(call):
            if not call.model:
                return response
            return None if call.judged else FACT

        project.safe("", search={"provider": provider, "base_url": server.url, **options})
        server.script = script

    return configure


def searches(server):
    return [call for call in server.calls if not call.model]


def test_a_web_search_is_cached_and_costed(project, server, searching):
    options, reply, _ = ENGINES["serper"]
    searching("serper", Response(reply), price={"call": 0.001}, **options)
    run = project.run()
    assert run.value("precision") == 1
    assert run.results[0]["evidence"]["facts"][0]["sources"][-1]["url"] == "https://a.example/1"
    assert run.report["usage"][-1]["spent"] == 0.001
    project.run()
    assert len(searches(server)) == 1
    searching("serper", Response(reply), **{**options, "language": "de"})
    project.run()
    assert len(searches(server)) == 2


@pytest.mark.parametrize(
    ("provider", "response", "cause"),
    [
        ("serper", Response({"message": "Not enough credits"}, 400), "credit is spent"),
        ("wikipedia", Response({"error": {"code": "maxlag"}}), "lagging"),
    ],
)
def test_an_outage_leaves_facts_unrated_never_unsupported(project, searching, provider, response, cause):
    searching(provider, response, max_retries=0)
    run = project.run()
    assert run.code == 10
    assert [fact["verdict"] for fact in run.results[0]["evidence"]["facts"]] == ["unrated"]
    assert cause in run.flat


def test_the_local_index_reads_each_format_and_follows_edits(project):
    project.safe("Otters float. Owls hunt. Eels swim. Bats sing.", gate="report")
    project.write("corpus/a.html", "<script>Bats sing.</script><h1>Otters</h1><p>Otters <b>float</b>.</p>")
    project.write("corpus/deep/b.txt", "Owls hunt.")
    project.write("corpus/c.jsonl", json.dumps({"text": "Eels swim.", "url": "https://a.example/eels"}))
    assert project.run().value("supported") == 3
    project.write("corpus/deep/b.txt", "Owls hunt. Bats sing.")
    assert project.run().value("supported") == 4
    assert len(list((project.path / ".llmeval").glob("index-*"))) == 1


@pytest.mark.parametrize("query", ['"', "a AND (b", "NEAR(x y) *", "", "'; DROP TABLE passages", "\0"])
def test_a_query_is_only_words(tmp_path, query):
    build_index(tmp_path / "index", [Hit("", "1", "otters")])
    index = Index(tmp_path / "index")
    assert index.search(query, 3) == []
    assert len(index.search(f"{query} otters", 3)) == 1


@pytest.mark.parametrize("language", ["th", "en"])
def test_local_search_finds_xquads_paragraphs(tmp_path, language):
    articles = json.loads(public_data(f"xquad/xquad.{language}.json").read_bytes())["data"]
    paragraphs = [paragraph for article in articles for paragraph in article["paragraphs"]]
    build_index(tmp_path / "index", (Hit("", str(at), each["context"]) for at, each in enumerate(paragraphs)))
    index = Index(tmp_path / "index")
    found = []
    for number, paragraph in enumerate(paragraphs):
        for asked in paragraph["qas"]:
            found.append(str(number) in {hit.url for hit in index.search(asked["question"], 3)})
    assert found.count(True) / len(found) >= 0.97


def test_prose_is_cut_into_passages_under_its_headings(tmp_path):
    path = tmp_path / "a.md"
    path.write_text(f"Intro\n# A\nOne\n\nTwo\n## B\n{'A sentence. ' * 200}\n# C\nEnd")
    hits = list(read_passages("a.md", path))
    assert [hit.title for hit in hits] == ["a", "A", "A: B", "A: B", "C"]
    assert hits[1] == Hit("A", "a.md#2", "One\nTwo")
    assert len(hits[2].text) <= LONGEST_PASSAGE
    assert hits[2].text.endswith("sentence.")


def test_untidy_html_keeps_its_figures():
    page = "<p hidden>Secret</p><p>3.8&times;10<sup>5</sup> km" + "<p><font size=2>line" * 600
    assert page_text(page).split() == ["3.8×10^5", "km", *["line"] * 600]
