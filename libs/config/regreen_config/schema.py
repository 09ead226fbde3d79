"""JSON Schemas of the two files, for editors. They accept what people may write, not only what it is read into."""

import ast
import inspect
import json
from itertools import pairwise
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from regreen_config.connections import split_commas
from regreen_config.documents import listed
from regreen_config.flows.rules_conditions import Condition, as_text
from regreen_config.policy import POLICY_FILE, Policy
from regreen_config.settings import SETTINGS_FILE, Settings

FILES: dict[str, tuple[str, type[BaseModel]]] = {
    "settings": (SETTINGS_FILE, Settings),
    "policy": (POLICY_FILE, Policy),
}


_ALSO: dict[object, str] = {split_commas: "string", as_text: "integer"}


def meanings(section: type[BaseModel]) -> dict[str, str]:
    """Each field's docstring. Pydantic would read them whenever the class is imported, at 60 ms a process."""
    found = {}
    for one in reversed([base for base in section.__mro__ if base.__module__.startswith(f"{__package__}.")]):
        definition = ast.parse(inspect.getsource(one)).body[0]
        for pair in pairwise(ast.iter_child_nodes(definition)):
            match pair:
                case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(text))):
                    found[name] = inspect.cleandoc(text)
    return {field.alias or name: found[name] for name, field in section.model_fields.items() if name in found}


class _AsWritten(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def function_before_schema(self, schema: core_schema.BeforeValidatorFunctionSchema) -> JsonSchemaValue:
        read, prepare = super().function_before_schema(schema), schema["function"]["function"]
        if prepare is listed:
            return {"anyOf": [read, *(one["items"] for one in read.get("anyOf", [read]) if "items" in one)]}
        also = _ALSO.get(prepare)
        return {"anyOf": [read, {"type": also}]} if also else read

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        read = super().model_schema(schema)
        for name, meaning in meanings(schema["cls"]).items():
            read["properties"][name]["description"] = meaning
        if schema["cls"] is Condition:
            # A list stands for `and`, and a flag equals true or false.
            read["properties"]["equals"]["anyOf"].append({"type": "boolean"})
            return read | {"type": ["object", "array"], "items": read["properties"]["not"]["anyOf"][0]}
        return read

    def field_is_required(self, field: Any, total: bool) -> bool:
        """A secret usually comes from a variable."""
        return super().field_is_required(field, total) and not self.generate_inner(field["schema"]).get("writeOnly")

    def str_schema(self, schema: core_schema.StringSchema) -> JsonSchemaValue:
        read = super().str_schema(schema)
        return read | {"type": ["string", "integer"]} if schema.get("coerce_numbers_to_str") else read


def schema_text(which: str) -> str:
    title, model = FILES[which]
    schema = model.model_json_schema(schema_generator=_AsWritten) | {"title": title}
    return json.dumps({"$schema": _AsWritten.schema_dialect, **schema}, indent=2) + "\n"
