"""Races the filters against `re` and `json.loads`, in 4 KiB chunks.

It needs the ttysieve command on the PATH, to make up keyboard input.
"""

import json
import re
import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from ttysieve import Events, QueryScanner, ReplyFilter

FIXTURES = Path(__file__).parent / "../../../fixtures"
# Each pattern knows only the common sequences, and none that a chunk cuts.
REPLIES = rb"\x1b(?:\[[?>]?[\d;]*(?:\$y|[cnRt])|\[\?\d+u|\[[IO]|[\]P_][^\x07\x1b]*(?:\x07|\x1b\\))"
QUERIES = (
    rb"\x1b(?:\[(?:[>=]?0?c|\??\d+n|\??\d+\$p|>0?q|\?u|1[468]t)|\]\d+;(?:\d+;)?\?(?:\x07|\x1b\\))"
)

Job = Callable[[bytes], object]


def race(name: str, data: bytes, ours: Job, theirs: Job) -> None:
    """Each side keeps its best pass, in CPU time."""
    data *= 1 + (1 << 20) // len(data)
    chunks = [data[at : at + 4096] for at in range(0, len(data), 4096)]

    def one_pass(job: Job) -> float:
        start = time.thread_time()
        for chunk in chunks:
            job(chunk)
        return time.thread_time() - start

    mine, peer = map(
        min, zip(*((one_pass(ours), one_pass(theirs)) for _ in range(15)), strict=True)
    )
    print(f"{name:28} {len(data) / mine / 1e6:8.0f} MB/s {peer / mine:6.1f}x")


def line_loader() -> Job:
    rest = b""

    def load(chunk: bytes) -> object:
        nonlocal rest
        *lines, rest = (rest + chunk).split(b"\n")
        return [json.loads(line) for line in lines]

    return load


def main() -> None:
    for path in sorted(FIXTURES.glob("output/*.bin")):
        peer = partial(re.compile(QUERIES).sub, b"")
        race(f"queries, {path.stem}", path.read_bytes(), QueryScanner().feed, peer)
    for kind in ["replies", "keys", "mixed"]:
        data = subprocess.check_output(["ttysieve", "generate", kind, "--seed=1", "--size=1M"])
        race(f"replies, {kind}", data, ReplyFilter().feed, partial(re.compile(REPLIES).sub, b""))
    for agent in ["claude", "codex", "gemini", "opencode"]:
        paths = sorted(FIXTURES.glob(f"{agent}/*/*.jsonl"))
        lines = [line for path in paths for line in path.read_bytes().splitlines(keepends=True)]
        data = b"".join(line for line in lines if line.endswith(b"}\n"))
        race(f"events, {agent}", data, Events().feed, line_loader())


if __name__ == "__main__":
    main()
