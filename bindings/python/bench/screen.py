"""Races the screen against pyte on recorded programs, in their recorded reads.

For speed pyte keeps no scrollback, which is its quickest. For memory both keep 1,000 rows.
"""

import gzip
import itertools
import json
import math
import mmap
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import pyte

from ttysieve import Screen

FOLDER = Path(__file__).parent / "../../../fixtures/recordings"


class Recording(NamedTuple):
    name: str
    cols: int
    rows: int
    chunks: list[bytes]


def load(line: str) -> Recording:
    row = json.loads(line)
    data = gzip.decompress((FOLDER / f"{row['name']}.bin.gz").read_bytes())
    lens = map(int, gzip.decompress((FOLDER / row["reads"]).read_bytes()).split())
    cuts = itertools.pairwise(itertools.accumulate(lens, initial=0))
    return Recording(row["name"], row["cols"], row["rows"], [data[at:end] for at, end in cuts])


def ours(recording: Recording) -> object:
    screen = Screen(recording.cols, recording.rows, scrollback=1000)
    for chunk in recording.chunks:
        screen.feed(chunk)
    return screen


def theirs(recording: Recording, has_history: bool = False) -> object:
    size = recording.cols, recording.rows
    screen = pyte.HistoryScreen(*size, history=1000) if has_history else pyte.Screen(*size)
    stream = pyte.ByteStream(screen)
    for chunk in recording.chunks:
        try:
            stream.feed(chunk)
        except TypeError:
            # pyte raises this for some of vim's sequences, and drops the rest of the read.
            continue
    return screen


def seconds(play: Callable[[Recording], object], recording: Recording, rounds: int) -> float:
    best = math.inf
    for _ in range(rounds):
        start = time.thread_time()
        play(recording)
        best = min(best, time.thread_time() - start)
    return best


def resident_kib() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE // 1024


def main() -> None:
    recordings = list(map(load, (FOLDER / "index.jsonl").read_text().splitlines()))
    log = next(it for it in recordings if it.name == "shell-log")
    start = resident_kib()
    sessions = [ours(log) for _ in range(100)]
    between = resident_kib()
    sessions += [theirs(log, has_history=True) for _ in range(3)]
    mine, peer = (between - start) / 100, (resident_kib() - between) / 3
    print(f"A session of shell-log takes {mine:.0f} KiB, and {peer:.0f} KiB in pyte.")
    sessions.clear()

    ratios = []
    for recording in recordings:
        mine, peer = seconds(ours, recording, 20), seconds(theirs, recording, 2)
        speed = sum(map(len, recording.chunks)) / mine / 1e6
        ratios.append(peer / mine)
        print(f"{recording.name:16} {speed:6.0f} MB/s {peer / mine:6.0f}x")
    print(f"Geometric mean: {statistics.geometric_mean(ratios):.0f}x. The target is 200x.")


if __name__ == "__main__":
    main()
