"""From start to a whole tool list, on GitHub's OpenAPI document, beside FastMCP.

python3 bench/openapi.py prints Markdown, and fails if a target is missed. It needs Linux
and npm. MCP_GEN names a program to measure in place of a release build.
"""

import json
import os
import re
import subprocess
import sys
import tarfile
import time
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).resolve().parent.parent
WORK = ROOT / "bench/target/openapi"
ROUNDS = 3
# No tool is called, and nothing listens here.
API = "http://127.0.0.1:1"
FASTMCP = f"""
import json, sys, httpx2
from fastmcp import FastMCP
with open(sys.argv[1], encoding="utf-8") as file:
    server = FastMCP.from_openapi(json.load(file), httpx2.AsyncClient(base_url="{API}"))
server.run(show_banner=False)
"""
META = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
}


class Cost(NamedTuple):
    cpu: float
    wall: float
    mib: float
    tools: int
    megabytes: float


def measure(command: list[str | Path]) -> Cost:
    started = time.monotonic()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, **pipes) as server:
        tools, size, params = 0, 0, {"_meta": META}
        while True:
            ask = {"jsonrpc": "2.0", "id": size, "method": "tools/list"}
            server.stdin.write(json.dumps(ask | {"params": params}).encode() + b"\n")
            server.stdin.flush()
            line = server.stdout.readline()
            wall = time.monotonic() - started
            page = json.loads(line)["result"]
            tools, size = tools + len(page["tools"]), size + len(line)
            params["cursor"] = page.get("nextCursor")
            if not params["cursor"]:
                break
        process = Path(f"/proc/{server.pid}")
        user, system = (process / "stat").read_text().rsplit(")")[-1].split()[11:13]
        peak = re.search(r"VmHWM:\s*(\d+)", (process / "status").read_text())[1]
        server.kill()
    cpu = (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")
    return Cost(cpu, wall, int(peak) / 1024, tools, size / 1e6)


def github() -> Path:
    path = WORK / "package/generated/api.github.com.json"
    if not path.exists():
        pack = ["npm", "pack", "--silent", "@octokit/openapi@24.0.0"]
        name = subprocess.check_output(pack, cwd=WORK, text=True).strip()
        with tarfile.open(WORK / name) as archive:
            archive.extract(str(path.relative_to(WORK)), WORK, filter="data")
    return path


def multiplied(path: Path, times: int) -> Path:
    """The paths and components again and again, each time under other names."""
    source = path.read_text(encoding="utf-8")
    whole: dict[str, Any] = json.loads(source) | {"paths": {}, "components": {}}
    for copy in range(times):
        renamed = r'("#/components/\w+/|"operationId": ")'
        part = json.loads(re.sub(renamed, rf"\1v{copy}-", source))
        whole["paths"] |= {f"/v{copy}{key}": one for key, one in part["paths"].items()}
        for kind, named in part["components"].items():
            more = {f"v{copy}-{name}": one for name, one in named.items()}
            whole["components"].setdefault(kind, {}).update(more)
    whole.pop("x-webhooks", None)
    written = WORK / f"times-{times}.json"
    written.write_text(json.dumps(whole, separators=(",", ":")), encoding="utf-8")
    return written


def main() -> None:
    WORK.mkdir(parents=True, exist_ok=True)
    program = os.environ.get("MCP_GEN") or ROOT / "target/release/mcp-gen"
    if "MCP_GEN" not in os.environ:
        build = ["cargo", "build", "--quiet", "--release", "--package", "mcp-gen"]
        subprocess.check_call(build, cwd=ROOT)
    python, document = WORK / "venv/bin/python", github()
    if not python.exists():
        subprocess.check_call([sys.executable, "-m", "venv", WORK / "venv"])
    subprocess.check_call([python, "-m", "pip", "install", "-q", "fastmcp==4.2.11"])

    commands = {
        "FastMCP 4.2.11": [python, "-c", FASTMCP, document],
        "`mcp-gen serve`": [program, "serve", document, "--api", API],
    }
    for times in (1, 2, 4):
        larger = multiplied(document, times)
        commands[f"Copies: {times}"] = [program, "serve", larger, "--api", API]
    rounds = [list(map(measure, commands.values())) for _ in range(ROUNDS)]
    costs = [sorted(runs)[ROUNDS // 2] for runs in zip(*rounds, strict=True)]
    print("| Server | CPU seconds | Seconds | Peak MiB | Tools | List, MB |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, (cpu, wall, mib, tools, size) in zip(commands, costs, strict=True):
        print(f"| {name} | {cpu:.2f} | {wall:.2f} | {mib:.0f} | {tools} | {size:.1f} |")

    theirs, ours, one, _, four = costs
    assert ours.tools >= theirs.tools and four.tools == 4 * ours.tools, "tools are lost"
    targets = {
        "CPU time, of FastMCP's": (ours.cpu / theirs.cpu, 0.1),
        "Memory, of FastMCP's": (ours.mib / theirs.mib, 0.5),
        "CPU time for four copies, of that for one": (four.cpu / one.cpu, 5),
    }
    print("\n| Ratio | Measured | At most |\n|---|--:|--:|")
    for name, (ratio, limit) in targets.items():
        print(f"| {name} | {ratio:.3f} | {limit} |")
    sys.exit(any(ratio > limit for ratio, limit in targets.values()))


main()
