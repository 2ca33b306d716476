"""Records PyTorch traces that always link, and times checkpoints, for TraceWeld."""

from typing import TYPE_CHECKING

from ._capture import Capture
from ._checkpoints import CheckpointTimer

if TYPE_CHECKING:
    from ._lightning import CaptureCallback, CheckpointTimerCallback

__all__ = ["Capture", "CaptureCallback", "CheckpointTimer", "CheckpointTimerCallback"]


def __getattr__(name: str) -> object:
    # Lightning is slow to import, and only the callbacks need it.
    if name in ("CaptureCallback", "CheckpointTimerCallback"):
        from . import _lightning

        return getattr(_lightning, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
