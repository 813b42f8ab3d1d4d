"""An editor, played by pytest-lsp, in a folder of its own."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from pathlib import Path

import pytest
import pytest_lsp
from lsprotocol import types
from pygls.uris import to_fs_path
from pygls.workspace import TextDocument
from pytest_lsp import ClientServerConfig, LanguageClient, client_capabilities

Diagnostics = Sequence[types.Diagnostic]


class Editor:
    """Files are named from the workspace. The client's library does all counting in UTF-16."""

    def __init__(self, client: LanguageClient, folder: Path) -> None:
        self.client = client
        self.folder = folder
        self.buffers: dict[str, TextDocument] = {}

    def uri(self, name: str) -> str:
        return (self.folder / name).as_uri()

    def name(self, uri: str) -> str:
        return str(Path(to_fs_path(uri)).relative_to(self.folder))

    def id(self, name: str) -> types.TextDocumentIdentifier:
        return types.TextDocumentIdentifier(self.uri(name))

    def document(self, name: str) -> TextDocument:
        on_disk = TextDocument(self.uri(name), self.read(name))
        return self.buffers.get(name, on_disk)

    def read(self, name: str) -> str:
        path = self.folder / name
        return path.read_bytes().decode("utf-8-sig") if path.exists() else ""

    def write(self, name: str, text: str) -> None:
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_bytes(text.encode())

    def open(self, name: str, text: str | None = None) -> None:
        text = self.read(name) if text is None else text
        self.buffers[name] = TextDocument(self.uri(name), text)
        item = types.TextDocumentItem(self.uri(name), "yaml", 1, text)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))

    def type(self, name: str, text: str) -> None:
        self.buffers[name] = TextDocument(self.uri(name), text)
        self.client.text_document_did_change(
            types.DidChangeTextDocumentParams(
                types.VersionedTextDocumentIdentifier(2, self.uri(name)),
                [types.TextDocumentContentChangeWholeDocument(text)],
            )
        )

    def save(self, name: str) -> None:
        self.write(name, self.buffers[name].source)
        params = types.DidSaveTextDocumentParams(self.id(name))
        self.client.text_document_did_save(params)

    def close(self, name: str) -> None:
        del self.buffers[name]
        params = types.DidCloseTextDocumentParams(self.id(name))
        self.client.text_document_did_close(params)

    def after(self, name: str, text: str) -> types.Position:
        """The position at the end of the first `text` in a file."""
        document = self.document(name)
        before = document.source[: document.source.index(text) + len(text)].split("\n")
        position = types.Position(len(before) - 1, len(before[-1]))
        return document.position_to_client_units(position)

    def marked(self, name: str, place: types.Range) -> str:
        return self.document(name).text_in_client_range(place)

    def applied(self, name: str, edits: Sequence[types.TextEdit]) -> str:
        """The text of a file after these edits."""
        document = TextDocument(self.uri(name), self.document(name).source)
        for edit in sorted(edits, key=lambda edit: edit.range.start, reverse=True):
            change = types.TextDocumentContentChangePartial(edit.range, edit.new_text)
            document.apply_change(change)
        return document.source

    async def diagnostics(
        self, name: str, are_due: Callable[[Diagnostics], object], seconds: int = 30
    ) -> Diagnostics:
        """Waits until the server has published such diagnostics."""
        for _ in range(seconds * 50):
            found = self.client.diagnostics.get(self.uri(name))
            if found is not None and are_due(found):
                return found
            await asyncio.sleep(0.02)
        pytest.fail(f"{name} has other diagnostics: {self.client.diagnostics}")

    async def fixed(self, name: str, diagnostic: types.Diagnostic) -> str:
        """The text after the only quick fix of a diagnostic."""
        context = types.CodeActionContext([diagnostic])
        params = types.CodeActionParams(self.id(name), diagnostic.range, context)
        [action] = await self.client.text_document_code_action_async(params)
        assert action.kind == types.CodeActionKind.QuickFix
        return self.applied(name, action.edit.changes[self.uri(name)])


@pytest_lsp.fixture(config=ClientServerConfig(server_command=["mcp-gen", "lsp"]))
async def client(lsp_client: LanguageClient, tmp_path: Path) -> AsyncIterator[None]:
    await lsp_client.initialize_session(
        types.InitializeParams(
            capabilities=client_capabilities("neovim"),
            workspace_folders=[types.WorkspaceFolder(tmp_path.as_uri(), "work")],
        )
    )
    yield
    await lsp_client.shutdown_session()


@pytest.fixture
def editor(client: LanguageClient, tmp_path: Path) -> Editor:
    folder = tmp_path / "my désigns"
    folder.mkdir()
    return Editor(client, folder)
