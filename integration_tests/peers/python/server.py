"""A small server on the official Python SDK: server.py [http|sse]."""

import socket
import sys
from typing import Annotated

import uvicorn
from mcp.server.mcpserver import Context, Elicit, MCPServer, Resolve
from pydantic import BaseModel, Field

server = MCPServer("python-peer", version="1.0.0", log_level="WARNING")


class Confirmation(BaseModel):
    sure: bool


def ask_for_confirmation() -> Elicit[Confirmation]:
    return Elicit("Are you sure?", Confirmation)


@server.tool()
def add(a: int, b: int) -> int:
    """Add two integers."""
    return a + b


@server.tool()
def locate(
    region: Annotated[str, Field(json_schema_extra={"x-mcp-header": "Region"})],
) -> str:
    """Echo an argument that must also travel as a header."""
    return region


@server.tool()
async def count(to: int, ctx: Context) -> str:
    """Report progress."""
    for step in range(1, to + 1):
        await ctx.report_progress(step, to, f"step {step}")
    return "counted"


@server.tool()
def erase(confirmation: Annotated[Confirmation, Resolve(ask_for_confirmation)]) -> str:
    """Ask before acting."""
    return "erased" if confirmation.sure else "kept"


@server.tool()
async def touch(ctx: Context) -> None:
    """Announce changes."""
    await ctx.notify_resource_updated("note://1")
    await ctx.notify_tools_changed()


@server.resource("note://{number}")
def note(number: str) -> str:
    """A note."""
    return f"Note {number}"


@server.prompt()
def greet(name: str) -> str:
    """Greet someone."""
    return f"Say hello to {name}."


def serve_http(path: str) -> None:
    app = server.sse_app() if path == "/sse" else server.streamable_http_app()
    listener = socket.create_server(("127.0.0.1", 0))
    port = listener.getsockname()[1]
    print(f"listening on http://127.0.0.1:{port}{path}", file=sys.stderr, flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])


if __name__ == "__main__":
    if len(sys.argv) > 1:
        serve_http("/sse" if sys.argv[1] == "sse" else "/mcp")
    else:
        server.run()
