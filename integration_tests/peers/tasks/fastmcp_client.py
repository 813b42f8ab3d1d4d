"""FastMCP's client runs tasks on our servers: fastmcp_client.py CONFORMANCE_URL EXPORTS_URL."""

import asyncio
import sys

from fastmcp import Client
from fastmcp.client.transports import StdioTransport
from fastmcp_tasks import call_tool_task


async def confirm(message: str, *_: object) -> dict[str, bool]:
    return {"confirm": message == "Delete a.txt?"}


async def use_tasks(server: str | StdioTransport) -> None:
    async with Client(server, elicitation_handler=confirm) as client:
        # Unlike `call_tool`, this fails if the server makes no task.
        task = await call_tool_task(
            client, "slow_compute", {"seconds": 0, "label": "A"}
        )
        assert (await task.result()).content[0].text == "Computed A."

        task = await call_tool_task(client, "confirm_delete", {"filename": "a.txt"})
        await task.wait(state="input_required")
        assert (await task.result()).content[0].text == "Confirmed: true"

        task = await call_tool_task(client, "slow_compute", {"seconds": 600})
        assert (await task.status()).status == "working"
        await task.cancel()
        assert (await task.wait()).status == "cancelled"

        failed = await client.call_tool("failing_job", raise_on_error=False)
        assert failed.is_error


async def main(conformance: str, exports: str) -> None:
    await use_tasks(conformance)
    await use_tasks(StdioTransport("mcp-gen-conformance", [], keep_alive=False))
    async with Client(exports) as client:
        task = await call_tool_task(client, "export")
        assert (await task.result()).structured_content == {"rows": 3}


asyncio.run(main(*sys.argv[1:]))
