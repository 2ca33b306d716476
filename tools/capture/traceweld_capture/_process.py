"""This process's place in the job, and how trouble is reported to it."""

import logging
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import torch.distributed as dist

StrPath = str | os.PathLike[str]

# Not `warnings`, which a filter can turn into exceptions that stop the training.
logger = logging.getLogger("traceweld_capture")

_LAUNCHER_VARIABLES = (
    ("RANK", "WORLD_SIZE"),
    ("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"),
    ("PMI_RANK", "PMI_SIZE"),
    ("SLURM_PROCID", "SLURM_NTASKS"),
)


def rank_and_world_size() -> tuple[int, int | None]:
    """Asks the process group, or else the launcher, so that ranks never share a file."""
    if dist.is_available() and dist.is_initialized():
        return dist.get_rank(), dist.get_world_size()
    for rank_variable, size_variable in _LAUNCHER_VARIABLES:
        rank, size = os.environ.get(rank_variable, ""), os.environ.get(size_variable, "")
        if rank.isdecimal():
            return int(rank), int(size) if size.isdecimal() else None
    return 0, None


def writable_folder(folder: StrPath) -> Path:
    """Makes the folder and proves that it takes files. The result survives a `chdir`."""
    if "://" in os.fspath(folder):
        raise ValueError(f"trace_dir must be on a file system, not {folder!r}")
    path = Path(folder).expanduser().absolute()
    try:
        path.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=path):
            return path
    except OSError as error:
        raise ValueError(f"trace_dir: cannot write to {path}: {error.strerror}") from error


@contextmanager
def never_raising(task: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        logger.warning("TraceWeld could not %s, and training goes on: %s", task, error)
