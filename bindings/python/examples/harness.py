"""Usage: harness.py COMMAND [ARGUMENT]...

Runs an agent on a PTY, lists the tools that it calls, and exits 0 only if it succeeded.
"""

import contextlib
import os
import pty
import sys
from collections.abc import Iterator
from typing import Any

from ttysieve import Events


def read_events(terminal: int, events: Events) -> Iterator[dict[str, Any]]:
    # A closed PTY reads as an error.
    with contextlib.suppress(OSError):
        while chunk := os.read(terminal, 1 << 16):
            yield from events.feed(chunk)
    yield from events.finish()


def main() -> int:
    child, terminal = pty.fork()
    if child == 0:
        os.execvp(sys.argv[1], sys.argv[1:])
    events = Events()
    for event in read_events(terminal, events):
        if event["event"] == "tool_call":
            print("calls", event["name"])
    os.waitpid(child, 0)
    summary = events.summary
    print(f"{summary['dialect']}: {summary['outcome']}: {summary['final_text']}")
    return 0 if summary["outcome"] == "success" else 1


if __name__ == "__main__":
    sys.exit(main() if len(sys.argv) > 1 else __doc__)
