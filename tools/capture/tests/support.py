"""A tiny model, and a reading of traces that uses nothing of TraceWeld's."""

import gzip
import json

import lightning
import torch


def train_step(model=None):
    (model or torch.nn.Linear(4, 4))(torch.ones(2, 4)).sum().backward()


class Module(lightning.LightningModule):
    def __init__(self, fail_at=None):
        super().__init__()
        self.layer = torch.nn.Linear(4, 4)
        self.fail_at = fail_at

    def training_step(self, batch):
        loss = self.layer(batch).sum()
        if self.global_step == self.fail_at:
            raise ArithmeticError("planted")
        return loss

    def validation_step(self, batch):
        batch.tanh()

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), lr=0.01)


def batches():
    return torch.utils.data.DataLoader(torch.ones(80, 4), batch_size=2)


def make_trainer(*callbacks, **options):
    quiet = {"logger": False, "enable_progress_bar": False, "enable_model_summary": False}
    saves = any(isinstance(each, lightning.pytorch.callbacks.Checkpoint) for each in callbacks)
    defaults = {"accelerator": "cpu", "max_steps": 6, "enable_checkpointing": saves, **quiet}
    return lightning.Trainer(callbacks=list(callbacks), **{**defaults, **options})


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def read_json(path):
    data = path.read_bytes()
    return json.loads(gzip.decompress(data) if path.suffix == ".gz" else data)


def device_names(folder, name="rank-0.json"):
    return [event["name"] for event in read_json(folder / "device" / name)["traceEvents"]]


def recorded_steps(folder, name="rank-0.json"):
    """The steps of a pair, having checked that both files are valid and hold the same ones."""
    host_names = [node["name"] for node in read_json(folder / "host" / name)["nodes"]]
    host, device = (
        sorted(int(each.split("#")[1]) for each in names if each.startswith("ProfilerStep#"))
        for names in (host_names, device_names(folder, name))
    )
    assert host == device
    return host


def linked_steps(report):
    """(rank, steps) of each pair in a report, having checked that it linked by id."""
    assert {rank["link"]["method"] for rank in report["ranks"]} == {"record_function_id"}
    return [(rank["rank"], [step["step"] for step in rank["steps"]]) for rank in report["ranks"]]
