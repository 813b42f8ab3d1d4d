"""Measures `search_tools` through a served design, over stdio. Linux only.

    measure.py metatool MCP_GEN FOLDER [STEP]   how often MetaTool's labelled tool comes first
    measure.py openapi MCP_GEN DOCUMENT QUERIES the same for a document, with its list's size and a search's CPU

QUERIES has a query on each line, then a tab, then the names of the right tools.
"""

import csv
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

META = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
}
ROUNDS = 20

Queries = list[tuple[str, list[str]]]


class Server:
    def __init__(self, program: str, source: str) -> None:
        flags = ["--mock", "--discovery", "search"]
        self.process = subprocess.Popen(
            [program, "serve", source, *flags],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )

    def request(self, method: str, params: dict[str, Any]) -> bytes:
        assert self.process.stdin and self.process.stdout
        message = {
            "jsonrpc": "2.0",
            "id": 1,
            "method": method,
            "params": {**params, "_meta": META},
        }
        self.process.stdin.write(json.dumps(message).encode() + b"\n")
        self.process.stdin.flush()
        return self.process.stdout.readline()

    def search(self, query: str) -> list[str]:
        params = {"name": "search_tools", "arguments": {"query": query, "limit": 5}}
        result = json.loads(self.request("tools/call", params))["result"]
        return [tool["name"] for tool in result["structuredContent"]["tools"]]

    def cpu_microseconds(self) -> float:
        threads = Path(f"/proc/{self.process.pid}/task").iterdir()
        return (
            sum(
                int((thread / "schedstat").read_text().split()[0]) for thread in threads
            )
            / 1000
        )

    def accuracy(self, queries: Queries) -> dict[str, float]:
        found = [(self.search(query), set(right)) for query, right in queries]

        def within(places: int) -> float:
            hits = sum(not right.isdisjoint(names[:places]) for names, right in found)
            return round(100 * hits / len(found), 1)

        return {"queries": len(found), "first": within(1), "firstFive": within(5)}


def metatool(program: str, folder: str, step: str = "1") -> dict[str, float]:
    def valid(name: str) -> str:
        return name.replace("&", "_")

    described = json.loads(Path(folder, "plugin_des.json").read_text(encoding="utf-8"))
    tools = {valid(name): {"description": text} for name, text in described.items()}
    with Path(folder, "all_clean_data.csv").open(encoding="utf-8", newline="") as file:
        queries = [(row["Query"], [valid(row["Tool"])]) for row in csv.DictReader(file)]
    with tempfile.TemporaryDirectory() as scratch:
        design = Path(scratch, "design.yaml")
        text = json.dumps(
            {"name": "metatool", "version": "1", "tools": tools}, ensure_ascii=False
        )
        design.write_text(text, encoding="utf-8")
        return Server(program, str(design)).accuracy(queries[:: int(step)])


def openapi(program: str, document: str, labelled: str) -> dict[str, float]:
    rows = (
        line.split("\t")
        for line in Path(labelled).read_text(encoding="utf-8").splitlines()
    )
    queries = [(query, names.split()) for query, names in rows]
    server = Server(program, document)
    figures: dict[str, float] = {"listBytes": len(server.request("tools/list", {}))}
    start = server.cpu_microseconds()
    server.search("the first search makes the index")
    figures["indexMicroseconds"] = round(server.cpu_microseconds() - start)
    figures |= server.accuracy(queries)
    start = server.cpu_microseconds()
    for query, _ in queries * ROUNDS:
        server.search(query)
    figures["searchMicroseconds"] = round(
        (server.cpu_microseconds() - start) / len(queries) / ROUNDS
    )
    return figures


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["metatool", *arguments]:
            print(json.dumps(metatool(*arguments)))
        case ["openapi", *arguments]:
            print(json.dumps(openapi(*arguments)))
        case _:
            sys.exit(__doc__)
