"""Showing how a sweep is going: a bar on a terminal, plain lines elsewhere."""

import threading
import time

from rich.progress import BarColumn, TextColumn
from rich.progress import Progress as Bar

from analysis import terminal

_SECONDS_BETWEEN_TASK_LINES, _SECONDS_BETWEEN_STEP_LINES = 15, 2


def duration(seconds: float) -> str:
    """A rough length of time.

    >>> duration(42), duration(200), duration(9000)
    ('42 s', '3 min', '2.5 h')
    """
    return (
        f"{seconds:.0f} s"
        if seconds < 100
        else f"{seconds / 60:.0f} min"
        if seconds < 6000
        else f"{seconds / 3600:.1f} h"
    )


class Progress:
    """A sweep's watcher. The time left assumes that the pace so far holds, with tasks weighed by size."""

    def __init__(self) -> None:
        console = terminal.console(stderr=True)
        text = TextColumn("{task.description}", markup=False)
        self._bar = Bar(BarColumn(), text, console=console, transient=True, refresh_per_second=2)
        self._task = self._bar.add_task("Starting")
        self._live = console.is_terminal
        self._planned: dict[str, tuple[str, float]] = {}
        self._tasks_done, self._work, self._work_done, self._lock = 0, 0.0, 0.0, threading.Lock()
        self._start = self._last_line = time.monotonic()
        if self._live:
            self._bar.start()

    def planned(self, table: str, efforts: dict[str, float]) -> None:
        self._planned |= {identity: (table, effort) for identity, effort in efforts.items()}
        self._work += sum(efforts.values())

    def ran(self, identity: str) -> None:
        """One task is done. It may be one that was not foreseen, such as `plug_in` after a failure."""
        with self._lock:
            now, (table, effort) = time.monotonic(), self._planned.get(identity, ("", 1e-9))
            self._tasks_done += 1
            self._work_done += effort
            left = (now - self._start) * max(self._work / self._work_done - 1, 0)
            self._bar.update(self._task, total=self._work, completed=self._work_done)
            line = f"{self._tasks_done:,} of {self._tasks:,} tasks, about {duration(left)} left ({table})"
            self.step(line, _SECONDS_BETWEEN_TASK_LINES)

    def step(self, line: str, seconds: float = _SECONDS_BETWEEN_STEP_LINES) -> None:
        """Show what is being done. Away from a terminal it is said only after that many `seconds` of silence."""
        self._bar.update(self._task, description=line)
        if not self._live and time.monotonic() - self._last_line > seconds:
            self._last_line = time.monotonic()
            self.say(line)

    @property
    def _tasks(self) -> int:
        return max(len(self._planned), self._tasks_done)

    def say(self, message: str) -> None:
        self._bar.console.print(message, soft_wrap=True)

    def close(self) -> None:
        """Take the bar away, and say what was done."""
        if self._live:
            self._bar.stop()
        ran = f"Ran {self._tasks_done:,} of {self._tasks:,} tasks in {duration(time.monotonic() - self._start)}."
        self.say(ran if self._tasks else "Nothing was left to run.")
