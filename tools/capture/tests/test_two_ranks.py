import json

import pytest
from support import device_names, files_in, linked_steps, recorded_steps

PAIRS = [f"{kind}/rank-{rank}.json" for kind in ("device", "host") for rank in (0, 1)]
LOGS = ["checkpoints/rank-0.log", "checkpoints/rank-1.log"]


def test_each_run_writes_exactly_its_files(two_ranks):
    assert files_in(two_ranks / "plain") == PAIRS
    assert files_in(two_ranks / "lightning") == LOGS + PAIRS
    assert files_in(two_ranks / "rank-1-only") == ["device/rank-1.json", "host/rank-1.json"]
    assert recorded_steps(two_ranks / "lightning", "rank-1.json") == [2, 3]


@pytest.mark.parametrize("run", ["plain", "lightning"])
def test_traceweld_links_the_steps_asked_for(two_ranks, analyze, run):
    report = analyze(two_ranks / run)
    assert linked_steps(report) == [(0, [2, 3]), (1, [2, 3])]
    for rank in report["ranks"]:
        # All but the list of process groups, which PyTorch writes to the host trace alone.
        assert rank["link"]["host_ops_timed"] == rank["link"]["host_ops"] - 1


def test_traceweld_counts_a_save_in_both_log_and_trace_once(two_ranks, analyze):
    folder = two_ranks / "lightning"
    assert "traceweld::checkpoint_save#3" in device_names(folder, "rank-1.json")
    saves = analyze(folder)["checkpoints"]
    assert [(save["iteration"], len(save["ranks"])) for save in saves] == [(3, 2), (6, 2)]


def test_traceweld_names_the_rank_with_slow_storage(two_ranks, analyze):
    saves = analyze(two_ranks / "slow-storage", allowed=["checkpoint-slow-rank"])["checkpoints"]
    assert [(save["iteration"], save["slowest_rank"]) for save in saves] == [
        (10, 1),
        (20, 1),
        (30, 1),
    ]


def test_traceweld_agrees_with_our_clock_on_an_async_save(two_ranks, analyze):
    events = analyze(two_ranks / "async")["checkpoints"]
    kinds = [(event["kind"], event["iteration"], event["complete"]) for event in events]
    assert kinds == [("save", 1, True), ("save", 2, True), ("load", 2, True)]
    assert [rank["rank"] for rank in events[1]["ranks"]] == [0, 1]
    for rank in events[1]["ranks"]:
        clock = json.loads((two_ranks / f"clock-{rank['rank']}.json").read_text())
        assert rank["blocking_s"] == pytest.approx(clock["blocking"], abs=0.1)
        assert rank["background_s"] == pytest.approx(clock["background"], abs=0.1)
    assert events[1]["slowest_rank"] == 1


def test_a_rank_logs_the_size_of_its_own_shard(two_ranks):
    size = (two_ranks / "async-checkpoint/__1_0.distcp").stat().st_size
    lines = (two_ranks / "async/checkpoints/rank-1.log").read_text().splitlines()
    assert [line for line in lines if "finalized" in line and f"Size: {size} bytes" in line]
