import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
ROOT = HERE.parents[2]
LOOPBACK = "lo0" if sys.platform == "darwin" else "lo"


@pytest.fixture(scope="session")
def analyze():
    """TraceWeld's report on a folder, having checked that it holds nothing above a note."""
    command = os.environ.get("TRACEWELD", ROOT / "build/native/traceweld")

    def run(folder, allowed=()):
        arguments = [command, "analyze", folder, "--report", "-"]
        result = subprocess.run(arguments, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        report = json.loads(result.stdout)
        serious = [warning for warning in report["warnings"] if warning["severity"] != "note"]
        assert [warning for warning in serious if warning["code"] not in allowed] == []
        return report

    return run


@pytest.fixture(scope="session")
def two_ranks(tmp_path_factory):
    """The folder that two_ranks.py filled. One launch serves every test: starting is slow."""
    folder = tmp_path_factory.mktemp("two-ranks")
    environment = {
        **os.environ,
        "PYTHONPATH": str(HERE.parent),
        "GLOO_SOCKET_IFNAME": LOOPBACK,
        "OMP_NUM_THREADS": "1",
        "WORLD_SIZE": "2",
    }
    processes = [
        subprocess.Popen(
            [sys.executable, HERE / "two_ranks.py"],
            cwd=folder,
            env={**environment, "RANK": str(rank), "LOCAL_RANK": str(rank)},
        )
        for rank in range(2)
    ]
    try:
        assert [process.wait(timeout=300) for process in processes] == [0, 0]
    finally:
        for process in processes:
            process.kill()
    return folder
