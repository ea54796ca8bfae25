"""A server made with the official SDK: `stdio`, or `http PORT` or `json PORT`."""

import os
import sys
from pathlib import Path
from typing import Annotated

import anyio
from mcp.server.mcpserver import MCPServer
from pydantic import Field

server = MCPServer("sdk")


@server.tool(name="math.add")
def add(a: int, b: int) -> int:
    """Add two numbers."""
    return a + b


@server.tool()
def where(region: Annotated[str, Field(json_schema_extra={"x-mcp-header": "Region"})]) -> str:
    return f"{region} {os.getpid()}"


@server.tool()
def fail() -> str:
    raise ValueError("It broke.")


@server.tool()
async def wait(mark: str) -> str:
    try:
        await anyio.sleep(60)
    finally:
        Path(mark).write_text("cancelled")
    return "Waited."


if sys.argv[1] == "stdio":
    server.run()
else:
    server.run("streamable-http", port=int(sys.argv[2]), json_response=sys.argv[1] == "json")
