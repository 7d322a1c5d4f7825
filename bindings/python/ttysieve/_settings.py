"""The keyword arguments of each class. Times are in milliseconds, and lengths in bytes."""

from collections.abc import Collection, Sequence
from typing import Literal, TypedDict

Pair = tuple[int, int] | list[int] | str
Rgb = tuple[int, int, int] | list[int] | str
WidthRule = Literal["code_point", "grapheme", "tmux", "old_tmux"]


class EventsSettings(TypedDict, total=False):
    dialect: str
    line_cap: int
    key_timeout_ms: int
    line_timeout_ms: int


class PeekSettings(EventsSettings, total=False):
    verbosity: Literal["quiet", "normal", "verbose"]
    raw: bool
    json: bool
    color: bool
    in_place: bool


class _Deadlines(TypedDict, total=False):
    short_deadline_ms: int
    long_deadline_ms: int


class ReplyFilterSettings(_Deadlines, total=False):
    forward_replies: bool
    ignore: str | Collection[str]
    recognise: str | Collection[str]
    eight_bit: bool
    cursor_report: Literal["key", "reply", "key_unless_asked"]
    slow_link: bool
    replies_in_paste: bool
    query_timeout_ms: int


class QueryScannerSettings(TypedDict, total=False):
    deadline_ms: int


class UnwrapperSettings(TypedDict, total=False):
    width_rule: WidthRule
    guessing: bool
    line_cap: int
    strict_line_feed: bool


class KeysSettings(_Deadlines, total=False):
    chord: str | Sequence[str]


class ScreenSettings(TypedDict, total=False):
    scrollback: int
    width_rule: WidthRule
    cleared_screens: bool
    log_detection: bool


class HubSettings(KeysSettings, total=False):
    cursor: Pair
    cell_pixels: Pair
    foreground: Rgb
    background: Rgb
    cursor_color: Rgb
    palette: dict[int, Rgb]
    answers: dict[str, bytes | str]
    sizing: Pair
    fitted_viewers: bool
    scrollback: int
    history_len: int
    backlog_len: int
    answer_timeout_ms: int
    input_hold_ms: int
    stall_timeout_ms: int
    program_status: bool
