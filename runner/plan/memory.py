"""Refusing a table that training could not hold."""

from pathlib import Path

import psutil

from benchmarks.datasets.table import Table
from benchmarks.errors import InputError

_BYTES_PER_CELL = 40
"""Beyond the table itself: a worker's copy of it, the encoded rows, and each split's share of them and its bins."""
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def check_memory(table: Table) -> None:
    """Raise InputError, before any work, if one worker would not fit beside the table."""
    needed, free = _BYTES_PER_CELL * table.features.size, free_bytes()
    if needed > free:
        raise InputError(
            f"Training on {table.name} needs about {needed / 1e9:.1f} GB of memory, and {free / 1e9:.1f} GB is free. "
            f"Use --max-rows {int(0.9 * len(table) * free / needed)} or fewer, or drop some columns."
        )


def free_bytes() -> int:
    """What the machine has free, or what a container's limit leaves."""
    free = psutil.virtual_memory().available
    limit = _CONTAINER_LIMIT.read_text().strip() if _CONTAINER_LIMIT.exists() else ""
    return min(free, max(int(limit) - psutil.Process().memory_info().rss, 0)) if limit.isdecimal() else free
