"""Starts vim, types, and waits on its screen. The hub answers vim's queries."""

import fcntl
import os
import pty
import select
import struct
import termios

from ttysieve import Hub

child, terminal = pty.fork()
if child == 0:
    fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
    os.execvpe("vim", ["vim", "--clean"], {**os.environ, "TERM": "xterm-256color"})
hub = Hub(sizing=(80, 24))


def expect(text: str, seconds: float = 60) -> None:
    while not hub.screen.find(text):
        if not select.select([terminal], [], [], seconds)[0]:
            raise TimeoutError("\n".join([f"{text!r} is not on the screen:", *hub.screen.rows()]))
        hub.feed(Hub.PROGRAM, os.read(terminal, 65536))
        os.write(terminal, hub.take(Hub.PROGRAM))


expect("Vi IMproved")
os.write(terminal, b":put ='the answer is ' . 6 * 7\r")
expect("the answer is 42")
print(hub.screen.rows()[1])
os.write(terminal, b":q!\r")
os.waitpid(child, 0)
