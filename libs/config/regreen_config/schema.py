"""JSON Schemas of the two files, for editors. They accept what people may write, not only what it is read into."""

import json
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from regreen_config.connections import split_commas
from regreen_config.policy import POLICY_FILE, Policy
from regreen_config.settings import SETTINGS_FILE, Settings

FILES: dict[str, tuple[str, type[BaseModel]]] = {
    "settings": (SETTINGS_FILE, Settings),
    "policy": (POLICY_FILE, Policy),
}


class _AsWritten(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def function_before_schema(self, schema: core_schema.BeforeValidatorFunctionSchema) -> JsonSchemaValue:
        read = super().function_before_schema(schema)
        return {"anyOf": [read, {"type": "string"}]} if schema["function"]["function"] is split_commas else read

    def str_schema(self, schema: core_schema.StringSchema) -> JsonSchemaValue:
        read = super().str_schema(schema)
        return read | {"type": ["string", "integer"]} if schema.get("coerce_numbers_to_str") else read


def schema_text(which: str) -> str:
    title, model = FILES[which]
    schema = model.model_json_schema(schema_generator=_AsWritten) | {"title": title}
    return json.dumps({"$schema": _AsWritten.schema_dialect, **schema}, indent=2) + "\n"
