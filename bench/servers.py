"""Clients of the language server and of the playground. Linux only, since they read /proc."""

import http.client
import itertools
import json
import os
import random
import re
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from measure import milliseconds


class LanguageServer:
    def __init__(self, command: Path) -> None:
        self.process = subprocess.Popen([command, "lsp", "--debounce=0", "--time-limit=600"],
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.send("initialize", {"capabilities": {}}, id=1)

    def send(self, method: str, parameters: object, **extra: int) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": parameters, **extra}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def receive(self) -> Any:
        assert self.process.stdout
        length = int(self.process.stdout.readline().split(b":")[1])
        self.process.stdout.readline()
        return json.loads(self.process.stdout.read(length))

    def open(self, uri: str, text: str) -> None:
        self.send("textDocument/didOpen", {"textDocument": {"uri": uri, "version": 0, "text": text}})

    def await_diagnostics(self, version: int) -> None:
        while self.receive().get("params", {}).get("version") != version:
            pass

    def await_verdict(self, uri: str) -> None:
        """The lens shows the verdict, so it is answered only after the final diagnostics."""
        self.send("textDocument/codeLens", {"textDocument": {"uri": uri}}, id=2)
        while self.receive().get("id") != 2:
            pass

    def resident_mib(self) -> float:
        pages = int(Path(f"/proc/{self.process.pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE") / 2**20


def numbers_in(text: str) -> list[re.Match[str]]:
    """Those of the code, outside comments, strings and directives."""
    tokens = re.finditer(r'(?s)/\*.*?\*/|//[^\n]*|"(?:\\.|[^"])*"|#[^\n]*|[\w.]+', text)
    return [token for token in tokens if re.fullmatch(r"(0|[1-9]\d*)(\.\d*)?", token[0])]


def changed(text: str, choice: random.Random) -> str:
    """`text` with 1 added to one of its numbers, and a new line before that one."""
    number = choice.choice(numbers_in(text))
    whole, point, fraction = number[0].partition(".")
    line = text.rfind("\n", 0, number.start()) + 1
    return f"{text[:line]}\n{text[line:number.start()]}{int(whole) + 1}{point}{fraction}{text[number.end():]}"


def editing(command: Path, sources: list[Path], edits: int) -> list[str]:
    """Makes seeded edits to the files of one program, each to its original text. Gives the median and the 90th
    percentile of the wait for diagnostics and of that for the last word, the memory after a tenth of the edits and
    after all, and the median waits after a new comment and after a syntax error."""
    server, choice = LanguageServer(command), random.Random(0)
    texts = {source.resolve().as_uri(): source.read_text(errors="replace") for source in sources}
    versions = itertools.count(1)

    def waits_after(edit: Callable[[str], str]) -> tuple[float, float]:
        [uri] = choice.choices(list(texts), [len(numbers_in(text)) for text in texts.values()])
        server.open(uri, texts[uri])
        server.await_verdict(uri)
        text, version, started = edit(texts[uri]), next(versions), time.perf_counter()
        server.send("textDocument/didChange", {"textDocument": {"uri": uri, "version": version},
                                               "contentChanges": [{"text": text}]})
        server.await_diagnostics(version)
        first = time.perf_counter() - started
        server.await_verdict(uri)
        last = time.perf_counter() - started
        server.send("textDocument/didClose", {"textDocument": {"uri": uri}})
        return first, last

    firsts, lasts, memory = zip(*((*waits_after(lambda text: changed(text, choice)), server.resident_mib())
                                  for _ in range(edits)))
    others = [[waits_after(start.__add__)[0] for _ in range(9)] for start in ("// A comment.\n", "broken ")]
    server.process.communicate()
    return [*(milliseconds(sorted(waits)[edits * tenths // 10]) for waits in (firsts, lasts) for tenths in (5, 9)),
            f"{memory[edits // 10]:.0f} MB", f"{memory[-1]:.0f} MB",
            *(milliseconds(statistics.median(waits)) for waits in others)]


def playground_wait(command: Path, program: str, protocol: str, size: int, repeats: int) -> str:
    """The least time from a request to the whole answer, with its diagrams."""
    question = json.dumps({"program": program, "protocol": protocol, "size": size, "infer": False})

    def ask(host: str) -> float:
        started = time.perf_counter()
        connection = http.client.HTTPConnection(host)
        connection.request("POST", "/check", question, {"Content-Type": "application/json", "Origin": f"http://{host}"})
        assert json.load(connection.getresponse())["report"]["verdict"] == "proved"
        connection.close()
        return time.perf_counter() - started

    with subprocess.Popen([command, "serve", "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout
        try:
            host = re.findall(r"http://([\d.:]+)", server.stdout.readline())[0]
            return milliseconds(min(ask(host) for _ in range(repeats)))
        finally:
            server.terminate()
