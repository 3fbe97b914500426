"""Providers, as models."""

import json
import re
from typing import Any, NamedTuple

from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.model.calls import Json
from pytest_llmeval.tools.promptfoo.columns import Renaming
from pytest_llmeval.tools.promptfoo.credentials import ENVIRONMENT, without_secrets
from pytest_llmeval.tools.promptfoo.files import NotCarried
from pytest_llmeval.tools.promptfoo.http import http_spec
from pytest_llmeval.tools.promptfoo.source import Source

_SERVICES: dict[str, Json] = {
    "openai": {},
    "anthropic": {"provider": "anthropic"},
    "azure": {"provider": "azure"},
    "azureopenai": {"provider": "azure"},
    "ollama": {"base_url": "http://localhost:11434/v1"},
    "openrouter": {"base_url": "https://openrouter.ai/api/v1", "api_key_env": "OPENROUTER_API_KEY"},
    "google": {"base_url": "https://generativelanguage.googleapis.com/v1beta/openai", "api_key_env": "GEMINI_API_KEY"},
    "groq": {"base_url": "https://api.groq.com/openai/v1", "api_key_env": "GROQ_API_KEY"},
    "mistral": {"base_url": "https://api.mistral.ai/v1", "api_key_env": "MISTRAL_API_KEY"},
    "deepseek": {"base_url": "https://api.deepseek.com", "api_key_env": "DEEPSEEK_API_KEY"},
}
"""With the options that reach them."""
_WITHOUT_DEFAULTS = ("ollama", "google")
_DEFAULTS = {"temperature": 0, "max_tokens": 1024}
_SAMPLING = ("top_p", "seed", "stop", "frequency_penalty", "presence_penalty")
_ONLY_WITH_REASONING = ("max_completion_tokens", "reasoning_effort")
_OTHER_TOKEN_CAPS = ("maxOutputTokens", "max_output_tokens", "num_predict")
_MAY_READ_THE_ENVIRONMENT = ("apiBaseUrl", "apiHost", "apiKey", "headers", "passthrough")
_ID = re.compile(r"(\w+):(?:(chat|messages|responses|completion|embeddings?|assistant|image|realtime):)?(.+)")
_REASONING_MODEL = re.compile(r"(^|/)(ft:)?(o[134]|gpt-5)")
_SURELY_CHAT = re.compile(r"gpt-(3\.5-turbo|4|4o|4\.1)(-(turbo|mini|nano))?(-[\d-]+)?")
"""Without `chat:`, promptfoo picks the API from its own lists of models."""


class Model(NamedTuple):
    label: str
    spec: Json
    """As it is written in llmeval.yaml."""


class _Id(NamedTuple):
    """The parts of an id such as `openai:chat:gpt-4o`."""

    service: str
    api: str | None
    model: str


def model_of(source: Source, provider: Any, place: Place, renaming: Renaming) -> Model:
    if isinstance(provider, str):
        provider = {"id": provider}
    elif "id" not in provider and len(provider) == 1:
        [(name, options)] = provider.items()
        provider = {**options, "id": name}
        place = place / name
    config = provider.get("config") or {}
    if re.match(r"https?($|://)", provider["id"]):
        label = "service"
        spec = http_spec(source, provider["id"], config, place / "config", renaming)
    else:
        named = _read_id(provider["id"])
        label = re.sub(r"[^\w.-]+", "-", named.model)
        spec = _hosted_spec(source, named, config, place)
    source.leave_out_unknown_keys(provider, ("id", "label", "config"), place)
    return Model(str(provider.get("label") or label), spec)


def _read_id(text: str) -> _Id:
    parts = _ID.fullmatch(ENVIRONMENT.sub(r"${\1}", text))
    if not parts or parts[1] not in _SERVICES:
        raise NotCarried("there is no such provider. Use `python` or `http` for your own application")
    named = _Id(*parts.groups())
    if named.api not in (None, "chat", "messages", "responses") and named.service != "ollama":
        raise NotCarried(f"the {named.api} API is not spoken")
    return named


