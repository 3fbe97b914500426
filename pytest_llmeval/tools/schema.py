"""`llmeval schema`: JSON Schemas for editors, made from the classes that validate the files."""

import argparse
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
from pytest_llmeval.tools.console import show_json

_DRAFT = "https://json-schema.org/draft/2020-12/schema"
_VARIABLE = {"type": "string", "pattern": r"\$\{"}
"""Any value, a number too, may be written as `${NAME}`."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", choices=sorted(SCHEMAS), help="llmeval.yaml, or NAME.llmeval.yaml")


def run(options: argparse.Namespace) -> int:
    show_json(SCHEMAS[options.file]())
    return 0


def settings_schema() -> Json:
    definitions: Json = {}
    schema = _schema_of(SettingsFile, definitions)
    schema["properties"]["models"]["additionalProperties"] = _spec_schema("providers", definitions)
    schema["properties"]["search"] |= _spec_schema("search", definitions)
    return {"$schema": _DRAFT, **schema, "$defs": definitions}


def suite_schema() -> Json:
    definitions: Json = {}
    kinds = {name: plugins.load("kinds", name, "").config_type for name in plugins.names("kinds")}
    schema = _chosen_by("kind", kinds, definitions)
    check = _check_schema()
    usual_description = SuiteConfig.model_fields["checks"].description
    for branch in schema["allOf"]:
        checks = branch["then"]["properties"]["checks"]
        # A plugin's kind may give `checks` a meaning of its own.
        if checks.get("description") == usual_description:
            checks["anyOf"] = [check, {"type": "array", "items": check}]
    return {"$schema": _DRAFT, **schema, "$defs": definitions}


SCHEMAS = {"settings": settings_schema, "suite": suite_schema}


def _check_schema() -> Json:
    """One entry of `checks`: a check's name, or a mapping of it and its options."""
    names = []
    options = ["name", "path"]
    for name in listed_names():
        names += [name, f"not_{name}"]
        options += all_checks()[name].options
    properties: Json = {key: {} for key in (*names, *options)}
    mapping = {"type": "object", "properties": properties, "additionalProperties": False}
    return {"anyOf": [{"enum": names}, mapping]}


def _spec_schema(group: plugins.Group, definitions: Json) -> Json:
    """A model or a search engine: the short form, or a mapping with its provider's options."""
    options = {name: plugins.load(group, name, "").options_type for name in plugins.names(group)}
    return {"anyOf": [{"type": "string"}, _chosen_by("provider", options, definitions)]}


def _chosen_by(key: str, models: dict[str, type[BaseModel]], definitions: Json) -> Json:
    """A mapping whose `key` names the model that the rest of it must fit."""
    branches = []
    for name, model in models.items():
        schema = _schema_of(model, definitions)
        schema["properties"][key] = {"const": name}
        is_chosen = {"properties": {key: {"const": name}}, "required": [key]}
        branches.append({"if": is_chosen, "then": schema})
    return {"type": "object", "required": [key], "properties": {key: {"enum": list(models)}}, "allOf": branches}


def _schema_of(model: type[BaseModel], definitions: Json) -> Json:
    """Moves what the schema refers to into `definitions`, which the whole file shares."""
    schema = model.model_json_schema(schema_generator=_AsWritten)
    definitions.update(schema.pop("$defs", {}))
    schema.pop("title", None)
    schema.pop("description", None)
    return schema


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
