"""Our diagnostics as one types, rustc's on save, and the quick fixes of both."""

import asyncio

import pytest
from conftest import Diagnostics, Editor
from lsprotocol import types

DESIGN = """\
name: notes
version: 1.0.0
types:
  Note: {description: 🦀 é, fields: {title: string}}
tools:
  find:
    description: Find a note.
    readOnly: true
    input:
      tags: array<string>
      word: {type: string, maxLength: 9}
    output: array<Note>
"""


def is_clean(found: Diagnostics) -> bool:
    return not found


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("right", "wrong", "code", "marked"),
    [
        ("title: string", "title: strng", "unknown-type", "strng"),
        ("array<Note>", "array<Nott>", "unknown-type", "Nott"),
        ("array<string>", "Vec<String>", "bad-type", "Vec<String>"),
        ("readOnly", "readonly", "unknown-key", "readonly"),
        ("output", "returns", "unknown-key", "returns"),
        ("maxLength", "maximum", "misplaced-keyword", "maximum"),
        ("name", "nmae", "unknown-key", "nmae"),
    ],
)
async def test_a_mistake_is_shown_as_one_types_and_its_fix_mends_it(
    editor: Editor, line_end: str, right: str, wrong: str, code: str, marked: str
) -> None:
    # The file is never saved, and the editor keeps a byte order mark in its buffer.
    text = "\ufeff" + DESIGN.replace("\n", line_end)
    editor.open("notes.yaml", text)
    await editor.diagnostics("notes.yaml", is_clean)

    editor.type("notes.yaml", text.replace(right, wrong))
    [found] = await editor.diagnostics("notes.yaml", bool)
    assert (found.code, found.severity) == (code, types.DiagnosticSeverity.Error)
    assert editor.marked("notes.yaml", found.range) == marked
    assert await editor.fixed("notes.yaml", found) == text

    editor.type("notes.yaml", text)
    await editor.diagnostics("notes.yaml", is_clean)


async def test_a_fix_quotes_text(editor: Editor) -> None:
    editor.open("notes.yaml", DESIGN.replace("Find a note.", "Find: it's quick."))
    [found] = await editor.diagnostics("notes.yaml", bool)
    quoted = DESIGN.replace("Find a note.", "'Find: it''s quick.'")
    assert await editor.fixed("notes.yaml", found) == quoted


async def test_warnings_are_shown(editor: Editor) -> None:
    editor.open("notes.yaml", DESIGN.replace("array<Note>", "text"))
    [found] = await editor.diagnostics("notes.yaml", bool)
    assert found.code == "unused-type"
    assert found.severity == types.DiagnosticSeverity.Warning


async def test_an_included_file_is_checked_with_its_design(editor: Editor) -> None:
    head, tools = DESIGN.split("tools:")
    types_part = head[head.index("types:") :]
    main = "name: notes\nversion: 1\ninclude: [../common/types.yaml]\ntools:" + tools
    editor.write("api/main.yaml", "\ufeff" + main.replace("\n", "\r\n"))
    editor.write("common/types.yaml", types_part)
    editor.open("common/types.yaml")
    await editor.diagnostics("common/types.yaml", is_clean)

    editor.type("common/types.yaml", types_part.replace("Note", "Memo"))
    [found] = await editor.diagnostics("api/main.yaml", bool)
    assert editor.marked("api/main.yaml", found.range) == "Note"

    editor.open("api/main.yaml")
    editor.close("common/types.yaml")
    await editor.diagnostics("api/main.yaml", is_clean)

    editor.type("api/main.yaml", main + "types: {Note: string}\n")
    [found] = await editor.diagnostics("api/main.yaml", bool)
    assert found.related_information[0].location.uri == editor.uri("common/types.yaml")
    editor.close("api/main.yaml")
    await editor.diagnostics("api/main.yaml", is_clean)


async def test_other_yaml_is_left_alone(editor: Editor) -> None:
    editor.open("compose.yaml", "name: shop\nservices: {web: {image: nginx}}\n")
    editor.open("ci.yaml", "name: CI\nresources: {}\ntrigger: [main]\nsteps: []\n")
    editor.open("scenarios.yaml", "scenarios: [{name: a")
    editor.open("notes.yaml", DESIGN)
    await editor.diagnostics("notes.yaml", is_clean)
    assert list(editor.client.diagnostics) == [editor.uri("notes.yaml")]


async def test_rustc_is_heard_on_save(editor: Editor) -> None:
    new = await asyncio.create_subprocess_exec("mcp-gen", "new", editor.folder / "demo")
    assert await new.wait() == 0
    name = "demo/design.yaml"
    right = editor.read(name)
    wrong = right.replace("checked_div(divisor)", "checked_div(divisr)")
    editor.open(name, wrong)
    await editor.diagnostics(name, is_clean)

    editor.save(name)
    [found] = await editor.diagnostics(name, bool, seconds=1200)
    assert (found.source, found.code) == ("rustc", "E0425")
    assert editor.marked(name, found.range) == "divisr"

    editor.type(name, "# Lines move.\n" + wrong)
    [moved] = await editor.diagnostics(name, lambda now: list(now) != [found])
    assert editor.marked(name, moved.range) == "divisr"

    editor.type(name, right.replace("checked_div", "checked_divv"))
    await editor.diagnostics(name, is_clean)
    editor.save(name)
    [found] = await editor.diagnostics(name, bool, seconds=300)
    assert await editor.fixed(name, found) == right

    # A tool with no `call` needs a method, which is an error in a Rust file.
    editor.type(name, right + "  ping: {description: Answer.}\n")
    await editor.diagnostics(name, is_clean)
    editor.save(name)
    [found] = await editor.diagnostics(name, bool, seconds=300)
    assert "service.rs" in found.message
    assert "missing: `ping`" in found.message

    editor.type(name, right)
    editor.save(name)
    await editor.diagnostics(name, is_clean, seconds=300)
    assert "ping" not in editor.read("demo/src/generated/service.rs")
