"""One window's pair of traces: the observer and the profiler, started and stopped together."""

import gzip
import mmap
import shutil
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch.profiler import ExecutionTraceObserver, profile, record_function

from ._other_profilers import another_holds_the_session, another_is_running, any_is_recording


@dataclass(frozen=True)
class RecordingOptions:
    gzip: bool
    record_shapes: bool
    profile_memory: bool
    with_stack: bool
    cuda_sync_events: bool
    all_threads: bool


class Recording:
    """Making one warms the profiler up. Its files take their names only once both are whole."""

    def __init__(self, trace_dir: Path, name: str, options: RecordingOptions) -> None:
        if another_is_running():
            raise RuntimeError("another profiler is running")
        self._host = trace_dir / "host" / f"{name}.json.partial"
        self._device = trace_dir / "device" / f"{name}.json.partial"
        self._gzip = options.gzip
        self._started = False
        self._steps_ended = 0
        self._step: int | None = None
        self._annotation = ExitStack()
        self._observer = _register_observer(self._host)
        try:
            self._profiler = _make_profiler(self._observer, options)
            self._profiler.prepare_trace()
        except BaseException:
            self._discard()
            raise

    def begin_step(self, step: int) -> None:
        if not self._started:
            if any_is_recording():
                raise RuntimeError("another profiler is running")
            self._profiler.start_trace()
            self._started = True
        self._annotation.enter_context(record_function(f"ProfilerStep#{step}"))
        self._step = step

    def end_step(self) -> None:
        self._annotation.close()
        self._steps_ended += self._step is not None
        self._step = None

    def finish(self, *, open_step_ran: bool = True) -> None:
        """A loop that ends inside the window has opened a step that it never runs."""
        unused_step = None if open_step_ran else self._step
        is_empty = not self._started or (unused_step is not None and self._steps_ended == 0)
        try:
            self.end_step()
            self._stop_profiler()
        except BaseException:
            self._discard()
            raise
        if is_empty:
            self._discard()
        else:
            self._observer.unregister_callback()
            self._write(unused_step)

    def _stop_profiler(self) -> None:
        session: Any = self._profiler.profiler
        ended_by_another = self._started and not any_is_recording()
        if ended_by_another or another_holds_the_session(session):
            session.entered = False  # Or the next window would take it for a running one.
            raise RuntimeError("another profiler started inside the window")
        if not self._started:
            self._profiler.start_trace()  # Kineto has no other way out of its warm-up.
        self._profiler.stop_trace()

    def _discard(self) -> None:
        self._observer.unregister_callback()
        self._host.unlink(missing_ok=True)

    def _write(self, unused_step: int | None) -> None:
        self._device.parent.mkdir(exist_ok=True)
        self._profiler.export_chrome_trace(str(self._device))
        if not self._device.exists():
            raise OSError(f"PyTorch did not write {self._device}")
        for path in (self._host, self._device):
            if unused_step is not None:
                _rename_step(path, unused_step)
            if self._gzip:
                _compress(path)
        for path in (self._host, self._device):
            path.replace(path.with_suffix(".gz" if self._gzip else ""))


def _register_observer(path: Path) -> ExecutionTraceObserver:
    path.parent.mkdir(exist_ok=True)
    path.unlink(missing_ok=True)
    observer = ExecutionTraceObserver()
    observer.register_callback(str(path))
    if not observer.is_registered:
        raise OSError(f"PyTorch could not open {path}")
    if not path.exists():
        # PyTorch has one observer a process, and reports success when it is taken. Left marked as
        # registered, ours would close the other's file on being collected.
        observer._registered = False
        raise RuntimeError("another execution trace observer is running")
    return observer


def _experimental_config(options: RecordingOptions) -> Any:
    make = partial(
        torch._C._profiler._ExperimentalConfig, enable_cuda_sync_events=options.cuda_sync_events
    )
    try:
        # The observer sees every thread, such as a background save's, so Kineto should too.
        # But it then records no allocator events.
        return make(profile_all_threads=options.all_threads and not options.profile_memory)
    except TypeError:
        return make()  # A PyTorch from before that option.


def _make_profiler(observer: ExecutionTraceObserver, options: RecordingOptions) -> profile:
    # The default activities are all that this build supports: CPU, and CUDA or ROCm.
    return profile(
        record_shapes=options.record_shapes,
        profile_memory=options.profile_memory,
        with_stack=options.with_stack,
        experimental_config=_experimental_config(options),
        execution_trace_observer=observer,
    )


def _rename_step(path: Path, step: int) -> None:
    """Renames a step's annotation in place, so that no tool counts it as a step."""
    name = f'"ProfilerStep#{step}"'.encode()
    with path.open("r+b") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as text:
        position = text.find(name)
        while position >= 0:
            file.seek(position)
            file.write(b'"AfterLastStep"'.ljust(len(name)))
            position = text.find(name, position + len(name))


def _compress(path: Path) -> None:
    compressed = path.with_suffix(".compressing")
    with path.open("rb") as source, gzip.open(compressed, "wb", compresslevel=3) as target:
        shutil.copyfileobj(source, target)
    compressed.replace(path)
