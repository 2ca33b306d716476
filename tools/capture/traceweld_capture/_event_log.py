"""The per-rank checkpoint log: NeMo's wording, with more fields and to the microsecond."""

import socket
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, timezone
from pathlib import Path
from typing import Literal

from ._process import logger, rank_and_world_size

Kind = Literal["save", "load"]


@dataclass
class CheckpointEvent:
    """One save or load. The code being timed may fill in `iteration` and `size` (bytes)."""

    kind: Kind
    path: str | None
    iteration: int | None
    size: int | None = None
    mode: Literal["sync", "async"] | None = "sync"
    rank: int = field(default_factory=lambda: rank_and_world_size()[0])
    start_unix: float = field(default_factory=time.time)
    # The rest are readings of `time.perf_counter`, which no clock change disturbs.
    start: float = field(default_factory=time.perf_counter)
    own_work_end: float | None = None
    end: float = 0.0
    awaited_since: float | None = None


def _seconds(value: float | None) -> str | None:
    return None if value is None else f"{value:.6f}s"


def _size(event: CheckpointEvent) -> str | None:
    return None if event.size is None else f"{event.size} bytes"


def _for_step(event: CheckpointEvent) -> str:
    return "" if event.iteration is None else f" for step {event.iteration}"


class EventLog:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._introduced = False
        self._warned = False

    def started(self, event: CheckpointEvent) -> None:
        if not self._introduced:
            self._introduced = True
            fields = {"World size:": rank_and_world_size()[1], "Host:": socket.gethostname()}
            self._write(event, "Checkpoint timing started", fields)
        if event.kind == "save":
            message = f"Checkpoint save{_for_step(event)} started at {event.start_unix:.6f}."
            self._write(event, message, {})

    def returned(self, event: CheckpointEvent) -> None:
        own_work_end = event.own_work_end
        duration = _seconds((own_work_end or event.end) - event.start)
        if event.kind == "save":
            fields = {
                "Rank:": event.rank,
                "Iteration:": event.iteration,
                "Start time:": _seconds(event.start_unix),
                "Save duration:": duration,
                "Mode:": event.mode,
                "Wait duration:": _seconds(own_work_end and event.end - own_work_end),
            }
        else:
            fields = {
                "Rank :": event.rank,
                "Start time :": _seconds(event.start_unix),
                "Time spent in load_checkpoint:": duration,
                "Iteration:": event.iteration,
            }
        title = f"Global Checkpoint {event.kind.title()}"
        self._write(event, title, {**fields, "Size:": _size(event), "Path:": event.path})

    def finalized(self, event: CheckpointEvent, completion: float) -> None:
        awaited_since = event.awaited_since and min(event.awaited_since, completion)
        fields = {
            "Rank:": event.rank,
            "Start time:": _seconds(event.start_unix),
            "Background duration:": _seconds((awaited_since or completion) - event.end),
            "Wait duration:": _seconds(awaited_since and completion - awaited_since),
            "Size:": _size(event),
        }
        self._write(
            event, f"Async checkpoint save{_for_step(event)} finalized successfully.", fields
        )

    def failed(self, event: CheckpointEvent, error: BaseException) -> None:
        fields = {
            "Rank:": event.rank,
            "Iteration:": event.iteration,
            "Start time:": _seconds(event.start_unix),
            "Error:": type(error).__name__,
        }
        self._write(event, f"Checkpoint {event.kind} failed", fields)

    def _write(self, event: CheckpointEvent, title: str, fields: Mapping[str, object]) -> None:
        parts = [f"{label} {value}" for label, value in fields.items() if value is not None]
        message = " : ".join([title, *parts])
        # A path may hold anything, and must not start a line of its own.
        message = "".join(char if char.isprintable() else repr(char)[1:-1] for char in message)
        clock = datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
        path = self._folder / f"rank-{event.rank}.log"
        try:
            self._folder.mkdir(exist_ok=True)
            # Closing after each line is what lets it outlive a killed job.
            with path.open("a", encoding="utf-8") as file:
                file.write(f"[TraceWeld {clock} rank:{event.rank}] {message}\n")
        except OSError as error:
            if not self._warned:
                self._warned = True
                logger.warning(
                    "TraceWeld could not write %s, and training goes on: %s", path, error
                )