def _hosted_spec(source: Source, named: _Id, config: Json, place: Place) -> Json:
    """Each step takes the keys that it carries out of `rest`."""
    rest = {}
    for key, value in config.items():
        if not _is_filled_later(key, value):
            rest[key] = value
        else:
            source.leave_out(place / "config" / key, f"`{key}` names a file or a variable. Write its value")
    spec: Json = {"provider": "openai", "model": named.model, **_SERVICES[named.service]}
    if named.api == "responses":
        spec["api"] = "responses"
    _take_address(source, spec, rest, place / "config")
    _take_key(source, spec, rest, place / "config")
    _take_sampling(named, spec, rest)
    _take_extras(source, spec, rest, place / "config")
    source.leave_out_unknown_keys(rest, (), place / "config")
    is_chat = named.api == "chat" or (named.api is None and _SURELY_CHAT.fullmatch(named.model))
    if named.service != "openai" or not is_chat or "audio" in named.model:
        how = "only `openai:chat:` and HTTP requests are known to be the same. Check its defaults in llmeval.yaml"
        source.note_difference(place, how)
    return spec


def _is_filled_later(key: str, value: Any) -> bool:
    text = json.dumps(value, indent=1)
    if key in _MAY_READ_THE_ENVIRONMENT:
        text = ENVIRONMENT.sub("", text)
    return any(mark in text for mark in ("{{", "{%", '"file://'))


def _take_address(source: Source, spec: Json, rest: Json, place: Place) -> None:
    is_azure = spec["provider"] == "azure"
    key = "apiHost" if "apiHost" in rest else "apiBaseUrl"
    if key not in rest:
        return
    address = rest.pop(key)
    if key == "apiHost":
        address = f"https://{address}" if is_azure else f"https://{address}/v1"
    spec["endpoint" if is_azure else "base_url"] = without_secrets(source, address, place / key, key)


def _take_key(source: Source, spec: Json, rest: Json, place: Place) -> None:
    is_required = rest.pop("apiKeyRequired", True)
    if "apiKey" in rest:
        if variable := ENVIRONMENT.fullmatch(str(rest.pop("apiKey"))):
            spec["api_key_env"] = variable[1]
        else:
            source.leave_out(place / "apiKey", "`apiKey` is never copied. Name its variable in `api_key_env`")
    elif "apiKeyEnvar" in rest:
        spec["api_key_env"] = rest.pop("apiKeyEnvar")
    elif is_required and "base_url" in spec and spec["base_url"] != _SERVICES["ollama"]["base_url"]:
        # promptfoo sends the usual key to any address.
        spec.setdefault("api_key_env", f"{spec['provider'].upper()}_API_KEY")


def _take_sampling(named: _Id, spec: Json, rest: Json) -> None:
    """promptfoo does not send what the model is thought not to take."""
    omits_defaults = rest.pop("omitDefaults", False) or named.service in _WITHOUT_DEFAULTS
    if _REASONING_MODEL.search(named.model):
        sent, ignored = _ONLY_WITH_REASONING, tuple(_DEFAULTS)
    else:
        sent, ignored = ("temperature", "max_tokens"), ("max_completion_tokens",)
        if not omits_defaults:
            spec.update(_DEFAULTS)
    for key in ignored:
        rest.pop(key, None)
    for key in (*sent, *_SAMPLING):
        if (value := rest.pop(key, None)) is not None:
            spec[key] = value
    if named.service != "openai" or named.api == "responses":
        for key in _OTHER_TOKEN_CAPS:
            if key in rest:
                spec["max_tokens"] = rest.pop(key)


def _take_extras(source: Source, spec: Json, rest: Json, place: Place) -> None:
    if "headers" in rest:
        spec["headers"] = without_secrets(source, rest.pop("headers"), place / "headers")
    if spec["provider"] == "anthropic" or "api" in spec:
        return
    extra = without_secrets(source, rest.pop("passthrough", {}), place / "passthrough")
    if "response_format" in rest:
        extra = {"response_format": rest.pop("response_format"), **extra}
        if extra["response_format"].get("type") == "json_schema":
            how = "promptfoo checks such a reply with its JSON written anew, without spaces. Here it is as it came"
            source.note_difference(place / "response_format", how)
    if extra:
        spec["extra_body"] = extra
