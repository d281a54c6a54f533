"""Uses the server through the official Python client, and prints what it saw for tests/it/clients/real.rs."""

import json
import sys
from pathlib import Path

import anyio
from mcp import Client, StdioServerParameters, types
from mcp.client.oauth import BearerAuth

job = json.loads(sys.argv[1])
seen = {}


async def answer(_context, request):
    seen["question"] = request.message
    return types.ElicitResult(action="accept", content={"name": "Ada"})


def connect(on_message):
    server = job["server"]
    options = {"mode": "auto" if job["era"] == "modern" else "legacy", "message_handler": on_message}
    if "url" in server:
        options["auth"] = BearerAuth(server["headers"]["Authorization"].removeprefix("Bearer "))
    return Client(server.get("url") or StdioServerParameters(**server), elicitation_callback=answer, **options)


async def tool_names(client):
    return [tool.name for tool in (await client.list_tools()).tools]


async def use(client, changed):
    seen["era"] = "modern" if client.protocol_version >= "2026-07-28" else "legacy"
    seen["tools"] = await tool_names(client)
    seen["resources"] = [str(resource.uri) for resource in (await client.list_resources()).resources]
    seen["counted"] = (await client.call_tool("word_count", {"text": "naïve"})).structured_content
    seen["failed"] = (await client.call_tool("fail", {"text": "no"})).is_error

    form = {"type": "object", "properties": {"name": {"type": "string"}}}
    question = {"method": "elicitation/create", "params": {"message": "Who is there?", "requestedSchema": form}}
    asked = await client.call_tool("ask", {"requests": {"who": question}})
    seen["answer"] = json.loads(asked.content[0].text)["inputResponses"]["who"]["content"]

    if job["era"] == "modern":
        async with client.listen(tools_list_changed=True) as events:
            Path(job["staged"]).rename(job["live"])
            await anext(events)
    else:
        Path(job["staged"]).rename(job["live"])
        await changed.wait()
    seen["announced"] = "late" in await tool_names(client)
    seen["late"] = (await client.call_tool("late", {})).content[0].text


async def main():
    changed = anyio.Event()

    async def on_message(message):
        if isinstance(message, types.ToolListChangedNotification):
            changed.set()

    with anyio.fail_after(180):
        async with connect(on_message) as client:
            await use(client, changed)
    print(json.dumps(seen))


anyio.run(main)
