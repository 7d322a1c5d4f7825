"""The shared cases, in chunks of every size."""

import json
from pathlib import Path

import pytest

from ttysieve import Hub, Keys, Peek, QueryScanner, ReplyFilter, Screen, Unwrapper

CASES = (Path(__file__).parent / "../../cases.txt").read_text().split("\ncase ")[1:]
KINDS = {
    "peek": Peek,
    "replies": ReplyFilter,
    "queries": QueryScanner,
    "unwrap": lambda: Unwrapper(80),
    "keys": Keys,
    "screen": Screen,
    "hub": Hub,
}
ATTRIBUTES = ["bold", "dim", "italic", "blinking", "inverse", "hidden", "struck", "overlined"]


def listed(*values):
    return ",".join(
        "-" if it is None else word(it) if isinstance(it, bytes) else str(it) for it in values
    )


def place(found):
    return listed(found.row, found.col, found.text.encode(), found.line.encode()) if found else "-"


def search(method, flags, pattern):
    return method(bytes.fromhex(pattern).decode(), regex=flags == "1", loose=flags == "2")


def value_of(it, key):
    value = it._get(key) if key == "summary" else it.title if key == "title" else getattr(it, key)()
    value = "".join(f"{line}\n" for line in value) if isinstance(value, list) else value
    return value.encode() if isinstance(value, str) else value


def event_of(it):
    number, label = it.chord or it.percent or it.status or 0, it.state or it.title or ""
    return listed(it.kind, it.viewer or 0, number, label.encode(), (it.text or "").encode()) + ";"


def word(data):
    return data.hex() or "-"


def merged(pieces):
    items = []
    for piece in pieces:
        source, output = piece.source, piece.output
        last = items[-1] if items else [None] * 5
        if (
            last[2] == "first"
            or (last[0], last[2]) == (piece.kind_number, piece.part)
            and piece.part == "run"
        ):
            items.pop()
            source, output = last[3] + source, last[4] + output
        part = {"middle": "first", "last": "whole"}.get(piece.part, piece.part)
        items.append([piece.kind_number, piece.kind, part, source, output])
    return [[str(n), kind, part, word(source), word(out)] for n, kind, part, source, out in items]


def play(lines, size):
    def chunks(text):
        data = bytes.fromhex(text)
        return [data[at : at + size] for at in range(0, len(data), size)]

    items = []
    for line in lines:
        match line:
            case ["case", _, kind]:
                it, now = KINDS[kind](), 0
                view = it.screen if kind == "hub" else it
            case ["set", key, *value]:
                it._set({key: " ".join(value)})
            case ["note", text]:
                for chunk in chunks(text):
                    it.note_output(chunk, now)
            case ["input", text]:
                pieces = []
                output = b"".join(it.feed(chunk, now, pieces=pieces) for chunk in chunks(text))
                output += it.finish(pieces=pieces)
                assert output == b"".join(piece.output for piece in pieces)
                items = merged(pieces)
            case ["item", *item]:
                assert items.pop(0) == item
            case ["get", "snapshot", text]:
                assert view.snapshot() == json.loads(bytes.fromhex(text))
            case ["get", key, text]:
                assert word(value_of(view, key)) == text
            case ["presses", text]:
                names = [
                    (p.key or str(p.chord)) + "^" * p.is_release
                    for p in pieces
                    if p.kind in ("key", "chord")
                ]
                assert ",".join([*names, ""]) == text
            case ["paint", text]:
                for chunk in chunks(text):
                    it.feed(chunk)
            case ["fit", *numbers]:
                it.resize(*map(int, numbers))
            case ["state", text]:
                state = *view.size, *view.cursor, view.is_alternate, view.has_mode(2004)
                assert listed(*map(int, state), view.keyboard_flags) == text
            case ["cell", row, index, text]:
                c = view.cells(int(row))[int(index)]
                bits = sum(getattr(c, name) << at for at, name in enumerate(ATTRIBUTES))
                colors = c.foreground, c.background, c.underline_color
                rest = bits, c.underline or "none", c.zone, (c.link or "").encode()
                assert listed(c.text.encode(), c.col, c.width, *colors, *rest) == text
            case ["find", flags, pattern, text]:
                assert place(search(view.find, flags, pattern)) == text
            case ["watch", flags, pattern]:
                search(it.watch, flags, pattern)
            case ["found", text]:
                assert place(it.found()) == text
            case ["events", text]:
                assert "".join(map(event_of, it.take_events())) == text
            case ["away" | "resume" as verb, *numbers]:
                getattr(it, verb)(*map(int, numbers), now)
            case ["pixels", *numbers, width, height]:
                it.resize(*map(int, numbers), now, pixels=(int(width), int(height)))
                assert it.pixels == (int(width), int(height))
            case ["flow", viewer, text]:
                assert listed(it.lag(int(viewer)), int(it.wants(Hub.PROGRAM))) == text
            case ["take", viewer, limit, its_size, text]:
                assert listed(*it.size_for(int(viewer))) == its_size
                assert word(it.take(int(viewer), now, limit=int(limit))) == text
            case ["join", viewer, access]:
                assert it.join(now, read_only=access == "read_only") == int(viewer)
            case ["resize", *numbers]:
                it.resize(*map(int, numbers), now)
            case ["output" | "type", *viewer, text]:
                for chunk in chunks(text):
                    it.feed(int(*viewer), chunk, now)
            case ["expect", end, text]:
                taken = b""
                while more := it.take(int(end), now):
                    taken += more
                assert word(taken) == text
            case ["size", *numbers]:
                assert it.size == tuple(map(int, numbers))
            case ["deadline", micros]:
                now = it.deadline
                assert round(now * 1e6) == int(micros)
                it.expire(now)
            case ["leave", viewer, text]:
                assert word(it.leave(int(viewer), now)) == text
            case _:
                raise AssertionError(line)
    assert not items


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.split()[0])
def test_every_chunk_size(case):
    lines = [line.split() for line in f"case {case}".splitlines()]
    fed = [line[-1] for line in lines if line[0] in ("input", "output", "paint")]
    for size in range(1, max(map(len, fed)) // 2 + 1):
        play(lines, size)
