"""Calls tools with generated arguments, and has openapi-core judge each request.

openapi_requests.py DOCUMENT [--step N] [--converted FILE] [FLAG...] tries every tool,
or every Nth. FILE is a Swagger document as OpenAPI 3, and flags go to `mcp-gen serve`.
"""

import argparse
import asyncio
import base64
import json
import random
import re
import sys
import threading
from collections.abc import Iterator
from functools import reduce
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from operator import getitem
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlencode

import qs_codec
import yaml
from jsonschema import Draft202012Validator
from mcp import Client, StdioServerParameters
from openapi_core import Config, OpenAPI
from openapi_core.contrib.werkzeug import WerkzeugOpenAPIRequest
from rstr.xeger import Xeger
from werkzeug.datastructures import Headers
from werkzeug.test import EnvironBuilder

Schema = dict[str, Any]

FORMATS = {
    "date": "2024-02-29",
    "date-time": "2024-02-29T12:00:00Z",
    "email": "a@example.com",
    "uri": "https://example.com/a",
    "uuid": "123e4567-e89b-42d3-a456-426614174000",
}
JSON, FORM = "application/json", "application/x-www-form-urlencoded"
BRACKETS = qs_codec.DecodeOptions(depth=20)
chance = random.Random(1)


class Request(NamedTuple):
    method: str
    path: str
    query: str
    headers: dict[str, str]
    body: bytes


received: list[Request] = []


def text(schema: Schema) -> str:
    if "contentEncoding" in schema:
        return base64.b64encode(b"content").decode()
    if "pattern" in schema:
        return Xeger(chance).xeger(schema["pattern"])
    word = "a b&c".ljust(schema.get("minLength", 0), "d")[: schema.get("maxLength")]
    return FORMATS.get(schema.get("format", ""), word)


def value(schema: Schema, root: Schema, depth: int) -> Any:
    """Likely to fit the schema. Optional parts get rarer with depth."""
    if "$ref" in schema:
        return value(reduce(getitem, schema["$ref"].split("/")[1:], root), root, depth)
    if "const" in schema or "enum" in schema:
        return chance.choice(schema.get("enum") or [schema["const"]])
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        rest = {key: schema[key] for key in schema.keys() - {"anyOf", "oneOf"}}
        return value(rest | chance.choice(choices), root, depth + 1)
    kind = schema.get("type", "string")
    match kind if isinstance(kind, str) else kind[0]:
        case "object":
            fields, required = schema.get("properties", {}), schema.get("required", [])
            names = [n for n in fields if n in required or chance.random() < 0.5**depth]
            # A form has no spelling for an empty object.
            names = names or list(fields)[: 1 if depth < 9 else 0]
            return {name: value(fields[name], root, depth + 1) for name in names}
        case "array":
            count = max(schema.get("minItems", 0), 1 if depth < 6 else 0)
            return [value(schema.get("items", {}), root, depth + 1)] * count
        case "integer" | "number":
            return min(max(schema.get("minimum", 1), 1), schema.get("maximum", 2**31))
        case "boolean":
            return chance.random() < 0.5
        case "null":
            return None
    return text(schema)


def rule(description: str) -> Schema:
    """The choice of required fields that a description tells a model."""
    told = re.search(r"Give (exactly|at least) one of these: (.*)\.$", description)
    if not told:
        return {}
    choices = [{"required": one.split(" and ")} for one in told[2].split("; ")]
    return {"oneOf" if told[1] == "exactly" else "anyOf": choices}


class Recorder(BaseHTTPRequestHandler):
    def record(self) -> None:
        path, _, query = self.path.partition("?")
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        received.append(Request(self.command, path, query, dict(self.headers), body))
        self.send_response(204)
        self.end_headers()

    do_GET = do_PUT = do_POST = do_PATCH = do_DELETE = record
    do_HEAD = do_OPTIONS = record

    def log_message(self, *_: object) -> None:
        pass


def typed(sent: Any, given: Any) -> Any:
    """What a form holds is all text. It gets the types of the arguments."""
    match sent, given:
        case dict(), dict():
            return {key: typed(one, given[key]) for key, one in sent.items()}
        case list(), list():
            return [typed(*pair) for pair in zip(sent, given, strict=True)]
        case str(), bool() | int() | float():
            return json.loads(sent)
    return sent


def objects(tree: Any) -> Iterator[Schema]:
    if isinstance(tree, dict):
        yield tree
        tree = list(tree.values())
    for branch in tree if isinstance(tree, list) else []:
        yield from objects(branch)


