import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from support import device_names, files_in, linked_steps, read_json, recorded_steps, train_step
from traceweld_capture import Capture

PAIR = ["device/rank-0.json", "host/rank-0.json"]


def train(capture, steps=8):
    with capture:
        for _ in range(steps):
            train_step()
            capture.step()


def train_until_error(folder):
    with pytest.raises(ArithmeticError), Capture(1, 5, trace_dir=folder) as capture:
        for step in range(8):
            train_step()
            if step == 2:
                raise ArithmeticError
            capture.step()


@pytest.mark.parametrize(
    ("window", "steps"),
    [
        ((2, 4), [2, 3]),
        ((0, 1), [0]),
        ((2, 6, 2), [4, 5]),
        ((2, 7, 1, 2), [3, 4]),
        ((6, 20), [6, 7]),  # Training ends inside it.
    ],
)
def test_records_the_window(tmp_path, caplog, window, steps):
    train(Capture(*window, trace_dir=tmp_path))
    assert files_in(tmp_path) == PAIR
    assert recorded_steps(tmp_path) == steps
    assert device_names(tmp_path).count("aten::linear") == len(steps)
    assert caplog.messages == []


def test_repeated_windows_get_a_pair_each(tmp_path):
    train(Capture(0, 8, 1, 2, tmp_path, repeat=2, wait_steps=1, gzip=True))
    assert len(files_in(tmp_path)) == 4
    assert recorded_steps(tmp_path, "rank-0.step-1.json.gz") == [1, 2]
    assert recorded_steps(tmp_path, "rank-0.step-5.json.gz") == [5, 6]


@pytest.mark.parametrize("memory", [False, True])
def test_traceweld_links_repeated_windows_with_every_option(tmp_path, analyze, memory):
    options = {"profile_memory": memory, "with_stack": True, "cuda_sync_events": True, "gzip": True}
    train(Capture(1, 10, 0, 3, tmp_path, repeat=3, **options))
    assert linked_steps(analyze(tmp_path)) == [(0, [1, 2, 3]), (0, [4, 5, 6]), (0, [7])]


@pytest.mark.parametrize("on", [False, True])
def test_options_reach_the_profiler(tmp_path, on):
    train(Capture(1, 2, trace_dir=tmp_path, record_shapes=on, profile_memory=on, with_stack=on))
    events = read_json(tmp_path / "device/rank-0.json")["traceEvents"]
    assert any("Input Dims" in event.get("args", {}) for event in events) == on
    assert any(event["name"] == "[memory]" for event in events) == on
    assert any(event.get("cat") == "python_function" for event in events) == on


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"end_step": 1}, ValueError, "must be after start_step"),
        ({"end_step": 2}, ValueError, "must be after start_step"),
        ({"start_step": -1}, ValueError, "start_step must be at least 0"),
        ({"start_step": "2"}, TypeError, "start_step must be an integer"),
        ({"warmup_steps": 2}, ValueError, "cannot fit.*at least 5"),
        ({"active_steps": 3}, ValueError, "cannot fit"),
        ({"active_steps": 0}, ValueError, "active_steps must be at least 1"),
        ({"active_steps": 1, "repeat": 2, "wait_steps": 1}, ValueError, "cannot fit"),
        ({"repeat": 2}, ValueError, "needs active_steps"),
        ({"ranks": ["0"]}, TypeError, "ranks must be an integer"),
        ({"trace_dir": Path(__file__) / "traces"}, ValueError, "cannot write to"),
        ({"trace_dir": "s3://bucket/traces"}, ValueError, "must be on a file system"),
    ],
)
def test_wrong_arguments_fail_at_once(tmp_path, arguments, error, message):
    with pytest.raises(error, match=message):
        Capture(**{"start_step": 2, "end_step": 4, "trace_dir": tmp_path, **arguments})


def test_the_launcher_names_the_rank_without_a_process_group(tmp_path, monkeypatch):
    monkeypatch.setenv("SLURM_PROCID", "3")
    monkeypatch.setenv("SLURM_NTASKS", "4")
    train(Capture(1, 2, trace_dir=tmp_path))
    assert recorded_steps(tmp_path, "rank-3.json") == [1]
    with pytest.raises(ValueError, match="the job has 4 ranks"):
        train(Capture(1, 2, trace_dir=tmp_path, ranks=[4]))


def test_resuming_inside_the_window_records_the_rest_and_after_it_keeps_that(tmp_path, caplog):
    for step in (3, 5):
        capture = Capture(1, 5, 1, trace_dir=tmp_path)
        capture.resume_at(step)
        train(capture)
        assert recorded_steps(tmp_path) == [3, 4]
    assert len(caplog.messages) == 1 and "resumed at step 5" in caplog.text


@pytest.mark.parametrize("window", [(9, 12), (8, 12), (7, 12, 3)])
def test_training_that_ends_before_any_recorded_step_says_so(tmp_path, caplog, window):
    train(Capture(*window, trace_dir=tmp_path))
    assert files_in(tmp_path) == []
    assert "training ended after 8 steps" in caplog.text


