"""Usage: relay.py SOCKET COMMAND [ARGUMENT]...

Runs a command on a PTY, and shares it with all who connect to a Unix socket, as with
`socat -,rawer UNIX:SOCKET`. A late viewer sees what an early one sees. Ctrl-B d detaches.
The PTY is 80 by 24 until a viewer reports its size, as the example `attach_client` does.
"""

import contextlib
import fcntl
import os
import pty
import signal
import socket
import struct
import sys
import termios
import threading
import time
from collections.abc import Callable

from ttysieve import Hub

CHUNK_LEN = 16 * 1024
STALL_SECONDS = 5


def start(job: Callable[..., None], *arguments: object) -> None:
    threading.Thread(target=job, args=arguments, daemon=True).start()


class Relay:
    """Each end has a thread that reads and one that writes. They take turns at the hub."""

    def __init__(self, terminal: int) -> None:
        self.terminal, self.hub, self.turn = terminal, Hub(chord="ctrl-b d"), threading.Condition()
        self.ends, self.leaving, self.viewer_count = {Hub.PROGRAM}, set[int | None](), 0
        with self.turn:
            self.settle()

    def settle(self) -> None:
        """Acts on a change in the hub, and wakes the other threads."""
        self.leaving.update(it.viewer for it in self.hub.take_events() if it.kind == "chord")
        cols, rows = self.hub.size
        size = struct.pack("4H", rows, cols, *self.hub.pixels)
        fcntl.ioctl(self.terminal, termios.TIOCSWINSZ, size)
        self.turn.notify_all()

    def read(self, end: int, receive: Callable[[int], bytes]) -> None:
        # A closed PTY reads as an error.
        with contextlib.suppress(OSError):
            while chunk := receive(CHUNK_LEN):
                with self.turn:
                    self.turn.wait_for(lambda: end not in self.ends or self.hub.wants(end))
                    if end not in self.ends:
                        return
                    self.hub.feed(end, chunk)
                    self.settle()
        with self.turn:
            self.leaving.add(end)
            self.turn.notify_all()

    def write(self, end: int, send: Callable[[bytes], object]) -> None:
        """Returns when this end leaves, or the program has ended and all is sent."""
        with contextlib.suppress(OSError):
            while True:
                with self.turn:
                    while not (data := self.hub.take(end, limit=CHUNK_LEN)):
                        if self.leaving & {end, Hub.PROGRAM}:
                            return
                        self.turn.wait()
                    self.turn.notify_all()
                send(data)
                if end in self.leaving:
                    return

    def serve(self, link: socket.socket) -> None:
        with self.turn:
            viewer = self.hub.join()
            self.ends.add(viewer)
            self.viewer_count += 1
        start(self.read, viewer, link.recv)
        self.write(viewer, link.sendall)
        with self.turn:
            self.ends.remove(viewer)
            last = self.hub.leave(viewer)
            self.settle()
        with link, contextlib.suppress(OSError):
            link.sendall(last)
            link.shutdown(socket.SHUT_RDWR)
        with self.turn:
            self.viewer_count -= 1
            self.turn.notify_all()

    def accept(self, listener: socket.socket) -> None:
        while True:
            start(self.serve, listener.accept()[0])

    def type(self, data: bytes) -> None:
        while data:
            data = data[os.write(self.terminal, data) :]

    def run(self, listener: socket.socket) -> None:
        start(self.accept, listener)
        start(self.read, Hub.PROGRAM, lambda size: os.read(self.terminal, size))
        start(self.write, Hub.PROGRAM, self.type)
        with self.turn:
            while Hub.PROGRAM not in self.leaving:
                deadline = self.hub.deadline
                if deadline is not None and deadline <= time.monotonic():
                    self.hub.expire()
                    self.settle()
                else:
                    self.turn.wait(deadline and deadline - time.monotonic())
            # The last output goes on for as long as some viewer takes it.
            while self.viewer_count and self.turn.wait(STALL_SECONDS):
                pass


def main(path: str, *command: str) -> int:
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(path)
        try:
            os.chmod(path, 0o600)
            listener.listen()
            child, terminal = pty.fork()
            if child == 0:
                # Python ignores SIGPIPE, and the command would inherit that.
                signal.signal(signal.SIGPIPE, signal.SIG_DFL)
                os.execvp("env", ["env", "--", *command])
            for ending in signal.SIGTERM, signal.SIGHUP:
                signal.signal(ending, lambda number, _: sys.exit(128 + number))
            Relay(terminal).run(listener)
        finally:
            os.unlink(path)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    return status if status >= 0 else 128 - status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) > 2 else __doc__)