class Judge:
    """openapi-core, with the document mended where the two are known to disagree."""

    def __init__(self, path: str) -> None:
        source = Path(path).read_text(encoding="utf-8")
        is_json = path.endswith(".json")
        document = (
            json.loads(source) if is_json else yaml.load(source, yaml.CSafeLoader)
        )
        # It cannot read `a[b][0]=c`, so `qs` does, and it gets the result as JSON.
        self.has_brackets = "deepObject" in source
        named = document.get("components", {}).get("schemas", {})
        for one in list(objects(document)):
            for key in ("servers", "security"):
                if isinstance(one.get(key), list):
                    del one[key]
            # `readOnly` is about properties, but it refuses a parameter of such a type.
            if one.get("in") in ("path", "query") and "schema" in one:
                schema = one["schema"]
                schema = named.get(schema.get("$ref", "").split("/")[-1], schema)
                one["schema"] = schema | {"readOnly": False}
            # Kubernetes' spelling of a union, for which Swagger has no words.
            if one.get("format") == "int-or-string":
                del one["format"], one["type"]
                one["oneOf"] = [{"type": "integer"}, {"type": "string"}]
            if self.has_brackets and one.get("in") == "query":
                one["content"] = {JSON: {"schema": one.pop("schema")}}
            if self.has_brackets and FORM in one:
                one[JSON] = one.pop(FORM)
        kinds = ("*/*", "application/merge-patch+json", "application/json-patch+json")
        self.document = document
        self.config = Config(
            spec_validator_cls=None,
            extra_media_type_deserializers=dict.fromkeys(kinds, json.loads),
        )

    def check(self, request: Request, arguments: Schema) -> None:
        method, path, query, headers, body = request
        kind = Headers(headers).get("Content-Type", "")
        if self.has_brackets:
            pairs = typed(qs_codec.decode(query, BRACKETS), arguments)
            query = urlencode({key: json.dumps(one) for key, one in pairs.items()})
        if self.has_brackets and kind == FORM:
            fields = {key.removeprefix("body_"): arguments[key] for key in arguments}
            form = qs_codec.decode(body.decode(), BRACKETS)
            kind, body = JSON, json.dumps(typed(form, fields)).encode()
        built = EnvironBuilder(
            path, query_string=query, method=method, headers=headers
        ).get_request()
        built.environ["CONTENT_TYPE"] = kind
        built.get_data = lambda **_: body
        # Its search of all paths would take most of the time.
        paths = {
            template: item
            for template, item in self.document["paths"].items()
            if all(word in path for word in re.split("{.*?}", template))
        }
        api = OpenAPI.from_dict(self.document | {"paths": paths}, self.config)
        api.validate_request(WerkzeugOpenAPIRequest(built))


async def main(options: argparse.Namespace, flags: list[str]) -> None:
    path = options.document
    judge = Judge(options.converted or path)
    recorder = ThreadingHTTPServer(("127.0.0.1", 0), Recorder)
    threading.Thread(target=recorder.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{recorder.server_port}"
    words = ["serve", path, "--api", url, "--api-header", "X-Test: 1", *flags]
    failures = []
    async with Client(StdioServerParameters(command="mcp-gen", args=words)) as client:
        page = await client.list_tools()
        tools = page.tools
        while page.next_cursor:
            page = await client.list_tools(cursor=page.next_cursor)
            tools += page.tools
        for tool in tools[:: options.step]:
            # A tool gets the same arguments in a sample as in a full run.
            chance.seed(tool.name)
            schema = tool.input_schema
            tries = (value(schema, schema, 1) for _ in range(50))
            validator = Draft202012Validator(schema | rule(tool.description))
            arguments = next(filter(validator.is_valid, tries), None)
            result = await client.call_tool(tool.name, arguments)
            try:
                assert arguments is not None, "no valid arguments were found"
                assert not result.is_error, result.content
                judge.check(received.pop(), arguments)
            except Exception as error:  # noqa: BLE001
                cause = f"{error!r:.100} {error.__cause__}"
                failures.append(f"{tool.name}: {cause:.600} for {arguments!s:.400}")
    tried = len(tools[:: options.step])
    print(f"{path}: {tried - len(failures)} of {tried} accepted, of {len(tools)} tools")
    sys.exit("\n".join(failures) or None)


parser = argparse.ArgumentParser(allow_abbrev=False)
parser.add_argument("document")
parser.add_argument("--step", type=int, default=1)
parser.add_argument("--converted")
asyncio.run(main(*parser.parse_known_args()))
