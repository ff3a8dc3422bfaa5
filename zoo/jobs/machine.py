"""The cores and memory that this process really has."""

from contextlib import suppress
from pathlib import Path

import loky
import psutil

MEMBERSHIP = Path("/proc/self/cgroup")
CGROUPS = Path("/sys/fs/cgroup")


def cores() -> int:
    """Within the process's affinity and CPU quota."""
    return int(loky.cpu_count())


def free_memory() -> int:
    """In bytes, within the limits of a container or a batch job."""
    free = [psutil.virtual_memory().available]
    for line in MEMBERSHIP.read_text().splitlines() if MEMBERSHIP.exists() else ():
        _, controllers, group = line.split(":", 2)
        if controllers in ("", "memory"):  # of cgroups 2 and 1
            limit, used = ("limit_in_bytes", "total_rss") if controllers else ("max", "anon")
            for folder in (Path(group), *Path(group).parents):
                folder = CGROUPS / controllers / folder.relative_to("/")
                with suppress(OSError, ValueError, KeyError):  # it sets no limit
                    lines = (folder / "memory.stat").read_text().splitlines()
                    taken = int(dict(map(str.split, lines))[used])
                    free.append(int((folder / f"memory.{limit}").read_text()) - taken)
    return int(min(free))
