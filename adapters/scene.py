"""Plays scenes for `cargo xtask transparent` with the official Python client, on one connection.

Arguments: `auto` or `legacy`, `roots` or `no-roots`, and the server's command.
"""

import asyncio
import json
import sys
import warnings
from typing import Any

from mcp import Client, StdioServerParameters, types

TIMEOUT_SECONDS = 3
URL_ELICITATION_REQUIRED = -32042
AS_SENT: dict[str, Any] = {"by_alias": True, "exclude_none": True}

# What the application has been asked or told during the current call.
events: list[str] = []


async def elicit(_: Any, params: Any) -> Any:
    url = getattr(params, "url", None)
    events.append(f"elicitation {url or params.message}")
    return types.ElicitResult(action="accept", content=None if url else {"name": "Ada"})


async def sample(_context: Any, _params: Any) -> Any:
    events.append("sampling")
    content = types.TextContent(type="text", text="Yes.")
    return types.CreateMessageResult(role="assistant", model="m", content=content)


async def list_roots(_: Any) -> Any:
    return types.ListRootsResult(roots=[types.Root(uri="file:///notes")])


async def log(params: Any) -> None:
    events.append(f"log {params.data}")


async def progress(done: float, _total: float | None, _message: str | None) -> None:
    events.append(f"progress {done:g}")


def is_modern(client: Any) -> bool:
    return bool(client.protocol_version >= "2026-07-28")


async def send_and_sign_in(client: Any, call: dict[str, Any]) -> Any:
    """Before 2026-07-28 it is the application that opens a page which an error asks for."""
    request = (call["name"], call["arguments"], TIMEOUT_SECONDS, progress)
    try:
        return await client.call_tool(*request, meta=call["_meta"])
    except Exception as error:
        if is_modern(client) or getattr(error, "code", None) != URL_ELICITATION_REQUIRED:
            raise
        pages = getattr(error, "data", {})["elicitations"]
        events.extend(f"elicitation {page['url']}" for page in pages)
        return await client.call_tool(*request, meta=call["_meta"])


def describe(error: Exception) -> str:
    return f"{type(error).__name__}: {error}".encode(errors="replace").decode()


async def attempt(client: Any, call: dict[str, Any]) -> dict[str, Any]:
    events.clear()
    try:
        result = await send_and_sign_in(client, call)
    except Exception as error:
        return {"error": describe(error), "events": list(events)}
    content = [block.model_dump(**AS_SENT) for block in result.content]
    parts = [content, result.structured_content, result.is_error]
    return {"result": json.dumps(parts, sort_keys=True, default=str), "events": list(events)}


async def play(client: Any, calls: list[dict[str, Any]]) -> dict[str, Any]:
    try:
        page = await client.list_tools(cache_mode="refresh")
    except Exception as error:
        return {"error": describe(error)}
    names = [tool.name for tool in page.tools]
    outcomes = [await attempt(client, call) if call["name"] in names else None for call in calls]
    return {"tools": names, "calls": outcomes}


async def main(mode: str, roots: str, command: str, *args: str) -> None:
    async with Client(
        StdioServerParameters(command=command, args=list(args)),
        mode=mode,
        read_timeout_seconds=TIMEOUT_SECONDS,
        elicitation_callback=elicit,
        sampling_callback=sample,
        list_roots_callback=list_roots if roots == "roots" else None,
        logging_callback=log,
        log_level="debug",
    ) as client:
        if not is_modern(client):
            await client.set_logging_level("debug")
        # What a server asks for as it starts has time to arrive.
        await asyncio.sleep(0.5)
        while line := await asyncio.to_thread(sys.stdin.readline):
            print(json.dumps(await play(client, json.loads(line))), flush=True)


warnings.simplefilter("ignore")
asyncio.run(main(*sys.argv[1:]))
