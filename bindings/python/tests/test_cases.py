"""The shared cases, in chunks of every size."""

from pathlib import Path

from ttysieve import Hub, Peek, QueryScanner, ReplyFilter, Unwrapper

LINES = [line.split() for line in (Path(__file__).parent / "../../cases.txt").open()][1:]
KINDS = {"peek": Peek, "replies": ReplyFilter, "queries": QueryScanner, "hub": Hub}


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


def play(size):
    def chunks(text):
        data = bytes.fromhex(text)
        return [data[at : at + size] for at in range(0, len(data), size)]

    items = []
    for line in LINES:
        match line:
            case ["case", _, kind]:
                assert not items
                it, now = KINDS.get(kind, lambda: Unwrapper(80))(), 0
            case ["set", key, value]:
                it.set(**{key: value})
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
            case ["get", key, text]:
                assert word(it._get(key)) == text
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


def test_every_chunk_size():
    longest = max(len(line[1]) // 2 for line in LINES if line[0] == "input")
    for size in range(1, longest + 1):
        play(size)
