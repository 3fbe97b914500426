"""Azure OpenAI deployments."""

import os
from urllib.parse import quote, urlencode

from pydantic import Field

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.core.secrets import from_environment
from pytest_llmeval.providers.hosted.openai import OpenAIProtocol, ProtocolOptions
from pytest_llmeval.providers.web import Url, VariableName, bearer, required_key

_ENDPOINT = "AZURE_OPENAI_ENDPOINT"
_KEY = "AZURE_OPENAI_API_KEY"
_TOKEN = "AZURE_OPENAI_AD_TOKEN"
_V1_PATH = "/openai/v1"


class AzureOptions(ProtocolOptions):
    deployment: str | None = None
    model: str | None = Field(None, description="The deployment, under the name that other providers use.")
    endpoint: Url | None = Field(None, description=f"{_ENDPOINT} unless set.")
    api_version: str | None = Field(None, description="OPENAI_API_VERSION unless set. With neither, the v1 API.")
    token_env: VariableName | None = Field(None, description="The name of the variable that holds an Entra token.")


class Azure(OpenAIProtocol[AzureOptions]):
    options_type = AzureOptions
    short_form = "deployment"

    def configure(self) -> None:
        if not self.name:
            raise ConfigError(f"{self.place}: the key 'deployment' is missing. Add it.")
        endpoint = (self.options.endpoint or os.environ.get(_ENDPOINT, "")).rstrip("/")
        resource = endpoint.removesuffix(_V1_PATH)
        if not resource:
            raise ConfigError(f"{self.place}: '{self.label}' has no endpoint. Add `endpoint`, or set {_ENDPOINT}.")
        version = self._api_version(endpoint)
        if version:
            query = urlencode({"api-version": version})
            self.url = f"{resource}/openai/deployments/{quote(self.name, safe='')}?{query}"
        else:
            self.url = resource + _V1_PATH
        super().configure()

    def _api_version(self, endpoint: str) -> str | None:
        """None for the v1 API."""
        given = self.options.api_version
        if given and self.options.api == "responses":
            raise ConfigError(f"{self.place / 'api_version'}: Responses goes through the v1 API. Remove `api_version`.")
        if given:
            return given
        if self.options.api == "responses" or endpoint.endswith(_V1_PATH):
            return None
        return os.environ.get("OPENAI_API_VERSION")

    @property
    def name(self) -> str:
        return self.options.deployment or self.options.model or ""

    def billed_as(self, served: str | None) -> list[str]:
        """A deployment may be named like any model."""
        return [served or self.name]

    def credentials(self) -> dict[str, str]:
        options = self.options
        if options.token_env or (not options.api_key_env and from_environment(_TOKEN)):
            return bearer(options.token_env or _TOKEN)
        return {"api-key": required_key(options.api_key_env or _KEY)}


PROVIDER = Azure
