"""The Python SDK, `mcp`, with its default settings. With `--legacy` it speaks 2025-11-25."""

import asyncio
import json
import sys
from typing import Any

from mcp import Client, StdioServerParameters

MODE = "legacy" if "--legacy" in sys.argv else "auto"
AS_SENT: dict[str, Any] = {"mode": "json", "by_alias": True, "exclude_none": True}


async def attempt(job: dict[str, Any]) -> dict[str, Any]:
    server = StdioServerParameters(command=job["command"], args=job["args"])
    async with Client(server, mode=MODE) as client:
        page = await client.list_tools()
        tools = list(page.tools)
        while page.next_cursor is not None:
            page = await client.list_tools(cursor=page.next_cursor)
            tools += page.tools
        if call := job.get("call"):
            result = await client.call_tool(call["name"], call["arguments"])
            return {"result": result.model_dump(**AS_SENT)}
        return {"tools": [tool.model_dump(**AS_SENT) for tool in tools]}


for line in sys.stdin:
    try:
        answer = asyncio.run(attempt(json.loads(line)))
    except Exception as error:
        while isinstance(error, ExceptionGroup):
            error = error.exceptions[0]
        answer = {"error": f"{type(error).__name__}: {error}"}
    print(json.dumps(answer), flush=True)
