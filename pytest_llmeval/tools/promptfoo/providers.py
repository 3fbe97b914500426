"""Providers, as models."""

import re
from typing import Any

from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.model.calls import Json
from pytest_llmeval.tools.promptfoo.source import NotCarried, Source

_COMPATIBLE = {
    "ollama": ("http://localhost:11434/v1", None),
    "openrouter": ("https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
    "google": ("https://generativelanguage.googleapis.com/v1beta/openai", "GEMINI_API_KEY"),
    "groq": ("https://api.groq.com/openai/v1", "GROQ_API_KEY"),
    "mistral": ("https://api.mistral.ai/v1", "MISTRAL_API_KEY"),
    "deepseek": ("https://api.deepseek.com", "DEEPSEEK_API_KEY"),
}
_OPTIONS = {
    **{
        name: name
        for name in "temperature top_p seed stop max_tokens max_completion_tokens reasoning_effort frequency_penalty "
        "presence_penalty".split()
    },
    **dict.fromkeys(("maxOutputTokens", "max_output_tokens", "num_predict"), "max_tokens"),
    "apiBaseUrl": "base_url",
    "apiKeyEnvar": "api_key_env",
}
_ID = re.compile(r"(\w+):(?:(chat|messages|responses|completion|embeddings?|assistant|image|realtime):)?(.+)")


def model_of(source: Source, entry: Any, place: Place) -> tuple[str, Json]:
    """Its label, and its spec. A key in the file is never copied."""
    entry = {"id": entry} if isinstance(entry, str) else entry
    if "id" not in entry and len(entry) == 1:
        [(name, options)] = entry.items()
        entry = {**options, "id": name}
    found = _ID.fullmatch(entry["id"])
    if not found or found[1] not in ("openai", "anthropic", "azure", "azureopenai", *_COMPATIBLE):
        raise NotCarried("there is no such provider. Use `python` or `http` for your own application")
    service, api, model = found.groups()
    if api not in (None, "chat", "messages", "responses") and service != "ollama":
        raise NotCarried(f"the {api} API is not spoken")
    config = entry.get("config") or {}
    spec: Json = {"provider": "anthropic" if service == "anthropic" else "openai", "model": model}
    if service in _COMPATIBLE:
        spec |= {
            name: value for name, value in zip(("base_url", "api_key_env"), _COMPATIBLE[service], strict=True) if value
        }
    spec |= {_OPTIONS[key]: value for key, value in config.items() if key in _OPTIONS}
    spec |= {"api": api} if api == "responses" else {}
    if service.startswith("azure"):
        address = spec.pop("base_url", None) or (config.get("apiHost") and f"https://{config['apiHost']}")
        spec |= {"provider": "azure", **({"endpoint": address} if address else {})}
    if config.keys() & {"response_format"} and service != "anthropic" and isinstance(config["response_format"], dict):
        spec["extra_body"] = {"response_format": config["response_format"]}
    source.leave_others(
        config, (*_OPTIONS, *spec.get("extra_body", ()), *["apiHost"] * ("endpoint" in spec)), place / "config"
    )
    source.leave_others(entry, ("id", "label", "config"), place)
    return entry.get("label") or re.sub(r"[^\w.-]+", "-", model), spec
