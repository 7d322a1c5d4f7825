"""Filters for terminal byte streams, exact at every split.

Every filter has `feed`, `deadline`, `expire`, `finish` and `reset`. Times are in
seconds, and by default come from `time.monotonic`, which is also asyncio's clock.
"""

from __future__ import annotations

import asyncio
import json
import time
from collections.abc import AsyncIterator
from typing import TYPE_CHECKING, Any, Literal, TypedDict, TypeVar, cast

from ._hub import Hub, HubEvent
from ._native import VERSION, Piece, Stream
from ._screen import Cell, Cursor, Found, Screen, ScreenView
from ._settings import (
    EventsSettings,
    KeysSettings,
    PeekSettings,
    QueryScannerSettings,
    ReplyFilterSettings,
    UnwrapperSettings,
)

if TYPE_CHECKING:
    from typing_extensions import Buffer, Self, Unpack

__version__ = VERSION
__all__ = [
    "Cell",
    "Cursor",
    "Events",
    "Found",
    "Hub",
    "HubEvent",
    "Keys",
    "Peek",
    "Piece",
    "QueryScanner",
    "ReplyFilter",
    "Screen",
    "ScreenView",
    "Summary",
    "Unwrapper",
    "filtered",
]

_Output = TypeVar("_Output")

# After a stall, input that is ready needs a few turns of the loop to arrive.
_GRACE = 0.005


class Summary(TypedDict):
    """How an agent's run went. What its format does not tell is None."""

    dialect: str | None
    outcome: Literal["success", "error", "unfinished"]
    final_text: str | None
    session_id: str | None
    failure: str | None
    failure_text: str | None
    tool_calls: int | None
    tool_errors: int | None
    input_tokens: int | None
    total_input_tokens: int | None
    cached_input_tokens: int | None
    output_tokens: int | None
    cost_usd: float | None


class _Agent(Stream[_Output]):
    @property
    def summary(self) -> Summary:
        """The summary so far, or that of the stream which has just finished."""
        return cast(Summary, json.loads(self._get("summary")))


class Peek(_Agent[bytes]):
    """Renders an agent's JSON events, and passes every other byte."""

    def __new__(cls, **settings: Unpack[PeekSettings]) -> Self:
        return super().__new__(cls, "peek", False, settings)

    def set(self, **settings: Unpack[PeekSettings]) -> None:
        """Changes settings mid-stream."""
        self._set(settings)


class Events(_Agent[list[dict[str, Any]]]):
    """Gives an agent's events as dicts, in one shape for all agents. The summary is last."""

    def __new__(cls, **settings: Unpack[EventsSettings]) -> Self:
        return super().__new__(cls, "peek", True, {**settings, "json": True})

    def set(self, **settings: Unpack[EventsSettings]) -> None:
        """Changes settings mid-stream."""
        self._set(settings)


class _Input(Stream[bytes]):
    def note_output(self, chunk: Buffer, now: float | None = None) -> None:
        """Notes the queries in the program's output. Call it before you forward the chunk."""
        self._note_output(chunk, now)


class ReplyFilter(_Input):
    """Takes a terminal's own replies out of what a person typed."""

    def __new__(cls, **settings: Unpack[ReplyFilterSettings]) -> Self:
        return super().__new__(cls, "replies", False, settings)

    def set(self, **settings: Unpack[ReplyFilterSettings]) -> None:
        """Changes settings mid-stream."""
        self._set(settings)


class Keys(_Input):
    """Says which keys were pressed in any keyboard protocol, and takes chords out of the input."""

    def __new__(cls, **settings: Unpack[KeysSettings]) -> Self:
        return super().__new__(cls, "keys", False, settings)

    def set(self, **settings: Unpack[KeysSettings]) -> None:
        """Changes settings mid-stream."""
        self._set(settings)


class QueryScanner(Stream[bytes]):
    """Takes the queries out of a program's output, so that it can be replayed."""

    def __new__(cls, **settings: Unpack[QueryScannerSettings]) -> Self:
        return super().__new__(cls, "queries", False, settings)

    def set(self, **settings: Unpack[QueryScannerSettings]) -> None:
        """Changes settings mid-stream."""
        self._set(settings)


class Unwrapper(Stream[bytes]):
    """Gives the lines that a program wrote to a terminal `cols` wide."""

    def __new__(cls, cols: int, **settings: Unpack[UnwrapperSettings]) -> Self:
        return super().__new__(cls, "unwrap", False, {"cols": cols, **settings})

    def set(self, *, cols: int | None = None, **settings: Unpack[UnwrapperSettings]) -> None:
        """Changes settings mid-stream."""
        self._set(settings if cols is None else {"cols": cols, **settings})

    @property
    def unfinished(self) -> list[str]:
        """The lines that may still change, such as a prompt."""
        return self._lines("unfinished")


async def filtered(
    reader: asyncio.StreamReader, stream: Stream[_Output], *, pieces: list[Piece] | None = None
) -> AsyncIterator[_Output]:
    """Yields a filter's output for `reader`. A held Esc comes out by itself.

    An output may be empty. What was held comes out before an error from `reader`.
    """
    while True:
        read = asyncio.ensure_future(reader.read(1 << 16))
        try:
            while not read.done() and (deadline := stream.deadline) is not None:
                await asyncio.wait([read], timeout=max(deadline - time.monotonic(), _GRACE))
                if not read.done():
                    yield stream.expire(pieces=pieces)
            await asyncio.wait([read])
        finally:
            read.cancel()
        if read.exception() or not read.result():
            yield stream.finish(pieces=pieces)
            read.result()
            return
        yield stream.feed(read.result(), pieces=pieces)
