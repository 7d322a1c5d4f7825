"""The hub."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import TYPE_CHECKING

from . import _native
from ._screen import HubScreen, ScreenView
from ._settings import HubSettings

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack


@dataclass(frozen=True, slots=True)
class HubEvent:
    """Something that a hub noticed. What its kind lacks is None. Later releases may add kinds.

    - "typed": a person typed on `viewer`.
    - "chord": `viewer` pressed `chord`, counted from 0.
    - "skipped": `viewer` missed `count` bytes, and was drawn afresh.
    - "title", "folder": it is now `text`.
    - "progress": it has a `state` and a `percent`.
    - "status": the program is in `state`, and `text` is its whole record.
    - "bell", and "notification" with a `title` and a `text`.
    - "command_end": a marked command ended, with a `status` if it told one.
    - "lost": `count` events were dropped, because nobody took them.
    """

    kind: str
    viewer: int | None = None
    chord: int | None = None
    count: int | None = None
    text: str | None = None
    title: str | None = None
    state: str | None = None
    percent: int | None = None
    status: int | None = None


class Hub(_native.Hub):
    """Shares one program among viewers. It does no I/O: feed it what you read, and take
    what to write."""

    def __new__(cls, **settings: Unpack[HubSettings]) -> Self:
        return super().__new__(cls, settings)

    def set(self, **settings: Unpack[HubSettings]) -> None:
        """Changes settings mid-stream."""
        self._set(settings)

    @property
    def screen(self) -> ScreenView:
        """What the program shows. With `history_len` only its modes and title can be read."""
        return HubScreen(self)

    def take_events(self) -> list[HubEvent]:
        """What it has noticed since the last such call."""
        return [HubEvent(**event) for event in json.loads(self._get("events"))]
