"""Requests made from the API's description: mostly of the right shape, with odd values."""

import re
from urllib.parse import quote

TEXTS = ["", " ", "a", "Tea", "0", "-1", "..", "../x", "a/b", "%", "%s%n", "${a}", "<b>&", '"\\', "a\nb", "=1+1", "é😀\u202e", "x" * 300]
TEXTS += ["07:30", "24:00", "2027-02-30", "2027-01-02", "#ff0000", "a.png", "a.csv", "playlist.yaml", ".a", "long enough"]
NUMBERS = [0, 1, -1, 2, 90, 0.5, 0.001, 1e-300, 1e9, 1e300, 2**31, 2**63 - 1, -(2**63)]
STRAYS = [None, True, [], {}, [[]], [None], {"": {}}, "\0", "\ud800", 2**64, *TEXTS[:4], *NUMBERS[:3]]
SEGMENTS = ["%00", "%ff", "%2e%2e", "%2F", "%"]


class Inputs:
    def __init__(self, description, random):
        self.description, self.random = description, random
        self.known = {}  # real values by the field's name, which lead past the first checks

    def value(self, schema, name=None):
        choose, chance = self.random.choice, self.random.random
        schema = self.description.resolve(schema)
        if chance() < 0.06:
            return choose(STRAYS)
        if name in self.known and chance() < 0.85:
            return choose(self.known[name])
        if "enum" in schema:
            return choose(schema["enum"])
        if parts := schema.get("oneOf") or schema.get("anyOf"):
            return self.value(choose(parts), name)
        if "allOf" in schema:
            values = [self.value(part) for part in schema["allOf"]]
            return {key: item for part in values if isinstance(part, dict) for key, item in part.items()}
        kind = schema.get("type")
        if kind == "object":
            fields = schema.get("properties", {}).items()
            return {key: self.value(field, key) for key, field in fields if chance() < (0.97 if key in schema.get("required", []) else 0.4)}
        if kind == "array":
            return [self.value(schema["items"]) for _ in range(choose([0, 1, 2, 4]))]
        if kind in ("integer", "number"):
            return choose(NUMBERS + [schema[edge] + step for edge in ("minimum", "maximum") if edge in schema for step in (-1, 0, 1)])
        return chance() < 0.5 if kind == "boolean" else choose(TEXTS)

    def in_address(self, parameter):
        if self.random.random() < 0.04:
            return self.random.choice(SEGMENTS)
        return quote(str(self.value(parameter["schema"], parameter["name"])), safe="", errors="surrogatepass")

    def request(self, pattern, operation):
        """The path, and the options of Client.request."""
        parameters = [self.description.resolve(parameter) for parameter in operation["parameters"]]
        given = {parameter["name"]: self.in_address(parameter) for parameter in parameters}
        path = re.sub(r"\{(\w+)\}", lambda match: given.pop(match[1]), pattern)
        path += "?" + "&".join(f"{name}={value}" for name, value in given.items() if self.random.random() < 0.9)
        content = self.description.resolve(operation.get("requestBody", {})).get("content", {})
        if "application/json" in content:
            return path, {"body": self.value(content["application/json"]["schema"])}
        head = self.random.choice([b"", b"PK\3\4", b"\x89PNG\r\n\x1a\n", b"a,b\n"])
        return path, {"data": head + self.random.randbytes(self.random.choice([0, 40]))} if content else {}
