"""FastMCP, with the task tools of mcp-gen-conformance, a link, and an HTTP API that has jobs."""

import asyncio
import socket
import sys
from datetime import timedelta

import uvicorn
from fastmcp import Context, FastMCP
from fastmcp.dependencies import Progress
from fastmcp.exceptions import ToolError
from fastmcp.utilities.tasks import TaskConfig
from fastmcp_tasks import TasksExtension
from mcp.types import InputRequiredResult
from starlette.requests import Request
from starlette.responses import JSONResponse

QUICK = TaskConfig(mode="optional", poll_interval=timedelta(milliseconds=100))

server = FastMCP("fastmcp-peer")
server.add_extension(TasksExtension())
polls: list[int] = []


def asking(name: str, params: dict[str, object]) -> InputRequiredResult:
    question = {"method": "elicitation/create", "params": params}
    return InputRequiredResult.model_validate({"inputRequests": {name: question}})


@server.tool(task=QUICK)
async def slow_compute(
    seconds: int,
    label: str = "",
    progress: Progress = Progress(),  # noqa: B008 (FastMCP finds a dependency by its default)
) -> str:
    await progress.set_message("Computing")
    await asyncio.sleep(seconds)
    return f"Computed {label}."


@server.tool(task=QUICK)
async def failing_job() -> str:
    raise ToolError("It was meant to fail.")


@server.tool(task=QUICK)
async def confirm_delete(filename: str, ctx: Context) -> str | InputRequiredResult:
    if ctx.input_responses:
        confirm = ctx.input_responses["confirm"].content["confirm"]
        return f"Confirmed: {str(confirm).lower()}"
    form = {"type": "object", "properties": {"confirm": {"type": "boolean"}}}
    params = {"message": f"Delete {filename}?", "requestedSchema": form}
    return asking("confirm", params)


@server.tool(task=QUICK)
async def connect(ctx: Context) -> str | InputRequiredResult:
    if ctx.input_responses:
        return f"The answer was {ctx.input_responses['key'].action}."
    url = "https://xn--exmple-cua.test/connect"
    return asking("key", {"mode": "url", "message": "Sign in.", "url": url})


@server.custom_route("/exports", methods=["POST"])
async def start_export(request: Request) -> JSONResponse:
    polls.append(0)
    location = request.url_for("export_status", job=len(polls) - 1)
    return JSONResponse({"state": "queued"}, 202, {"Location": str(location)})


@server.custom_route("/exports/{job:int}", methods=["GET"])
async def export_status(request: Request) -> JSONResponse:
    job = request.path_params["job"]
    polls[job] += 1
    state = "finished" if polls[job] == 3 else "running"
    return JSONResponse({"state": state, "rows": polls[job]})


listener = socket.create_server(("127.0.0.1", 0))
port = listener.getsockname()[1]
print(f"listening on http://127.0.0.1:{port}/mcp", file=sys.stderr, flush=True)
uvicorn.Server(uvicorn.Config(server.http_app(), log_level="warning")).run([listener])
