"""Times checkpoint saves and loads."""

import itertools
import os
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch.profiler import record_function

from ._event_log import CheckpointEvent, EventLog, Kind
from ._process import StrPath, never_raising, writable_folder


class CheckpointTimer:
    """Writes a line for each save and load to `trace_dir/checkpoints/rank-N.log`.

    The wrappers take the wrapped function's arguments, and return or raise what it does. Each also
    takes `iteration`, by default this object's attribute, which a `Capture` keeps up to date.
    """

    def __init__(self, trace_dir: StrPath = "traces") -> None:
        self.iteration: int | None = None
        self._log = EventLog(writable_folder(trace_dir) / "checkpoints")
        self._pending: dict[Future[Any], CheckpointEvent] = {}

    @contextmanager
    def timed(
        self, kind: Kind, path: object = None, *, iteration: int | None = None
    ) -> Iterator[CheckpointEvent]:
        """Times a block as one `"save"` or `"load"`, for any other way of checkpointing."""
        if kind not in ("save", "load"):
            raise ValueError(f'kind must be "save" or "load", not {kind!r}')
        iteration = self.iteration if iteration is None else iteration
        event = CheckpointEvent(kind, _path_text(path), iteration)
        self._log.started(event)
        number = "" if iteration is None else f"#{iteration}"
        try:
            with record_function(f"traceweld::checkpoint_{kind}{number}"):
                yield event
        except BaseException as error:
            self._log.failed(event, error)
            raise
        event.end = time.perf_counter()
        self._log.returned(event)

    def save(
        self, obj: object, f: Any, *args: Any, iteration: int | None = None, **kwargs: Any
    ) -> None:
        """`torch.save`."""
        with self.timed("save", f, iteration=iteration) as event:
            torch.save(obj, f, *args, **kwargs)
            event.size = file_size(event.path)

    def load(self, f: Any, *args: Any, iteration: int | None = None, **kwargs: Any) -> Any:
        """`torch.load`."""
        with self.timed("load", f, iteration=iteration) as event:
            event.size = file_size(event.path)
            return torch.load(f, *args, **kwargs)

    def dcp_save(self, state_dict: Any, *, iteration: int | None = None, **kwargs: Any) -> Any:
        """`torch.distributed.checkpoint.save`."""
        from torch.distributed.checkpoint.state_dict_saver import save

        with self.timed("save", _dcp_folder(kwargs), iteration=iteration) as event:
            metadata = save(state_dict, **kwargs)
            event.size = shard_size(event)
            return metadata

    def dcp_load(self, state_dict: Any, *, iteration: int | None = None, **kwargs: Any) -> None:
        """`torch.distributed.checkpoint.load`."""
        from torch.distributed.checkpoint.state_dict_loader import load

        with self.timed("load", _dcp_folder(kwargs), iteration=iteration):
            load(state_dict, **kwargs)

    def dcp_async_save(
        self, state_dict: Any, *, iteration: int | None = None, **kwargs: Any
    ) -> Any:
        """`torch.distributed.checkpoint.async_save`: the staging and the write are timed apart."""
        from torch.distributed.checkpoint.state_dict_saver import async_save

        with self.timed("save", _dcp_folder(kwargs), iteration=iteration) as event:
            event.mode = "async"
            response = async_save(state_dict, **kwargs)
        with never_raising("follow an asynchronous save"):
            self._follow(event, _upload_of(response), shard_size)
        return response

    def wait(self, response: Any) -> Any:
        """Waits for what `dcp_async_save` returned, and counts the wait as blocking time."""
        upload = _upload_of(response)
        event = self._pending.get(upload)
        if event is not None and event.awaited_since is None:
            event.awaited_since = time.perf_counter()
        return upload.result()

    def _follow(
        self,
        event: CheckpointEvent,
        write: Future[Any],
        measure: Callable[[CheckpointEvent], int | None],
    ) -> None:
        self._pending[write] = event
        write.add_done_callback(partial(self._complete, measure))

    def _complete(
        self, measure: Callable[[CheckpointEvent], int | None], write: Future[Any]
    ) -> None:
        completion = time.perf_counter()
        event = self._pending.pop(write)
        error = CancelledError() if write.cancelled() else write.exception()
        if error is not None:
            self._log.failed(event, error)
            return
        event.size = measure(event)
        self._log.finalized(event, completion)


def file_size(path: StrPath | None) -> int | None:
    try:
        return os.path.getsize(path) if path is not None and os.path.isfile(path) else None
    except OSError:
        return None


def shard_size(event: CheckpointEvent) -> int | None:
    """This rank's files of a distributed checkpoint, found without listing every rank's."""
    if event.path is None:
        return None
    files = (Path(event.path, f"__{event.rank}_{index}.distcp") for index in itertools.count())
    sizes = itertools.takewhile(lambda size: size is not None, map(file_size, files))
    return sum(filter(None, sizes)) or None


def _path_text(path: object) -> str | None:
    return os.fsdecode(path) if isinstance(path, str | os.PathLike) else None


def _dcp_folder(arguments: dict[str, Any]) -> object:
    storage = arguments.get("storage_writer") or arguments.get("storage_reader")
    return arguments.get("checkpoint_id") or getattr(storage, "path", None)


def _upload_of(response: Any) -> Future[Any]:
    """With asynchronous staging, `async_save` returns a pair of futures in place of one."""
    upload: Future[Any] = getattr(response, "upload_completion", response)
    return upload
