"""Usage: relay.py COMMAND [ARGUMENT]...

Runs a command on a PTY and renders its agent events. It forwards all input, and at
the end says how much of that a person typed.
"""

import asyncio
import contextlib
import os
import pty
import sys
import termios
import tty

from ttysieve import Peek, Piece, ReplyFilter, filtered


class Tap(asyncio.StreamReader):
    """Shows the program's output to a reply filter as it arrives."""

    def __init__(self, replies: ReplyFilter) -> None:
        super().__init__()
        self.replies = replies

    def feed_data(self, data: bytes) -> None:  # type: ignore[override]
        self.replies.note_output(data)
        super().feed_data(data)


def follow(fd: int, reader: asyncio.StreamReader) -> asyncio.StreamReader:
    """Fills `reader` from `fd`, which stays blocking because we write to it too."""
    loop = asyncio.get_running_loop()

    def read() -> None:
        # A closed PTY reads as an error.
        with contextlib.suppress(OSError):
            if chunk := os.read(fd, 1 << 16):
                return reader.feed_data(chunk)
        loop.remove_reader(fd)
        reader.feed_eof()

    loop.add_reader(fd, read)
    return reader


def write(fd: int, data: bytes) -> None:
    while data:
        data = data[os.write(fd, data) :]


async def relay(terminal: int) -> int:
    replies, typed = ReplyFilter(forward_replies=True), 0

    async def forward_input() -> None:
        nonlocal typed
        pieces: list[Piece] = []
        async for data in filtered(follow(0, asyncio.StreamReader()), replies, pieces=pieces):
            typed += sum(len(piece.source) for piece in pieces if piece.from_person)
            pieces.clear()
            await asyncio.to_thread(write, terminal, data)

    keys = asyncio.create_task(forward_input())
    async for data in filtered(follow(terminal, Tap(replies)), Peek()):
        write(1, data)
    keys.cancel()
    return typed


def main() -> int:
    saved = termios.tcgetattr(0)
    child, terminal = pty.fork()
    if child == 0:
        os.execvp(sys.argv[1], sys.argv[1:])
    tty.setraw(0)
    try:
        typed = asyncio.run(relay(terminal))
    finally:
        termios.tcsetattr(0, termios.TCSANOW, saved)
    print(f"\n{typed} bytes were typed")
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


if __name__ == "__main__":
    sys.exit(main() if len(sys.argv) > 1 else __doc__)
