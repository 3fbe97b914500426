"""Providers, as models."""

import re
from typing import Any, NamedTuple

from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.model.calls import Json
from pytest_llmeval.tools.promptfoo.source import NotCarried, Source

_COMPATIBLE = {
    "ollama": {"base_url": "http://localhost:11434/v1"},
    "openrouter": {"base_url": "https://openrouter.ai/api/v1", "api_key_env": "OPENROUTER_API_KEY"},
    "google": {"base_url": "https://generativelanguage.googleapis.com/v1beta/openai", "api_key_env": "GEMINI_API_KEY"},
    "groq": {"base_url": "https://api.groq.com/openai/v1", "api_key_env": "GROQ_API_KEY"},
    "mistral": {"base_url": "https://api.mistral.ai/v1", "api_key_env": "MISTRAL_API_KEY"},
    "deepseek": {"base_url": "https://api.deepseek.com", "api_key_env": "DEEPSEEK_API_KEY"},
}
"""Services that speak OpenAI's API, with the options that reach them."""
_AZURE = ("azure", "azureopenai")
_SERVICES = ("openai", "anthropic", *_AZURE, *_COMPATIBLE)
_OPTIONS = {
    "temperature": "temperature",
    "top_p": "top_p",
    "seed": "seed",
    "stop": "stop",
    "reasoning_effort": "reasoning_effort",
    "frequency_penalty": "frequency_penalty",
    "presence_penalty": "presence_penalty",
    "max_completion_tokens": "max_completion_tokens",
    "max_tokens": "max_tokens",
    "maxOutputTokens": "max_tokens",
    "max_output_tokens": "max_tokens",
    "num_predict": "max_tokens",
    "apiBaseUrl": "base_url",
    "apiKeyEnvar": "api_key_env",
}
"""promptfoo's name, and ours."""
_ID = re.compile(r"(\w+):(?:(chat|messages|responses|completion|embeddings?|assistant|image|realtime):)?(.+)")


class Model(NamedTuple):
    label: str
    spec: Json
    """As it is written in llmeval.yaml."""


class _Id(NamedTuple):
    """The parts of an id such as `openai:chat:gpt-4o`."""

    service: str
    api: str | None
    model: str


def model_of(source: Source, provider: Any, place: Place) -> Model:
    """A key in the file is never copied."""
    provider = _long_form(provider)
    named = _read_id(provider["id"])
    config = provider.get("config") or {}
    spec = _spec(named, config)
    carried = list(_OPTIONS)
    if "endpoint" in spec:
        carried.append("apiHost")
    if "extra_body" in spec:
        carried.append("response_format")
    source.leave_out_unknown_keys(config, carried, place / "config")
    source.leave_out_unknown_keys(provider, ("id", "label", "config"), place)
    label = provider.get("label") or re.sub(r"[^\w.-]+", "-", named.model)
    return Model(label, spec)


def _long_form(provider: Any) -> Any:
    """A provider may be an id alone, or a mapping from its id to the rest."""
    if isinstance(provider, str):
        return {"id": provider}
    if "id" not in provider and len(provider) == 1:
        [(name, options)] = provider.items()
        return {**options, "id": name}
    return provider


def _read_id(text: str) -> _Id:
    parts = _ID.fullmatch(text)
    if not parts or parts[1] not in _SERVICES:
        raise NotCarried("there is no such provider. Use `python` or `http` for your own application")
    named = _Id(*parts.groups())
    if named.api not in (None, "chat", "messages", "responses") and named.service != "ollama":
        raise NotCarried(f"the {named.api} API is not spoken")
    return named


def _spec(named: _Id, config: Json) -> Json:
    spec: Json = {"provider": "openai", "model": named.model}
    spec.update(_COMPATIBLE.get(named.service, {}))
    for key, value in config.items():
        if key in _OPTIONS:
            spec[_OPTIONS[key]] = value
    if named.api == "responses":
        spec["api"] = "responses"
    if named.service in _AZURE:
        _point_at_azure(spec, config.get("apiHost"))
    if named.service == "anthropic":
        spec["provider"] = "anthropic"
    elif isinstance(config.get("response_format"), dict):
        spec["extra_body"] = {"response_format": config["response_format"]}
    return spec


def _point_at_azure(spec: Json, host: str | None) -> None:
    spec["provider"] = "azure"
    address = spec.pop("base_url", None)
    if address:
        spec["endpoint"] = address
    elif host:
        spec["endpoint"] = f"https://{host}"
