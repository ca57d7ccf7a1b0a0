"""JSON Schema in the subset that OpenAI's strict mode takes. The SDK only converts classes, not schemas."""

from typing import Any


def strict_schema(schema: dict[str, Any]) -> dict[str, Any]:
    """A copy with closed objects, every property required, bare references, and no defaults or `oneOf`."""
    if "$ref" in schema:
        schema = {key: schema[key] for key in ("$ref", "$defs") if key in schema}
    strict: dict[str, Any] = {}
    for keyword, value in schema.items():
        match keyword:
            case "properties" | "$defs":
                strict[keyword] = {name: strict_schema(inner) for name, inner in value.items()}
            case "anyOf" | "oneOf":
                strict["anyOf"] = [strict_schema(inner) for inner in value]
            case "items":
                strict[keyword] = strict_schema(value)
            case "default" | "discriminator":
                pass
            case _:
                strict[keyword] = value
    if "properties" in strict:
        strict |= {"required": list(strict["properties"]), "additionalProperties": False}
    return strict
