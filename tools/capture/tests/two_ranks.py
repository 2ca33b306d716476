"""One rank of the two-rank jobs. Ranks meet through a file, and gloo stays on loopback."""

import json
import os
import time
from pathlib import Path

import torch
import torch.distributed as dist
from lightning.pytorch.callbacks import ModelCheckpoint
from lightning.pytorch.plugins.environments import TorchElasticEnvironment
from lightning.pytorch.strategies import DDPStrategy
from support import Module, batches, make_trainer, train_step
from torch.distributed.checkpoint import FileSystemWriter
from traceweld_capture import Capture, CaptureCallback, CheckpointTimer

RANK = int(os.environ["RANK"])
SLOW_RANK = 1
STAGING_SECONDS = 0.4
WRITE_SECONDS = 1.0


class SlowFile:
    def __init__(self, file):
        self.file = file
        self.flush = file.flush

    def write(self, data):
        if RANK == SLOW_RANK and self.file.tell() == 0:
            time.sleep(WRITE_SECONDS)
        return self.file.write(data)


class SlowWriter(FileSystemWriter):
    def stage(self, state_dict):
        time.sleep(STAGING_SECONDS if RANK == SLOW_RANK else 0)
        return super().stage(state_dict)

    def write_data(self, plan, planner):
        time.sleep(WRITE_SECONDS if RANK == SLOW_RANK else 0)
        return super().write_data(plan, planner)


def plain_loop():
    model = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(4, 4))
    for trace_dir, ranks in (("plain", None), ("rank-1-only", [1])):
        with Capture(start_step=2, end_step=4, trace_dir=trace_dir, ranks=ranks) as capture:
            for _ in range(6):
                train_step(model)
                capture.step()


def slow_storage():
    timer = CheckpointTimer("slow-storage")
    for iteration in (10, 20, 30):
        dist.barrier()
        with open(f"shard-{RANK}.pt", "wb") as file:
            timer.save(torch.ones(100), SlowFile(file), iteration=iteration)


def async_save():
    timer = CheckpointTimer("async")
    state = {f"weights-{RANK}": torch.ones(1000)}
    timer.dcp_save(state, checkpoint_id="sync-checkpoint", iteration=1)
    writer = SlowWriter("async-checkpoint")
    start = time.time()
    future = timer.dcp_async_save(state, storage_writer=writer, iteration=2)
    returned = time.time()
    future.result()
    clock = {"blocking": returned - start, "background": time.time() - returned}
    Path(f"clock-{RANK}.json").write_text(json.dumps(clock))
    state[f"weights-{RANK}"].zero_()
    timer.dcp_load(state, checkpoint_id="async-checkpoint", iteration=2)
    assert state[f"weights-{RANK}"].sum() == 1000


def lightning_run():
    trainer = make_trainer(
        CaptureCallback(start_step=1, end_step=4, warmup_steps=1, trace_dir="lightning"),
        ModelCheckpoint("lightning-checkpoints", every_n_train_steps=3),
        devices=2,
        strategy=DDPStrategy(cluster_environment=TorchElasticEnvironment()),
    )
    trainer.fit(Module(), batches())


if __name__ == "__main__":
    store = Path("rendezvous").absolute().as_uri()
    dist.init_process_group("gloo", init_method=store, rank=RANK, world_size=2)
    plain_loop()
    slow_storage()
    async_save()
    lightning_run()
