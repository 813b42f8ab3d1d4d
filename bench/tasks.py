"""The cost of `tasks/get` with few and with many stored tasks, and the space that expiry gives back.

Linux only. The store `redis` needs `redis-server` on PATH.
"""

import argparse
import json
import os
import random
import socket
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

FEW = 100
CONNECTIONS = 32
ROUNDS = 21
GETS_IN_A_ROUND = 1600

DESIGN = """
name: bench
version: 1.0.0
http: {path: /mcp}
tools:
  export:
    description: Ends at once.
    task: {ttl: TTLs}
    output: {rows: u32, url: string}
"""

META = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {
        "extensions": {"io.modelcontextprotocol/tasks": {}}
    },
}


def post(method: str, key: str, name: str) -> bytes:
    body = json.dumps(
        {
            "jsonrpc": "2.0",
            "id": 1,
            "method": method,
            "params": {key: name, "_meta": META},
        }
    )
    return (
        "POST /mcp HTTP/1.1\r\nhost: localhost\r\ncontent-type: application/json\r\naccept: application/json\r\n"
        f"mcp-protocol-version: 2026-07-28\r\nmcp-method: {method}\r\nmcp-name: {name}\r\n"
        f"content-length: {len(body)}\r\n\r\n{body}"
    ).encode()


class Server:
    """`mcp-gen serve --mock`, with a store of its own."""

    def __init__(self, stack: ExitStack, binary: str, store: str, ttl: int) -> None:
        self.store = store
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        self.processes: list[subprocess.Popen[bytes]] = []
        self.ids: list[str] = []
        stack.callback(self.stop)
        (self.folder / "design.yaml").write_text(DESIGN.replace("TTL", str(ttl)))
        command = [
            binary,
            "serve",
            "--mock",
            str(self.folder / "design.yaml"),
            "--http",
            "127.0.0.1:0",
        ]
        environment = {"RUST_LOG": "error"}
        if store == "file":
            command += ["--state", str(self.folder / "state.db")]
        if store == "redis":
            redis = [
                "redis-server",
                "--port",
                "0",
                "--save",
                "",
                "--unixsocket",
                str(self.folder / "redis"),
            ]
            self.processes.append(subprocess.Popen(redis, stdout=subprocess.DEVNULL))
            while not (self.folder / "redis").exists():
                time.sleep(0.05)
            environment |= {
                "MCP_REDIS_URL": f"redis+unix://{self.folder}/redis",
                "MCP_SIGNING_KEY": "0" * 16,
            }
        server = subprocess.Popen(command, env=environment, stderr=subprocess.PIPE)
        self.processes.append(server)
        assert server.stderr
        address = next(
            line for line in server.stderr if line.startswith(b"listening on ")
        )
        self.port = int(address.split(b":")[-1].split(b"/")[0])

    def stop(self) -> None:
        for process in self.processes:
            process.kill()
            process.wait()

    def exchange(self, requests: list[bytes]) -> Iterator[Any]:
        with ExitStack() as stack:
            sockets = [
                socket.create_connection(("127.0.0.1", self.port))
                for _ in range(CONNECTIONS)
            ]
            lanes = [
                (stack.enter_context(one), stack.enter_context(one.makefile("rb")))
                for one in sockets
            ]
            for start in range(0, len(requests), CONNECTIONS):
                batch = requests[start : start + CONNECTIONS]
                for (lane, _), request in zip(lanes, batch):
                    lane.sendall(request)
                for _, reader in lanes[: len(batch)]:
                    length = 0
                    while line := reader.readline().strip():
                        if line.startswith(b"content-length:"):
                            length = int(line[15:])
                    yield json.loads(reader.read(length))

    def fill(self, count: int) -> None:
        for reply in self.exchange([post("tools/call", "name", "export")] * count):
            assert "result" in reply, reply
            self.ids.append(reply["result"]["taskId"])
        time.sleep(2)

    def cpu_seconds(self) -> float:
        threads = (
            path
            for one in self.processes
            for path in Path(f"/proc/{one.pid}/task").iterdir()
        )
        return (
            sum(
                int((thread / "schedstat").read_text().split()[0]) for thread in threads
            )
            / 1e9
        )

    def get_microseconds(self, chance: random.Random) -> float:
        requests = [
            post("tasks/get", "taskId", one)
            for one in chance.choices(self.ids, k=GETS_IN_A_ROUND)
        ]
        before = self.cpu_seconds()
        for reply in self.exchange(requests):
            assert reply.get("result", {}).get("status") == "completed", (
                f"is --ttl too short? {reply}"
            )
        return (self.cpu_seconds() - before) * 1e6 / GETS_IN_A_ROUND

    def megabytes(self) -> float:
        if self.store == "file":
            return (
                sum(file.stat().st_size for file in self.folder.glob("state.db*")) / 1e6
            )
        if self.store == "redis":
            info = subprocess.check_output(
                ["redis-cli", "-s", self.folder / "redis", "info", "memory"], text=True
            )
            return int(info.split("used_memory:")[1].split()[0]) / 1e6
        pages = int(Path(f"/proc/{self.processes[0].pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE") / 1e6

    def wait_until_expired(self, ttl: int, filled: float) -> None:
        time.sleep(max(0, filled + ttl - time.monotonic()) + 10)
        sample = [post("tasks/get", "taskId", one) for one in self.ids[::100]]
        assert all(reply["error"]["code"] == -32602 for reply in self.exchange(sample))


def measure(binary: str, store: str, count: int, ttl: int) -> str:
    with ExitStack() as stack:
        few, many = (Server(stack, binary, store, ttl) for _ in range(2))
        empty = many.megabytes()
        many.fill(count)
        filled, full = time.monotonic(), many.megabytes()
        few.fill(FEW)
        chance = random.Random(1)
        rounds = [
            (few.get_microseconds(chance), many.get_microseconds(chance))
            for _ in range(ROUNDS)
        ]
        with_few, with_many = (statistics.median(costs) for costs in zip(*rounds))
        many.wait_until_expired(ttl, filled)
        expired = many.megabytes()
        # An allocator keeps freed memory, so only a second fill shows that it is free.
        many.fill(count)
        again = many.megabytes()
    return f"| {store} | {with_few:.1f} | {with_many:.1f} | {empty:.1f} | {full:.1f} | {expired:.1f} | {again:.1f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", help="a release build of mcp-gen")
    parser.add_argument(
        "stores",
        nargs="*",
        default=["memory", "file", "redis"],
        help="memory, file or redis",
    )
    parser.add_argument("--tasks", type=int, default=100_000)
    parser.add_argument(
        "--ttl",
        type=int,
        default=60,
        help="seconds; filling and measuring must fit in it",
    )
    options = parser.parse_args()
    print(
        f"| Store | µs with {FEW} | µs with {options.tasks:,} | MB empty | MB full | MB after expiry | MB full again |"
    )
    print("|---|--:|--:|--:|--:|--:|--:|")
    for store in options.stores:
        print(
            measure(os.path.abspath(options.binary), store, options.tasks, options.ttl),
            flush=True,
        )


if __name__ == "__main__":
    main()
