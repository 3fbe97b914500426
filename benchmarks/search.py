"""Local search: recall on XQuAD, and the time of a query on 100,000 passages."""

import json
import random
import statistics
import time

from common import data, project, verdict

from pytest_llmeval.search.base import Hit
from pytest_llmeval.search.index import Index, build_index

path = project("search", {}) / "index.sqlite"
for language in ("th", "en"):
    articles = json.loads(data(f"xquad/xquad.{language}.json").read_bytes())["data"]
    paragraphs = [paragraph for article in articles for paragraph in article["paragraphs"]]
    asked = [(each["question"], str(at)) for at, paragraph in enumerate(paragraphs) for each in paragraph["qas"]]
    real = [Hit("", str(at), paragraph["context"]) for at, paragraph in enumerate(paragraphs)]
    build_index(path, real)
    index = Index(path)
    recall = statistics.fmean(url in {hit.url for hit in index.search(question, 3)} for question, url in asked)
    print(f"{language}: top-three recall {recall:.3f} of {len(asked):,} questions: {verdict(recall >= 0.97)}")

    # Passages drawn from XQuAD's own words, so that every query term is common: harder than a real corpus.
    words, generator = " ".join(hit.text for hit in real).split(), random.Random(0)
    size = round(300 / statistics.fmean(map(len, words)))
    build_index(path, (Hit("", "", " ".join(generator.choices(words, k=size))) for _ in range(100_000)))
    index, times = Index(path), []
    for question, _ in asked[::4]:
        started = time.perf_counter()
        index.search(question, 3)
        times.append((time.perf_counter() - started) * 1000)
    print(
        f"{language}: median query on 100,000 passages {statistics.median(times):.1f} ms: "
        f"{verdict(statistics.median(times) < 50)}"
    )