def test_raising_inside_the_window_leaves_valid_traces(tmp_path):
    train_until_error(tmp_path)
    assert files_in(tmp_path) == PAIR
    assert recorded_steps(tmp_path) == [1, 2]


def test_traceweld_links_a_run_that_raised(tmp_path, analyze):
    train_until_error(tmp_path)
    assert linked_steps(analyze(tmp_path)) == [(0, [1, 2])]


def test_another_profiler_is_left_undisturbed(tmp_path, caplog):
    with torch.profiler.profile() as other:
        train(Capture(2, 4, trace_dir=tmp_path))
    assert [event.name for event in other.events()].count("aten::linear") == 8
    assert files_in(tmp_path) == []
    assert len(caplog.messages) == 1 and "another profiler is running" in caplog.text


@pytest.mark.parametrize(("wait", "warmup"), [(3, 0), (1, 2), (3, 4)])
def test_another_profiler_that_is_waiting_or_warming_up_is_left_undisturbed(
    tmp_path, caplog, wait, warmup
):
    schedule = torch.profiler.schedule(wait=wait, warmup=warmup, active=1, repeat=1)
    with (
        torch.profiler.profile(schedule=schedule) as other,
        Capture(2, 5, trace_dir=tmp_path) as capture,
    ):
        for _ in range(8):
            train_step()
            other.step()
            capture.step()
    assert [event.name for event in other.events()].count("aten::linear") == 1
    assert files_in(tmp_path) == []
    assert len(caplog.messages) == 1 and "another profiler is running" in caplog.text


@pytest.mark.parametrize(("starts_at", "stops_at"), [(2, 2), (2, 4), (1, 4)])
def test_another_profiler_that_starts_inside_a_window_costs_only_that_window(
    tmp_path, caplog, starts_at, stops_at
):
    other = torch.profiler.profile()
    with Capture(1, 8, 1, 2, tmp_path, repeat=2, wait_steps=1) as capture:
        for step in range(8):
            if step == starts_at:
                other.start()
            train_step()
            if step == stops_at:
                other.stop()
            capture.step()
    assert [event.name for event in other.events()].count(
        "aten::linear"
    ) == stops_at - starts_at + 1
    assert len(files_in(tmp_path)) == 2
    assert recorded_steps(tmp_path, "rank-0.step-6.json") == [6, 7]
    assert "another profiler started inside the window" in caplog.text


def test_another_observer_is_left_undisturbed(tmp_path, caplog):
    other = torch.profiler.ExecutionTraceObserver()
    other.register_callback(str(tmp_path / "other.json"))
    other.start()
    train(Capture(2, 4, trace_dir=tmp_path))
    other.unregister_callback()
    names = [node["name"] for node in read_json(tmp_path / "other.json")["nodes"]]
    assert names.count("aten::linear") == 8
    assert files_in(tmp_path) == ["other.json"]
    assert "another execution trace observer" in caplog.text


@pytest.mark.parametrize("lost_at", [1, 3])
def test_losing_the_folder_does_not_stop_training(tmp_path, caplog, lost_at):
    with Capture(2, 4, trace_dir=tmp_path / "traces") as capture:
        for step in range(6):
            train_step()
            if step == lost_at:
                shutil.rmtree(tmp_path / "traces")
            capture.step()
    assert len(caplog.messages) == 1 and "training goes on" in caplog.text
    train(Capture(2, 4, trace_dir=tmp_path))
    assert recorded_steps(tmp_path) == [2, 3]


def test_outside_the_window_a_step_calls_nothing_of_pytorch(tmp_path):
    files = set()
    with Capture(5, 6, trace_dir=tmp_path) as capture:
        sys.setprofile(lambda frame, event, argument: files.add(frame.f_code.co_filename))
        capture.step()
        sys.setprofile(None)
    assert {Path(file).name for file in files} == {"test_capture.py", "_capture.py", "_schedule.py"}


def test_pip_installs_it_and_it_needs_no_lightning(tmp_path):
    source = shutil.copytree(Path(__file__).parents[1], tmp_path / "source")
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--quiet"]
    target = tmp_path / "installed"
    subprocess.run(
        [sys.executable, "-m", "pip", "install", *offline, "--target", target, source], check=True
    )
    assert (target / "traceweld_capture/py.typed").exists()
    script = """
import sys
sys.modules["lightning"] = sys.modules["pytorch_lightning"] = None
from traceweld_capture import Capture, CaptureCallback
with Capture(0, 1) as capture:
    capture.step()
CaptureCallback(0, 1)
"""
    result = subprocess.run(
        [sys.executable, "-c", script], cwd=target, capture_output=True, text=True
    )
    assert "CaptureCallback needs Lightning installed" in result.stderr
    assert recorded_steps(target / "traces") == [0]
