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

from ._native import Hub, Piece, Stream

if TYPE_CHECKING:
    from typing_extensions import Buffer, Self

__all__ = [
    "Events",
    "Hub",
    "Peek",
    "Piece",
    "QueryScanner",
    "ReplyFilter",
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
    tool_calls: int | None
    tool_errors: int | None
    input_tokens: int | None
    output_tokens: int | None
    cost_usd: float | None


class _Agent(Stream[_Output]):
    @property
    def summary(self) -> Summary:
        """The summary so far, or that of the stream which has just finished."""
        return cast(Summary, json.loads(self._get("summary")))


class Peek(_Agent[bytes]):
    """Renders an agent's JSON events, and passes every other byte."""

    def __new__(cls, **settings: bool | int | str) -> Self:
        return super().__new__(cls, "peek", False, settings)


class Events(_Agent[list[dict[str, Any]]]):
    """Gives an agent's events as dicts, in one shape for all agents. The summary is last."""

    def __new__(cls, **settings: bool | int | str) -> Self:
        return super().__new__(cls, "peek", True, {**settings, "json": True})


class ReplyFilter(Stream[bytes]):
    """Takes a terminal's own replies out of what a person typed."""

    def __new__(cls, **settings: bool | int | str) -> Self:
        return super().__new__(cls, "replies", False, settings)

    def note_output(self, chunk: Buffer, now: float | None = None) -> None:
        """Notes the queries in the program's output. Call it before you forward the chunk."""
        self._note_output(chunk, now)


class QueryScanner(Stream[bytes]):
    """Takes the queries out of a program's output, so that it can be replayed."""

    def __new__(cls, **settings: bool | int | str) -> Self:
        return super().__new__(cls, "queries", False, settings)


class Unwrapper(Stream[bytes]):
    """Gives the lines that a program wrote to a terminal `cols` wide."""

    def __new__(cls, cols: int, **settings: bool | int | str) -> Self:
        return super().__new__(cls, "unwrap", False, {"cols": cols, **settings})

    @property
    def unfinished(self) -> list[str]:
        """The lines that may still change, such as a prompt."""
        return self._get("unfinished").decode().split("\n")[:-1]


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
