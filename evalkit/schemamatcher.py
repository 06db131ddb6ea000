"""The `schema` matcher. JSON Schema passes whatever it does not understand, so that is refused here."""

from typing import Any

from jsonschema import Draft202012Validator, SchemaError
from jsonschema.validators import validator_for
from referencing import Registry, Resource
from referencing.exceptions import Unresolvable
from referencing.jsonschema import specification_with

from evalkit.expectations import Predicate
from evalkit.problems import unknown

_ANNOTATIONS = {
    *("$schema", "$id", "$anchor", "$dynamicAnchor", "$comment", "$defs", "definitions"),
    *("title", "description", "default", "examples", "deprecated", "readOnly", "writeOnly"),
}
# Read by `if` and `contains`, so jsonschema does not list them.
_DEPENDENT_KEYWORDS = {"then", "else", "minContains", "maxContains"}


def compile_schema(schema: dict[str, Any]) -> Predicate:
    dialect = validator_for(schema, default=Draft202012Validator)
    try:
        dialect.check_schema(schema)
    except SchemaError as error:
        raise ValueError(f"not a JSON Schema: {error.message}") from None
    if not schema.keys() - _ANNOTATIONS:
        raise ValueError("this schema accepts anything, so it could not fail")
    # An empty registry retrieves nothing: a case file must not reach the network.
    registry: Registry[Any] = Registry()
    root = specification_with(dialect.META_SCHEMA["$schema"]).create_resource(schema)
    _check_understood(root, registry.resolver_with_root(root), dialect)
    return dialect(schema, registry=registry, format_checker=dialect.FORMAT_CHECKER).is_valid


def _check_understood(resource: Resource[Any], resolver: Any, dialect: Any) -> None:
    schema = resource.contents
    if not isinstance(schema, dict):
        return
    keywords = [*dialect.VALIDATORS, *sorted(_DEPENDENT_KEYWORDS | _ANNOTATIONS)]
    for keyword in schema:
        if keyword not in keywords and not keyword.startswith("x-"):
            raise ValueError(unknown("JSON Schema keyword", keyword, keywords))
    if "format" in schema and schema["format"] not in dialect.FORMAT_CHECKER.checkers:
        raise ValueError(unknown("format", schema["format"], dialect.FORMAT_CHECKER.checkers))
    if "$ref" in schema:
        try:
            resolver.lookup(schema["$ref"])
        except Unresolvable:
            raise ValueError(f"$ref {schema['$ref']} is not inside this schema") from None
    for part in resource.subresources():
        _check_understood(part, resolver.in_subresource(part), dialect)
