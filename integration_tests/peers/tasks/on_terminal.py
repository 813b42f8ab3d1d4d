"""`mcp-gen call` on a terminal, against fastmcp_server.py: on_terminal.py URL."""

import os
import pty
import re
import signal
import subprocess
import sys

URL = sys.argv[1]


class Call:
    def __init__(self, *arguments: str) -> None:
        self.terminal, far = pty.openpty()
        self.shown = b""
        self.process = subprocess.Popen(
            ["mcp-gen", "call", *arguments, "--url", URL],
            stdin=far,
            stdout=far,
            stderr=far,
            env={**os.environ, "TERM": "xterm", "NO_COLOR": ""},
        )
        os.close(far)

    def shows(self, pattern: bytes) -> re.Match[bytes]:
        while not (found := re.search(pattern, self.shown)):
            try:
                self.shown += os.read(self.terminal, 4096)
            except OSError as error:
                raise AssertionError(f"no {pattern!r} in {self.shown!r}") from error
        return found


for typed, action in [(b"\n", b"accept"), (b"no\n", b"decline")]:
    call = Call("connect")
    call.shows(rb"(?s)page at xn--exmple-cua\.test:.*Punycode.*press Enter")
    os.write(call.terminal, typed)
    call.shows(b"The answer was " + action)
    assert call.process.wait() == 0

call = Call("slow_compute", "seconds=600")
task = call.shows(rb"Following the task (\S+)\s")[1].decode()
call.shows(rb"\r\x1b\[2K[^\n]*\d:\d\d Computing")
call.process.send_signal(signal.SIGINT)
assert call.process.wait() == 1
Call("--task", task).shows(b"was cancelled")
