"""A server made with the official SDK: `stdio`, or `http`, `json` or `sse` and a port."""

import os
import sys
from pathlib import Path
from typing import Annotated

import anyio
from mcp.server.mcpserver import MCPServer
from pydantic import BaseModel, Field

server = MCPServer("sdk")


@server.tool(name="math.add")
def add(a: int, b: int) -> int:
    """Add two numbers."""
    return a + b


@server.tool()
def where(region: Annotated[str, Field(json_schema_extra={"x-mcp-header": "Region"})]) -> str:
    return f"{region} {os.getpid()}"


class Trip(BaseModel):
    """A journey."""

    seats: int
    stops: tuple[str, str]
    back: "Trip | None" = None


@server.tool()
def book(trip: Annotated[Trip, Field(description="What to book")]) -> str:
    return f"{trip.seats} seats from {trip.stops[0]} to {trip.stops[1]}"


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
elif sys.argv[1] == "sse":
    server.run("sse", port=int(sys.argv[2]))
else:
    server.run("streamable-http", port=int(sys.argv[2]), json_response=sys.argv[1] == "json")
