"""Which steps are recorded."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Window:
    """The profiler warms up from `start`, and records from `first_recorded` until before `end`."""

    start: int
    first_recorded: int
    end: int


def require_integer(name: str, value: object, minimum: int) -> None:
    if not isinstance(value, int) or isinstance(value, bool):
        raise TypeError(f"{name} must be an integer, not {value!r}")
    if value < minimum:
        raise ValueError(f"{name} must be at least {minimum}, not {value}")


class Schedule:
    def __init__(
        self,
        start_step: int,
        end_step: int,
        warmup_steps: int,
        active_steps: int | None,
        wait_steps: int,
        repeat: int,
    ) -> None:
        require_integer("start_step", start_step, 0)
        require_integer("end_step", end_step, 0)
        require_integer("warmup_steps", warmup_steps, 0)
        require_integer("wait_steps", wait_steps, 0)
        require_integer("repeat", repeat, 1)
        if end_step <= start_step:
            raise ValueError(
                f"end_step ({end_step}) must be after start_step ({start_step}): "
                "it is the first step that is not recorded"
            )
        if active_steps is None:
            if repeat > 1:
                raise ValueError("repeat needs active_steps, the length of each window")
            active_steps = max(1, end_step - start_step - warmup_steps)
        require_integer("active_steps", active_steps, 1)

        self.start = start_step
        self.first_recorded = start_step + warmup_steps
        self.repeats = repeat > 1
        self._warmup = warmup_steps
        self._length = warmup_steps + active_steps
        self._period = self._length + wait_steps
        self.end = start_step + repeat * self._period - wait_steps
        if self.end > end_step:
            raise ValueError(
                f"{repeat} window(s) of {warmup_steps} warm-up and {active_steps} active steps "
                f"cannot fit before end_step={end_step}: it must be at least {self.end}"
            )

    def window_at(self, step: int) -> Window | None:
        if not self.start <= step < self.end:
            return None
        start = step - (step - self.start) % self._period
        end = start + self._length
        return Window(start, start + self._warmup, end) if step < end else None
