"""The gate on a real local model that is sampled at a temperature: unchanged, and with one case's prompt gone wrong."""

from common import SMOL, project, run_evals

CAPITALS = {
    "France": "Paris",
    "Japan": "Tokyo",
    "Italy": "Rome",
    "Spain": "Madrid",
    "Germany": "Berlin",
    "Egypt": "Cairo",
    "Thailand": "Bangkok",
    "Russia": "Moscow",
    "China": "Beijing",
    "Greece": "Athens",
    "Canada": "Ottawa",
    "Australia": "Canberra",
    "Turkey": "Ankara",
    "Kenya": "Nairobi",
    "Peru": "Lima",
    "Norway": "Oslo",
    "Poland": "Warsaw",
    "Vietnam": "Hanoi",
    "Morocco": "Rabat",
    "Nigeria": "Abuja",
}
PROMPT = "What is the capital of {{country}}?"
EDITED = "What is the capital of {{country | replace('Japan', 'Jordan')}}?"
UNCHANGED_RUNS = 3


def run(name, seed, template, *flags):
    model = {"provider": "hf", "model": SMOL, "max_tokens": 12, "temperature": 0.7, "seed": seed}
    suite = {
        "kind": "checks",
        "models": ["prod"],
        "prompts": [{"name": "v1", "template": template}],
        "cases": [{"id": country, "country": country, "capital": capital} for country, capital in CAPITALS.items()],
        "checks": [{"contains": "{{capital}}"}],
        "gate": {"pass_rate": {"regression": True}},
    }
    folder = project("sampled", {"llmeval.yaml": {"models": {"prod": model}}, "capitals.llmeval.yaml": suite})
    [found] = run_evals(folder, "-qq", *flags)["suites"]
    return (
        f"{name}: {found['status']} in {found['rounds']} rounds; broken {found['broken']}, {len(found['flaky'])} flaky"
    )


lines = [run("baseline", 0, PROMPT, "--llmeval-update-baseline")]
lines += [run(f"unchanged, seed {seed}", seed, PROMPT) for seed in range(1, UNCHANGED_RUNS + 1)]
lines.append(run("edited", UNCHANGED_RUNS + 1, EDITED))
print(*lines, sep="\n")
