"""Search engines on the web."""

from collections.abc import Iterable
from typing import Any, ClassVar, TypeVar
from urllib.parse import quote, urlsplit

from pydantic import Field

from pytest_llmeval.core.errors import RateLimited, Refused, TransientError
from pytest_llmeval.core.plugins import own_version
from pytest_llmeval.core.secrets import public_url
from pytest_llmeval.core.text import words_only
from pytest_llmeval.model.strict import OneOrMore
from pytest_llmeval.providers.failures import classify
from pytest_llmeval.providers.service import Resources
from pytest_llmeval.providers.transport import Clients
from pytest_llmeval.providers.web import Url, VariableName, bearer, origin, required_key
from pytest_llmeval.search.base import Hit, SearchEngine, SearchOptions
from pytest_llmeval.search.corpus import page_text


class WebOptions(SearchOptions):
    base_url: Url | None = None
    api_key_env: VariableName | None = Field(None, description="The name of the variable that holds the key.")
    language: str | None = Field(None, pattern=r"^[A-Za-z-]+$", description="A code such as `th`.")


class FilteredOptions(WebOptions):
    country: str | None = Field(None, description="A code such as `th`; for Tavily, a name such as `thailand`.")
    sites: OneOrMore[str] = Field([], description="Search only these domains.")
    exclude_sites: OneOrMore[str] = []


Options = TypeVar("Options", bound=WebOptions)


class WebSearch(SearchEngine[Options]):
    options_type: ClassVar[type[SearchOptions]] = FilteredOptions
    short_form = "base_url"
    starts_at_once = True
    default_url: ClassVar[str] = ""

    @property
    def url(self) -> str:
        return (self.options.base_url or self.default_url).rstrip("/")

    @property
    def name(self) -> str:
        return self.provider

    @property
    def endpoint(self) -> str:
        return origin(self.url)

    def settings(self) -> Any:
        filters = {"language", "country", "sites", "exclude_sites", "results"}
        return [public_url(self.url), self.options.model_dump(include=filters, exclude_defaults=True)]

    def headers(self) -> dict[str, str]:
        return bearer(self.options.api_key_env)

    async def preload(self) -> None:
        await Clients.load(self.url)

    async def start(self, resources: Resources) -> None:
        self._headers = self.headers()
        self._clients = Clients(self.url)

    async def close(self) -> None:
        await self._clients.close()

    async def fetch(self, method: str, path: str, expected: Iterable[str], **content: dict[str, Any]) -> dict[str, Any]:
        """A reply with none of the `expected` keys is a fault, never a search that found nothing."""
        given = {kind: _without_blanks(values) for kind, values in content.items()}
        data = await self._clients.fetch(method, self.url + path, headers=self._headers, **given)
        if not isinstance(data, dict) or data.keys().isdisjoint(expected):
            raise classify(200, data, {})
        return data

    def hits(self, entries: Any, url_key: str, text_key: str) -> list[Hit]:
        """An entry without a text stands on its title."""
        hits = []
        for entry in entries or ():
            title = entry.get("title") or ""
            text = entry.get(text_key) or title
            if text:
                hits.append(Hit(str(title), str(entry.get(url_key) or ""), str(text)))
        return hits[: self.options.results]


def _without_blanks(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value}


def _with_operators(query: str, options: FilteredOptions) -> str:
    parts = [query] if query else []
    sites = " OR ".join(f"site:{site}" for site in options.sites)
    if len(options.sites) > 1:
        parts.append(f"({sites})")
    elif sites:
        parts.append(sites)
    for site in options.exclude_sites:
        parts.append(f"-site:{site}")
    return " ".join(parts)


class Serper(WebSearch[FilteredOptions]):
    default_url = "https://google.serper.dev"

    def headers(self) -> dict[str, str]:
        return {"X-API-KEY": required_key(self.options.api_key_env or "SERPER_API_KEY")}

    async def search(self, query: str) -> list[Hit]:
        options = self.options
        asked = {
            "q": _with_operators(query, options),
            "hl": options.language,
            "gl": options.country,
            "num": options.results,
        }
        sections = ("organic", "answerBox", "knowledgeGraph", "searchParameters")
        data = await self.fetch("POST", "/search", sections, json=asked)
        hits = []
        for name in ("answerBox", "knowledgeGraph"):
            box = _read_box(data.get(name) or {})
            if box.text:
                hits.append(box)
        return hits + self.hits(data.get("organic"), "link", "snippet")


