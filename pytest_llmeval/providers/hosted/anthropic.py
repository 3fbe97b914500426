"""Claude: direct, or through Bedrock or Vertex."""

import os
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import Any, Literal, NamedTuple

from pydantic import Field

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.core.secrets import from_environment
from pytest_llmeval.model.calls import Json
from pytest_llmeval.providers.hosted.base import Hosted, HostedOptions, custom_headers
from pytest_llmeval.providers.hosted.messages import Messages
from pytest_llmeval.providers.web import Url, bearer, required_key

ANTHROPIC_URL = "https://api.anthropic.com"
_KEY = "ANTHROPIC_API_KEY"
_TOKEN = "ANTHROPIC_AUTH_TOKEN"


class _Cloud(NamedTuple):
    url_variable: str
    region_variables: list[str]
    signing_modules: list[str]
    """A package comes before its modules, since looking for those imports it."""


_CLOUDS = {
    "bedrock": _Cloud("ANTHROPIC_BEDROCK_BASE_URL", ["AWS_REGION", "AWS_DEFAULT_REGION"], ["botocore"]),
    "vertex": _Cloud("ANTHROPIC_VERTEX_BASE_URL", ["CLOUD_ML_REGION"], ["google", "google.auth"]),
}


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
        if self.options.cloud:
            self._configure_cloud(_CLOUDS[self.options.cloud])
        else:
            self._configure_direct()
        super().configure()

    def _configure_direct(self) -> None:
        for key, value in (("region", self.options.region), ("project", self.options.project)):
            if value:
                raise ConfigError(f"{self.place / key}: `{key}` goes with `cloud`. Add that, or remove it.")
        default = os.environ.get("ANTHROPIC_BASE_URL") or ANTHROPIC_URL
        self.url = _without_version(self.options.base_url or default)
        self._is_default_endpoint = self.url == _without_version(default)

    def _configure_cloud(self, cloud: _Cloud) -> None:
        self._region = self.options.region or self._region_from_environment(cloud)
        if self.options.cloud == "bedrock":
            usual = f"https://bedrock-runtime.{self._region}.amazonaws.com"
        else:
            usual = _vertex_url(self._region)
        default = (os.environ.get(cloud.url_variable) or usual).rstrip("/")
        self.url = (self.options.base_url or default).rstrip("/")
        self._is_default_endpoint = self.url == default

    def _region_from_environment(self, cloud: _Cloud) -> str:
        for variable in cloud.region_variables:
            if os.environ.get(variable):
                return os.environ[variable]
        usual_variable = cloud.region_variables[0]
        raise ConfigError(f"{self.place}: '{self.label}' has no region. Add `region`, or set {usual_variable}.")

    def check(self) -> None:
        modules = ["anthropic"]
        if self.options.cloud:
            modules += _CLOUDS[self.options.cloud].signing_modules
        if not all(find_spec(module) for module in modules):
            raise ConfigError(
                f"{self.place}: '{self.label}' needs Anthropic's SDK. "
                f"Install pytest-llmeval again with its `{self.options.cloud or 'anthropic'}` extra."
            )

    def client_type(self, sdk: ModuleType) -> Any:
        if self.options.cloud == "bedrock":
            return sdk.AsyncAnthropicBedrock
        if self.options.cloud == "vertex":
            return sdk.AsyncAnthropicVertex
        return sdk.AsyncAnthropic

    def client_options(self) -> Json:
        options = self.options
        token = required_key(options.api_key_env) if options.api_key_env else None
        arguments: Json = {"open_telemetry": False}
        if options.cloud == "bedrock":
            arguments.update(aws_region=self._region, api_key=token)
        elif options.cloud == "vertex":
            arguments.update(region=self._region, access_token=token)
            if options.project:
                arguments.update(project_id=options.project)
        else:
            arguments.update(api_key="unused")
        return arguments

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
        names = []
        if not self.options.cloud:
            names += ["X-Api-Key", "Authorization"]
        if not self._is_default_endpoint:
            names += custom_headers("ANTHROPIC_CUSTOM_HEADERS")
        return names

    def _events(self, client: Any, response: Any) -> Any:
        """Bedrock frames its streams in a way of its own, which the SDK reads."""
        if self.options.cloud != "bedrock":
            return super()._events(client, response)
        return aiter(import_module(self.sdk_name).AsyncStream(cast_to=object, response=response, client=client))


def _without_version(url: str) -> str:
    """The SDK adds /v1 by itself, and people copy addresses that have it."""
    return url.rstrip("/").removesuffix("/v1")


def _vertex_url(region: str) -> str:
    if region in ("us", "eu"):
        return f"https://aiplatform.{region}.rep.googleapis.com/v1"
    if region == "global":
        return "https://aiplatform.googleapis.com/v1"
    return f"https://{region}-aiplatform.googleapis.com/v1"


PROVIDER = Anthropic
