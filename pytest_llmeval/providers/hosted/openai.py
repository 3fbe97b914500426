"""OpenAI, and every server that speaks one of its protocols."""

import os
from types import ModuleType
from typing import Any, Literal, TypeVar
from urllib.parse import urlsplit

from pydantic import Field

from pytest_llmeval.core.secrets import from_environment
from pytest_llmeval.providers import transport
from pytest_llmeval.providers.hosted.base import Hosted, HostedOptions, custom_headers
from pytest_llmeval.providers.hosted.chat import Chat
from pytest_llmeval.providers.hosted.responses import Responses
from pytest_llmeval.providers.web import Url, bearer

OPENAI_URL = "https://api.openai.com/v1"
_SDK_SETTINGS = ("OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_CUSTOM_HEADERS", "OPENAI_LOG")


class ProtocolOptions(HostedOptions):
    api: Literal["chat", "responses"] = Field("chat", description="Chat completions, or Responses.")


class OpenAIOptions(ProtocolOptions):
    model: str
    base_url: Url | None = None


Options = TypeVar("Options", bound=ProtocolOptions)


class OpenAIProtocol(Hosted[Options]):
    sdk_name = "openai"
    is_default_endpoint = False

    def configure(self) -> None:
        self.dialect = Chat() if self.options.api == "chat" else Responses()
        super().configure()

    def settings(self) -> Any:
        settings = super().settings()
        if self.options.api != "chat":
            settings.append(self.options.api)
        return settings

    @property
    def needs_sdk(self) -> bool:
        """A plain chat completion does not, unless it has the SDK's own settings, a proxy or a login to go by."""
        if self.options.stream or self.options.api != "chat":
            return True
        if self.is_default_endpoint and any(os.environ.get(variable) for variable in _SDK_SETTINGS):
            return True
        has_login = "@" in urlsplit(self.url).netloc
        return has_login or transport.proxy_for(self.url) is not None

    def client_type(self, sdk: ModuleType) -> Any:
        return sdk.AsyncOpenAI

    def ambient_headers(self) -> list[str]:
        if self.is_default_endpoint:
            return ["Authorization"]
        return ["Authorization", "OpenAI-Organization", "OpenAI-Project", *custom_headers("OPENAI_CUSTOM_HEADERS")]


class OpenAI(OpenAIProtocol[OpenAIOptions]):
    options_type = OpenAIOptions

    def configure(self) -> None:
        default = (os.environ.get("OPENAI_BASE_URL") or OPENAI_URL).rstrip("/")
        self.url = (self.options.base_url or default).rstrip("/")
        self.is_default_endpoint = self.url == default
        super().configure()

    def credentials(self) -> dict[str, str]:
        if self.options.api_key_env:
            return bearer(self.options.api_key_env)
        # OpenAI itself needs a key. A server that OPENAI_BASE_URL names may do without.
        if self.is_default_endpoint and (self.url == OPENAI_URL or from_environment("OPENAI_API_KEY")):
            return bearer("OPENAI_API_KEY")
        return {}


PROVIDER = OpenAI