def _read_box(box: dict[str, Any]) -> Hit:
    """What Google shows above its results."""
    lines = [str(box[name]) for name in ("answer", "snippet", "type", "description") if box.get(name)]
    attributes = box.get("attributes") or {}
    for name, value in attributes.items():
        lines.append(f"{name}: {value}")
    address = box.get("link") or box.get("descriptionLink") or box.get("website") or ""
    return Hit(str(box.get("title") or ""), str(address), "\n".join(lines))


class Tavily(WebSearch[FilteredOptions]):
    default_url = "https://api.tavily.com"
    _LONGEST_QUERY = 400

    def headers(self) -> dict[str, str]:
        return bearer(self.options.api_key_env or "TAVILY_API_KEY")

    async def search(self, query: str) -> list[Hit]:
        options = self.options
        asked = {
            "query": query[: self._LONGEST_QUERY],
            "max_results": options.results,
            "language": options.language,
            "country": options.country,
            "include_domains": options.sites,
            "exclude_domains": options.exclude_sites,
        }
        data = await self.fetch("POST", "/search", ["results"], json=asked)
        return self.hits(data["results"], "url", "content")


class SearXNGOptions(FilteredOptions):
    base_url: Url


class SearXNG(WebSearch[SearXNGOptions]):
    options_type = SearXNGOptions
    free = True

    async def search(self, query: str) -> list[Hit]:
        options = self.options
        locale = options.language
        if locale and options.country:
            locale += f"-{options.country.upper()}"
        # A word that starts with one of these marks picks an engine or a language, or redirects.
        words = " ".join(word.lstrip("!:<") for word in query.split())
        asked = {"q": _with_operators(words, options), "format": "json", "language": locale}
        try:
            data = await self.fetch("GET", "/search", ["results"], params=asked)
        except Refused as error:
            hint = ", and that `json` is among the server's search formats" if error.status == 403 else ""
            raise Refused(f"{error}{hint}", error.status) from None
        if not data["results"] and data.get("unresponsive_engines"):
            raise TransientError(f"its engines did not respond: {data['unresponsive_engines']}")
        return self.hits(data["results"], "url", "content")


class WikipediaOptions(WebOptions):
    contact: str = Field("", pattern="^[ -~]*$", description="Your e-mail address or URL, which raises the rate limit.")
    concurrency: int | None = Field(3, ge=1)


class Wikipedia(WebSearch[WikipediaOptions]):
    options_type = WikipediaOptions
    short_form = "language"
    free = True

    def configure(self) -> None:
        if self.options.rpm is None and self.options.base_url is None:
            allowed = 200 if self.options.contact else 10  # Wikimedia allows more to those who say who they are
            self.options = self.options.model_copy(update={"rpm": allowed})

    @property
    def url(self) -> str:
        site = self.options.base_url or f"https://{self.options.language or 'en'}.wikipedia.org"
        return site.rstrip("/").removesuffix("/w/api.php")

    def headers(self) -> dict[str, str]:
        contact = f" ({self.options.contact})" if self.options.contact else ""
        return {**super().headers(), "User-Agent": f"pytest-llmeval/{own_version()}{contact}"}

    async def search(self, query: str) -> list[Hit]:
        # A sentence's words must not be read as search operators.
        words = words_only(query[:200]).split()
        if not words:
            return []
        asked = {
            "action": "query",
            "list": "search",
            "format": "json",
            "srlimit": self.options.results,
            "maxlag": 5,
            "srsearch": " ".join(words),
        }
        data = await self.fetch("GET", "/w/api.php", ["query", "error"], params=asked)
        if error := data.get("error"):
            if "maxlag" in str(error):
                raise RateLimited("the servers are lagging", 5)
            raise classify(200, data, {})
        site = urlsplit(public_url(self.url))._replace(query="").geturl()
        hits = []
        for page in data["query"]["search"][: self.options.results]:
            slug = quote(page["title"].replace(" ", "_"))
            hits.append(Hit(page["title"], f"{site}/wiki/{slug}", page_text(page.get("snippet", ""))))
        return hits
