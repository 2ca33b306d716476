import re
import shutil
import threading
import time

import pytest
import torch
from support import device_names
from torch.distributed.checkpoint import FileSystemWriter
from traceweld_capture import Capture, CheckpointTimer

SECONDS = r"(\d+\.\d{6})s"


def log_of(folder):
    return (folder / "checkpoints/rank-0.log").read_text()


def test_save_and_load_are_logged_in_nemos_wording_and_annotated(tmp_path, capfd):
    path = tmp_path / "model.pt"
    with Capture(1, 2, trace_dir=tmp_path) as capture:
        capture.step()
        capture.checkpoints.save(torch.arange(3), path)
        assert capture.checkpoints.load(path, iteration=7).tolist() == [0, 1, 2]
        capture.step()
    tail = f"Size: {path.stat().st_size} bytes : Path: {re.escape(str(path))}\n"
    assert re.search(
        f"Global Checkpoint Save : Rank: 0 : Iteration: 1 : Start time: {SECONDS} : "
        f"Save duration: {SECONDS} : Mode: sync : {tail}.*"
        f"Global Checkpoint Load : Rank : 0 : Start time : {SECONDS} : "
        f"Time spent in load_checkpoint: {SECONDS} : Iteration: 7 : {tail}",
        log_of(tmp_path),
    )
    names = set(device_names(tmp_path))
    assert {"traceweld::checkpoint_save#1", "traceweld::checkpoint_load#7"} <= names
    assert "Checkpoint" not in "".join(capfd.readouterr())


def test_the_start_is_on_disk_before_the_save_ends(tmp_path):
    with CheckpointTimer(tmp_path).timed("save", iteration=4):
        assert "Checkpoint save for step 4 started at" in log_of(tmp_path)


def test_a_failure_is_logged_and_raised(tmp_path):
    with pytest.raises(FileNotFoundError):
        CheckpointTimer(tmp_path).load(tmp_path / "absent.pt")
    assert re.search("Checkpoint load failed .* Error: FileNotFoundError", log_of(tmp_path))


def test_a_path_cannot_start_a_line(tmp_path):
    CheckpointTimer(tmp_path).save(1, tmp_path / "two\nlines.pt")
    assert all(line.startswith("[TraceWeld ") for line in log_of(tmp_path).splitlines())


def test_a_lost_log_does_not_lose_the_checkpoint(tmp_path, caplog):
    timer = CheckpointTimer(tmp_path / "traces")
    shutil.rmtree(tmp_path / "traces")
    timer.save(5, tmp_path / "model.pt")
    assert torch.load(tmp_path / "model.pt") == 5
    assert len(caplog.messages) == 1


def completed(future):
    """Callbacks run in order, so ours tells that the timer's has run."""
    done = threading.Event()
    future.add_done_callback(lambda _: done.set())
    assert done.wait(30)


def test_waiting_for_an_async_save_is_not_background_time(tmp_path):
    release = threading.Event()

    class HeldWriter(FileSystemWriter):
        def write_data(self, plan, planner):
            release.wait()
            return super().write_data(plan, planner)

    timer = CheckpointTimer(tmp_path)
    future = timer.dcp_async_save({"w": torch.ones(3)}, storage_writer=HeldWriter(tmp_path / "c"))
    threading.Timer(1.0, release.set).start()
    returned = time.time()
    time.sleep(0.3)
    awaited = time.time()
    timer.wait(future)
    ended = time.time()
    time.sleep(0.2)
    pattern = f"Background duration: {SECONDS} : Wait duration: {SECONDS}"
    logged = [float(each) for each in re.search(pattern, log_of(tmp_path)).groups()]
    assert logged == pytest.approx([awaited - returned, ended - awaited], abs=0.1)


def test_a_failed_background_write_is_not_logged_as_complete(tmp_path):
    class FullDisk(FileSystemWriter):
        def write_data(self, plan, planner):
            time.sleep(0.2)
            raise OSError("no space")

    timer = CheckpointTimer(tmp_path)
    completed(timer.dcp_async_save({"w": torch.ones(3)}, storage_writer=FullDisk(tmp_path / "c")))
    assert "Checkpoint save failed" in log_of(tmp_path)
    assert "finalized" not in log_of(tmp_path)


def test_traceweld_links_a_window_that_holds_an_async_save(tmp_path, analyze):
    with Capture(0, 2, trace_dir=tmp_path / "traces") as capture:
        timer = capture.checkpoints
        future = timer.dcp_async_save({"w": torch.ones(3)}, checkpoint_id=tmp_path / "c")
        capture.step()
        completed(future)
        capture.step()
    (save,) = analyze(tmp_path / "traces")["checkpoints"]
    assert save["iteration"] == 0 and save["ranks"][0]["background_s"] is not None
