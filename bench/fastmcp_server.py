"""Serves fastmcp_tools.py, or with --api wraps that API, in FastMCP's fastest set-up.

That is stateless, with JSON replies and no access log, on uvloop and httptools.
"""

import argparse
import socket
import sys
from pathlib import Path

import uvicorn
from fastmcp import FastMCP


def wrapping(url: str) -> FastMCP:
    # Imported here, so that they are not in the idle memory of the other server.
    import httpx2
    import yaml

    path = Path(__file__).parent / "servers/requests/openapi.yaml"
    # By default it keeps only 20 connections, and for 5 seconds.
    limits = httpx2.Limits(max_keepalive_connections=None, keepalive_expiry=None)
    client = httpx2.AsyncClient(base_url=url, limits=limits, trust_env=False)
    return FastMCP.from_openapi(yaml.safe_load(path.read_bytes()), client)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--api")
    parser.add_argument("--http", required=True)
    flags = parser.parse_args()
    if flags.api:
        server = wrapping(flags.api)
    else:
        from fastmcp_tools import server
    config = uvicorn.Config(
        server.http_app(stateless_http=True, json_response=True),
        loop="uvloop",
        http="httptools",
        log_level="warning",
        access_log=False,
        timeout_keep_alive=600,
    )
    host, port = flags.http.split(":")
    listener = socket.create_server((host, int(port)))
    port = listener.getsockname()[1]
    print(f"listening on http://{host}:{port}/mcp", file=sys.stderr, flush=True)
    uvicorn.Server(config).run([listener])


main()
