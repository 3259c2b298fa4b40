"""Makes the calls given on stdin through the official Python SDK, and prints the results.

Usage: sdk.py auto|legacy COMMAND, or sdk.py auto|legacy URL TOKEN
"""

import asyncio
import json
import os
import sys

from mcp import Client, StdioServerParameters, stdio_client
from mcp.client.streamable_http import create_mcp_http_client, streamable_http_client


async def main(mode, server, token=None):
    if token:
        http = create_mcp_http_client(headers={"Authorization": f"Bearer {token}"})
        transport = streamable_http_client(server, http_client=http)
    else:
        transport = stdio_client(StdioServerParameters(command=server, env=dict(os.environ)))
    async with Client(transport, mode=mode) as client:
        tools = [tool.name for tool in (await client.list_tools()).tools]
        results = []
        for name, arguments in json.load(sys.stdin.buffer):
            result = await client.call_tool(name, arguments)
            text = result.content[0].text
            results.append(text if result.is_error else json.loads(text))
        print(json.dumps({"protocol": client.protocol_version, "tools": tools, "results": results}))


asyncio.run(main(*sys.argv[1:]))
