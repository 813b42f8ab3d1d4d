"""Definitions, references, completion and hover, also while a design is half typed."""

import json

import pytest
from conftest import Editor
from lsprotocol import types

MAIN = """\
name: desk
version: 1.0.0
include: [parts/types.yaml]
tools:
  get:
    description: Give a Ticket.
    input: {why: {description: 🦀🦀, type: Reason}, id: uuid}
    output: Ticket
  list:
    description: List them.
    output: 'map< array<Ticket> >'
"""

TYPES = """\
types:
  Reason: {enum: [late, lost]}
  Ticket:
    fields:
      subject: {type: string, maxLength: 80}
      parent?: Ticket
"""

PART = "parts/types.yaml"

# What stands at the end of the design while one types.
HALF_TYPED = [
    "",
    "  next:\n    input: {id: u6",
    "  next:\n    descr\n    output: text\n",
    "  next:\n    description: 'Not clos\n    input: [{a: \n  last: {description: A.}\n",
    "  next:\n\toutput: Nothing\n",
]


@pytest.fixture(autouse=True)
def files(editor: Editor) -> None:
    editor.write("main.yaml", MAIN)
    editor.write(PART, "\ufeff" + TYPES.replace("\n", "\r\n"))


def places(editor: Editor, found: list[types.Location]) -> list[tuple[str, int, str]]:
    named = [(editor.name(one.uri), one.range) for one in found]
    return sorted((name, at.start.line, editor.marked(name, at)) for name, at in named)


@pytest.mark.parametrize("rest", HALF_TYPED)
async def test_definition(editor: Editor, rest: str) -> None:
    editor.open("main.yaml", MAIN + rest)
    for before, expected in [
        ("type: R", [(PART, 1, "Reason")]),
        ("array<Ticket", [(PART, 2, "Ticket")]),
        ("Give a Tick", []),
        ("id: uu", []),
    ]:
        position = editor.after("main.yaml", before)
        params = types.DefinitionParams(editor.id("main.yaml"), position)
        found = await editor.client.text_document_definition_async(params)
        assert places(editor, found or []) == expected


@pytest.mark.parametrize("rest", HALF_TYPED)
async def test_references_from_an_included_file(editor: Editor, rest: str) -> None:
    editor.write("main.yaml", MAIN + rest)
    editor.open(PART)
    uses = [
        ("main.yaml", 7, "Ticket"),
        ("main.yaml", 10, "Ticket"),
        (PART, 5, "Ticket"),
    ]
    for with_definition, more in [(False, []), (True, [(PART, 2, "Ticket")])]:
        params = types.ReferenceParams(
            context=types.ReferenceContext(with_definition),
            text_document=editor.id(PART),
            position=editor.after(PART, "  Tic"),
        )
        found = await editor.client.text_document_references_async(params)
        assert places(editor, found) == sorted(uses + more)


async def complete(editor: Editor, typed: str) -> dict[str, str]:
    """Each label at the `|` of a new tool, and the tool after choosing it."""
    head, tail = MAIN.split("  list:")
    head, tail = head + "  next:\n    ", "\n  list:" + tail
    editor.open("main.yaml", head + typed.replace("|", "") + tail)
    position = editor.after("main.yaml", head + typed.split("|")[0])
    params = types.CompletionParams(editor.id("main.yaml"), position)
    items = await editor.client.text_document_completion_async(params) or []
    texts = {one.label: editor.applied("main.yaml", [one.text_edit]) for one in items}
    return {label: text[len(head) : -len(tail)] for label, text in texts.items()}


@pytest.mark.parametrize(
    ("typed", "completed"),
    [
        ("output: |", "output: Ticket"),
        ("output: Ti|cet", "output: Ticket"),
        ("output: array<|", "output: array<Ticket"),
        ("output: 'map<array<T|>>'", "output: 'map<array<Ticket>>'"),
        ("input: {🦀: u8, b: T|", "input: {🦀: u8, b: Ticket"),
        ("input: {a: {type: |}}", "input: {a: {type: Ticket}}"),
        ("input:\n      a?: |", "input:\n      a?: Ticket"),
        ("input: {a: {oneOf: [u8, |", "input: {a: {oneOf: [u8, Ticket"),
    ],
)
async def test_completion(editor: Editor, typed: str, completed: str) -> None:
    offered = await complete(editor, typed)
    assert offered["Ticket"] == completed
    assert {"Reason", "string", "array"} <= offered.keys()
    assert ("text" in offered) == typed.startswith(("output: |", "output: Ti"))


@pytest.mark.parametrize("typed", ["description: T|", "input: {T|", "call: T|", "T|"])
async def test_no_completion_where_no_type_goes(editor: Editor, typed: str) -> None:
    assert await complete(editor, typed) == {}


async def hover(editor: Editor, before: str) -> tuple[str, dict]:
    """The Rust and the schema."""
    position = editor.after("main.yaml", before)
    params = types.HoverParams(editor.id("main.yaml"), position)
    shown = await editor.client.text_document_hover_async(params)
    _, rust, _, schema, _ = shown.contents.value.split("```")
    return rust.removeprefix("rust").strip(), json.loads(schema.removeprefix("json"))


async def test_hover(editor: Editor) -> None:
    editor.open("main.yaml")
    rust, schema = await hover(editor, "output: Tic")
    assert "pub struct Ticket {" in rust
    assert "pub parent: Option<Box<Ticket>>," in rust
    assert '"maxLength": 80' in json.dumps(schema)
    uuid = {"type": "string", "format": "uuid"}
    assert await hover(editor, "id: uu") == ("Uuid", uuid)

    editor.open(PART, TYPES.replace("lost", "unsaved"))
    reason = await hover(editor, "type: Rea")
    assert "Unsaved," in reason[0]
    assert reason[1]["enum"] == ["late", "unsaved"]

    editor.type("main.yaml", MAIN + HALF_TYPED[1])
    assert await hover(editor, "type: Rea") == reason
