"""JSON Schemas for editors, made from the classes that validate the files."""

from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from pytest_llmeval.checks.base import all_checks
from pytest_llmeval.checks.listing import listed_names
from pytest_llmeval.core import plugins
from pytest_llmeval.kinds.config import SuiteConfig
from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.strict import as_list
from pytest_llmeval.suite.settings import SettingsFile

_DRAFT = "https://json-schema.org/draft/2020-12/schema"
_VARIABLE = {"type": "string", "pattern": r"\$\{"}


class _AsWritten(GenerateJsonSchema):
    """What a user may write, which is more than the validated form."""

    def function_before_schema(self, schema: Any) -> JsonSchemaValue:
        found = super().function_before_schema(schema)
        if schema["function"]["function"] is as_list:
            listed = self.generate_inner(schema["schema"])
            return {"anyOf": [listed["items"], listed]}
        return found

    def int_schema(self, schema: Any) -> JsonSchemaValue:
        return {"anyOf": [super().int_schema(schema), _VARIABLE]}

    def float_schema(self, schema: Any) -> JsonSchemaValue:
        return {"anyOf": [super().float_schema(schema), _VARIABLE]}

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def _schema_of(model: type[BaseModel], definitions: Json) -> Json:
    schema = model.model_json_schema(schema_generator=_AsWritten)
    definitions |= schema.pop("$defs", {})
    return {name: value for name, value in schema.items() if name not in ("title", "description")}


def _chosen_by(key: str, models: dict[str, type[BaseModel]], definitions: Json) -> Json:
    branches = []
    for name, model in models.items():
        schema = _schema_of(model, definitions)
        schema["properties"][key] = {"const": name}
        branches.append({"if": {"properties": {key: {"const": name}}, "required": [key]}, "then": schema})
    return {"type": "object", "required": [key], "properties": {key: {"enum": list(models)}}, "allOf": branches}


def _spec(group: plugins.Group, definitions: Json) -> Json:
    options = {name: plugins.load(group, name, "").options_type for name in plugins.names(group)}
    return {"anyOf": [{"type": "string"}, _chosen_by("provider", options, definitions)]}


def settings_schema() -> Json:
    definitions: Json = {}
    schema = _schema_of(SettingsFile, definitions)
    schema["properties"]["models"]["additionalProperties"] = _spec("providers", definitions)
    schema["properties"]["search"] |= _spec("search", definitions)
    return {"$schema": _DRAFT, **schema, "$defs": definitions}


def suite_schema() -> Json:
    definitions: Json = {}
    kinds = {name: plugins.load("kinds", name, "").config_type for name in plugins.names("kinds")}
    schema = _chosen_by("kind", kinds, definitions)
    checks = {name: all_checks()[name] for name in listed_names()}
    names: Json = {f"{way}{name}": {} for name in checks for way in ("", "not_")}
    options: Json = {option: {} for check in checks.values() for option in ("name", "path", *check.options)}
    entry = {
        "anyOf": [
            {"enum": list(names)},
            {"type": "object", "properties": names | options, "additionalProperties": False},
        ]
    }
    for branch in schema["allOf"]:
        if branch["then"]["properties"]["checks"].get("description") == SuiteConfig.model_fields["checks"].description:
            branch["then"]["properties"]["checks"]["anyOf"] = [entry, {"type": "array", "items": entry}]
    return {"$schema": _DRAFT, **schema, "$defs": definitions}


SCHEMAS = {"settings": settings_schema, "suite": suite_schema}
