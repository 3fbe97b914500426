"""Claude: direct, or through Bedrock or Vertex."""

import os
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import Any, Literal

from pydantic import Field

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.core.secrets import from_environment
from pytest_llmeval.model.calls import Json
from pytest_llmeval.providers.hosted.base import Hosted, HostedOptions, custom_headers
from pytest_llmeval.providers.hosted.messages import Messages
from pytest_llmeval.providers.web import Url, bearer, required_key

ANTHROPIC_URL = "https://api.anthropic.com"
_KEY, _TOKEN = "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"
_REGIONS = {"bedrock": ("AWS_REGION", "AWS_DEFAULT_REGION"), "vertex": ("CLOUD_ML_REGION",)}
_SIGNERS = {"bedrock": "botocore", "vertex": "google.auth"}


class AnthropicOptions(HostedOptions):
    model: str
    base_url: Url | None = None
    cloud: Literal["bedrock", "vertex"] | None = Field(None, description="Reach it through this cloud.")
    region: str | None = Field(None, pattern=r"^[a-z0-9-]+$")
    project: str | None = Field(None, description="On Vertex; ANTHROPIC_VERTEX_PROJECT_ID unless set.")


class Anthropic(Hosted[AnthropicOptions]):
    options_type = AnthropicOptions
    sdk_name = "anthropic"
    dialect = Messages()

    def configure(self) -> None:
        options, cloud = self.options, self.options.cloud
        self._region = options.region or next(filter(None, map(os.environ.get, _REGIONS.get(cloud or "", ()))), "")
        if cloud and not self._region:
            raise ConfigError(f"{self.place}: '{self.label}' has no region. Add `region`, or set {_REGIONS[cloud][0]}.")
        for key in (key for key in ("region", "project") if getattr(options, key) and not cloud):
            raise ConfigError(f"{self.place / key}: `{key}` goes with `cloud`. Add that, or remove it.")
        usual = {
            None: ANTHROPIC_URL,
            "bedrock": f"https://bedrock-runtime.{self._region}.amazonaws.com",
            "vertex": _vertex_url(self._region),
        }[cloud]
        default = (os.environ.get(f"ANTHROPIC_{f'{cloud.upper()}_' if cloud else ''}BASE_URL") or usual).rstrip("/")
        # The SDK adds /v1 by itself, and people copy addresses that have it.
        self.url = (options.base_url or default).rstrip("/").removesuffix("" if cloud else "/v1")
        self._is_default_endpoint = self.url == default.removesuffix("" if cloud else "/v1")
        super().configure()

    def check(self) -> None:
        extra, signer = self.options.cloud, _SIGNERS.get(self.options.cloud or "")
        if not (find_spec("anthropic") and (not signer or (find_spec(signer.partition(".")[0]) and find_spec(signer)))):
            raise ConfigError(
                f"{self.place}: '{self.label}' needs Anthropic's SDK. "
                f"Install pytest-llmeval again with its `{extra or 'anthropic'}` extra."
            )

    def client_type(self, sdk: ModuleType) -> Any:
        return getattr(sdk, f"AsyncAnthropic{(self.options.cloud or '').title()}")

    def client_options(self) -> Json:
        options = self.options
        token = options.api_key_env and required_key(options.api_key_env)
        own: dict[str | None, Json] = {
            None: {"api_key": "unused"},
            "bedrock": {"aws_region": self._region, "api_key": token},
            "vertex": {"region": self._region, "access_token": token}
            | ({"project_id": options.project} if options.project else {}),
        }
        return {**own[options.cloud], "open_telemetry": False}

    def credentials(self) -> dict[str, str]:
        """On a cloud, the SDK signs."""
        if self.options.cloud:
            return {}
        if self.options.api_key_env or (self._is_default_endpoint and from_environment(_KEY)):
            return {"X-Api-Key": required_key(self.options.api_key_env or _KEY)}
        if self._is_default_endpoint and from_environment(_TOKEN):
            return bearer(_TOKEN)
        return {"X-Api-Key": required_key(_KEY)} if self.url == ANTHROPIC_URL else {}

    def ambient_headers(self) -> list[str]:
        foreign = [] if self._is_default_endpoint else custom_headers("ANTHROPIC_CUSTOM_HEADERS")
        return foreign if self.options.cloud else ["X-Api-Key", "Authorization", *foreign]

    def _events(self, client: Any, response: Any) -> Any:
        """Bedrock frames its streams in a way of its own, which the SDK reads."""
        if self.options.cloud != "bedrock":
            return super()._events(client, response)
        return aiter(import_module(self.sdk_name).AsyncStream(cast_to=object, response=response, client=client))


def _vertex_url(region: str) -> str:
    if region in ("us", "eu"):
        return f"https://aiplatform.{region}.rep.googleapis.com/v1"
    return f"https://{'' if region == 'global' else f'{region}-'}aiplatform.googleapis.com/v1"


PROVIDER = Anthropic
