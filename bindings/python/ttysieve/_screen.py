"""A screen of your own, and the view of a hub's."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, cast

from ._native import Handle, Painter
from ._settings import ScreenSettings

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack


class Cell(NamedTuple):
    """One character. A colour is a place in the palette, "#rrggbb", or None for the default."""

    text: str
    col: int
    width: int
    foreground: int | str | None
    background: int | str | None
    underline: Literal["single", "double", "curly", "dotted", "dashed"] | None
    underline_color: int | str | None
    bold: bool
    dim: bool
    italic: bool
    blinking: bool
    inverse: bool
    hidden: bool
    struck: bool
    overlined: bool
    link: str | None
    zone: Literal["output", "prompt", "input"]


class Cursor(NamedTuple):
    """Where the cursor is, counted from 0."""

    col: int
    row: int
    visible: bool


class Found(NamedTuple):
    """A match, the line in which it starts, and its first cell. Rows of scrollback are negative."""

    text: str
    line: str
    row: int
    col: int


class ScreenView:
    """Reads a screen: a `Screen`, or a hub's."""

    @property
    def _handle(self) -> Handle:
        raise NotImplementedError

    @property
    def size(self) -> tuple[int, int]:
        """Its columns and rows."""
        return self._handle._number("cols"), self._handle._number("rows")

    @property
    def cursor(self) -> Cursor:
        """Where the cursor is."""
        number = self._handle._number
        return Cursor(number("cursor_col"), number("cursor_row"), bool(number("cursor_visible")))

    @property
    def title(self) -> str:
        """The title that the program set, if any."""
        return self._handle._get("title").decode()

    @property
    def is_alternate(self) -> bool:
        """Whether the alternate screen is showing."""
        return bool(self._handle._number("alternate"))

    def has_mode(self, mode: int) -> bool:
        """Whether a private mode is on, such as 2004 for bracketed paste."""
        return bool(self._handle._number(f"mode_{mode}"))

    @property
    def keyboard_flags(self) -> int:
        """The flags of kitty's keyboard protocol that the program has set."""
        return self._handle._number("keyboard_flags")

    def rows(self) -> list[str]:
        """The text of each row in the viewport."""
        return self._handle._lines("rows")

    def scrollback(self) -> list[str]:
        """The text of each row that has scrolled off, oldest first."""
        return self._handle._lines("scrollback")

    def lines(self) -> list[str]:
        """The scrollback and the viewport, with wrapped rows joined."""
        return self._handle._lines("lines")

    def cells(self, row: int) -> list[Cell]:
        """The cells of a row. Row 0 is the viewport's top, and rows of scrollback are negative."""
        top, bottom = -self._handle._number("scrollback"), self.size[1] - 1
        if not top <= row <= bottom:
            raise IndexError(f"there is no row {row}: give {top} to {bottom}")
        return [Cell(**cell) for cell in json.loads(self._handle._get(f"cells_{row}"))]

    def find(self, pattern: str, *, regex: bool = False, loose: bool = False) -> Found | None:
        """Searches the screen as it stands, across wraps and in the scrollback.

        A `regex` is in the syntax of Rust's regex crate. `loose` ignores white space at row
        breaks, for programs that wrap their own words.
        """
        return _found(self._handle._find(pattern, _flags(regex, loose)))

    def draw(self) -> bytes:
        """The bytes that put a terminal of this size, or a new screen, into this state."""
        return self._handle._get("draw")

    def leave(self) -> bytes:
        """The bytes that undo the program's modes, for a terminal that stops showing it."""
        return self._handle._get("leave")

    def snapshot(self) -> dict[str, Any]:
        """The screen as `ttysieve snapshot` writes it, with the folder, progress and status."""
        return cast(dict[str, Any], json.loads(self._handle._get("snapshot")))

    def size_report(self) -> bytes:
        """The bytes that a hub takes, among a viewer's keys, as a resize to this size."""
        return self._handle._get("size_report")


class HubScreen(ScreenView):
    def __init__(self, hub: Handle) -> None:
        self._hub = hub

    @property
    def _handle(self) -> Handle:
        return self._hub


class Screen(ScreenView, Painter):
    """What a terminal would show for a program's output."""

    def __new__(cls, cols: int = 80, rows: int = 24, **settings: Unpack[ScreenSettings]) -> Self:
        return Painter.__new__(cls, {"size": (cols, rows), **settings})

    @property
    def _handle(self) -> Handle:
        return self

    def resize(self, cols: int, rows: int) -> None:
        """Changes the size, and wraps the lines anew."""
        self._set({"size": (cols, rows)})

    def watch(self, pattern: str, *, regex: bool = False, loose: bool = False) -> None:
        """Searches as `find` does in all that it shows now or later, however soon it is erased."""
        self._watch(pattern, _flags(regex, loose))

    def found(self) -> Found | None:
        """The first match so far of what `watch` was last given."""
        return _found(self._found())


def _flags(regex: bool, loose: bool) -> int:
    return (1 if regex else 0) | (2 if loose else 0)


def _found(place: tuple[str, str, int, int] | None) -> Found | None:
    return None if place is None else Found(*place)
