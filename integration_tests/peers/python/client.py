"""The official Python client uses the example: client.py REVISION URL|PROGRAM."""

import asyncio
import json
import sys

from mcp import Client, MCPError, StdioServerParameters
from mcp.types import ResourceUpdatedNotification

TITLE = "Café printer on fire"


async def use_tools(client: Client) -> int:
    assert "create_ticket" in [tool.name for tool in (await client.list_tools()).tools]
    created = await client.call_tool("create_ticket", {"title": TITLE})
    assert created.structured_content["priority"] == "normal"
    assert (await client.call_tool("get_ticket", {"id": 999999})).is_error
    try:
        await client.call_tool("create_ticket", {"title": ""})
    except MCPError as error:
        assert error.code == -32602
    else:
        raise AssertionError("an empty title was accepted")
    return created.structured_content["id"]


async def use_resources_and_prompts(client: Client, uri: str) -> None:
    resources = (await client.list_resources()).resources
    assert "helpdesk://handbook" in [resource.uri for resource in resources]
    contents = (await client.read_resource(uri)).contents
    assert json.loads(contents[0].text)["title"] == TITLE

    assert "triage" in [prompt.name for prompt in (await client.list_prompts()).prompts]
    prompt = await client.get_prompt("triage", {"report": "No sound"})
    assert "No sound" in prompt.messages[0].content.text


async def main(revision: str, server: str) -> None:
    is_modern = revision == "2026-07-28"
    updates: asyncio.Queue[str] = asyncio.Queue()

    async def on_message(message: object) -> None:
        if isinstance(message, ResourceUpdatedNotification):
            updates.put_nowait(message.params.uri)

    async with Client(
        server if server.startswith("http:") else StdioServerParameters(command=server),
        mode="auto" if is_modern else "legacy",
        message_handler=on_message,
    ) as client:
        assert client.protocol_version == revision
        ticket = await use_tools(client)
        uri = f"ticket://tickets/{ticket}"
        await use_resources_and_prompts(client, uri)

        closing = {"id": ticket, "body": {"resolution": "Put out"}}
        if is_modern:
            async with client.listen(resource_subscriptions=[uri]) as subscription:
                await client.call_tool("close_ticket", closing)
                assert (await anext(subscription)).uri == uri
        else:
            await client.subscribe_resource(uri)
            await client.call_tool("close_ticket", closing)
            assert await updates.get() == uri


asyncio.run(main(*sys.argv[1:]))
