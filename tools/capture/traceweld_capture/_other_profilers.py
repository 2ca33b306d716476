"""Finds the process's other profilers.

PyTorch has one profiling session, which a second profiler takes over without a word. Exporting
from the first then crashes the process. No call tells of a profiler that is waiting or warming up,
so we ask the garbage collector for the objects, twice a window.
"""

import gc
from typing import Any

import torch


def _instances(base: type) -> list[Any]:
    classes = [base, *base.__subclasses__()]
    return [each for each in gc.get_referrers(*classes) if type(each) in classes]


def any_is_recording() -> bool:
    # The function knows only of this thread's profiler, the flag also of one for all threads.
    return bool(torch.autograd._profiler_enabled() or torch.autograd.profiler._is_profiler_enabled)


def another_holds_the_session(ours: object = None) -> bool:
    return any(
        each is not ours
        and getattr(each, "entered", False)
        and getattr(each, "kineto_results", None) is None
        for each in _instances(torch.autograd.profiler.profile)
    )


def _another_is_unfinished() -> bool:
    """Counts one that is between the cycles of its schedule, since it may begin at any step."""
    scheduled = (getattr(each, "step_rec_fn", None) for each in _instances(torch.profiler.profile))
    return any(scheduled) or another_holds_the_session()


def another_is_running() -> bool:
    if any_is_recording():
        return True
    if not _another_is_unfinished():
        return False
    gc.collect()  # It may be garbage, which a profiler's reference cycles keep about.
    return _another_is_unfinished()
