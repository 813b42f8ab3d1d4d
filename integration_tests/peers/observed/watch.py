"""Prometheus scrapes `mcp-gen serve`, and OpenTelemetry's decoder reads its spans: watch.py FOLDER."""

import asyncio
import json
import os
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import quote
from urllib.request import urlopen

from mcp import Client
from opentelemetry import trace
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import (
    ExportTraceServiceRequest,
)
from opentelemetry.proto.trace.v1.trace_pb2 import Span, Status
from opentelemetry.sdk.trace import ReadableSpan, TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

exported: list[Span] = []
parents_at_api: dict[str, str] = {}


class ApiAndCollector(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        parents_at_api[self.path] = self.headers["traceparent"]
        self.answer(
            404 if self.path == "/orders/lost" else 200, b'{"state": "running"}'
        )

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if self.path == "/exports":
            return self.answer(202, b'{"state": "running"}')
        for resource in ExportTraceServiceRequest.FromString(body).resource_spans:
            exported.extend(
                span for scope in resource.scope_spans for span in scope.spans
            )
        self.answer(200, b"")

    def answer(self, status: int, body: bytes) -> None:
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Content-Type", "application/json")
        self.send_header("Location", "/exports/1")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


def eventually(holds: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline, what
        time.sleep(0.1)


def free_address() -> str:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return f"127.0.0.1:{listener.getsockname()[1]}"


def start(stack: ExitStack, *command: str) -> None:
    stack.callback(stack.enter_context(subprocess.Popen(command)).terminate)


def get(url: str) -> dict:
    try:
        with urlopen(url) as response:
            return json.load(response)
    except OSError:
        return {}


async def call(url: str, order: str) -> ReadableSpan:
    """Gives the official client's own span of the call."""
    spans = InMemorySpanExporter()
    trace.get_tracer_provider().add_span_processor(SimpleSpanProcessor(spans))
    async with Client(url) as client:
        await client.call_tool("get_order", {"id": order})
    return next(
        span for span in spans.get_finished_spans() if "tools/call" in span.name
    )


def child_of(span_id: bytes) -> tuple[Span, dict[str, object]]:
    def children() -> list[Span]:
        return [span for span in exported if span.parent_span_id == span_id]

    eventually(children, f"no span under {span_id.hex()}")
    (span,) = children()
    return span, {
        it.key: it.value.string_value or it.value.int_value for it in span.attributes
    }


def check_trace(url: str, order: str, status: int) -> None:
    client = asyncio.run(call(url, order)).context
    tool, of_tool = child_of(client.span_id.to_bytes(8, "big"))
    request, of_request = child_of(tool.span_id)
    assert tool.trace_id == request.trace_id == client.trace_id.to_bytes(16, "big")
    assert (
        parents_at_api[f"/orders/{order}"]
        == f"00-{tool.trace_id.hex()}-{request.span_id.hex()}-01"
    )
    assert (tool.name, tool.kind) == ("tools/call get_order", Span.SPAN_KIND_SERVER)
    assert (request.name, request.kind) == ("GET /orders/{id}", Span.SPAN_KIND_CLIENT)
    assert of_tool["mcp.method.name"] == "tools/call"
    assert of_tool["gen_ai.tool.name"] == "get_order"
    assert of_request["http.response.status_code"] == status
    has_failed = status != 200
    assert of_tool.get("error.type") == ("tool_error" if has_failed else None)
    assert (request.status.code == Status.STATUS_CODE_ERROR) == has_failed


def check_metric(prometheus: str, query: str) -> None:
    url = f"http://{prometheus}/api/v1/query?query={quote(query)}"
    eventually(lambda: get(url).get("data", {}).get("result"), query)


def main(stack: ExitStack, folder: Path) -> None:
    peer = ThreadingHTTPServer(("127.0.0.1", 0), ApiAndCollector)
    threading.Thread(target=peer.serve_forever, daemon=True).start()
    api = f"http://127.0.0.1:{peer.server_port}"
    server, prometheus = free_address(), free_address()

    job = {
        "job_name": "shop",
        "scrape_interval": "1s",
        "static_configs": [{"targets": [server]}],
    }
    (folder / "prometheus.yml").write_text(json.dumps({"scrape_configs": [job]}))
    start(
        stack,
        "prometheus",
        f"--config.file={folder}/prometheus.yml",
        f"--storage.tsdb.path={folder}/data",
        f"--web.listen-address={prometheus}",
        "--log.level=error",
    )
    os.environ.update(OTEL_EXPORTER_OTLP_ENDPOINT=api, OTEL_BSP_SCHEDULE_DELAY="100")
    design = str(Path(__file__).with_name("shop.yaml"))
    start(
        stack, "mcp-gen", "serve", design, "--api", api, "--http", server, "--metrics"
    )
    eventually(lambda: get(f"http://{server}/ready"), "the server is not ready")

    url = f"http://{server}/mcp"
    trace.set_tracer_provider(TracerProvider())
    check_trace(url, "A7", 200)
    check_trace(url, "lost", 404)
    print("ok: one trace runs from the client through the tool to the API")

    detach = ["mcp-gen", "call", "export", "--detach", "--url", url]
    task = subprocess.check_output(detach, text=True).strip()
    for query in [
        'mcp_requests_total{name="get_order", outcome="tool_failed"} == 1',
        'histogram_quantile(0.5, mcp_request_duration_seconds_bucket{name="get_order"}) > 0',
        'mcp_api_requests_total{name="get_order", method="GET", status="404"} == 1',
        'sum(mcp_api_request_duration_seconds_count{name="get_order"}) == 2',
        "mcp_tasks_running == 1",
        "mcp_calls_waiting == 0",
    ]:
        check_metric(prometheus, query)
    subprocess.check_output(
        ["mcp-gen", "call", "--task", task, "--cancel", "--url", url]
    )
    print("ok: Prometheus reads the metrics")


with ExitStack() as started:
    main(started, Path(sys.argv[1]))
