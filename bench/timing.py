"""Times whole processes. The ones that are compared take turns, so that they share whatever else the machine does."""

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

BUDGET_SECONDS = 1.5
LEAST_ROUNDS, MOST_ROUNDS = 13, 400


@dataclass
class Job:
    argv: list[str | Path]
    home: Path
    stdin: str = ""
    env: dict[str, str] = field(default_factory=dict)
    before: Callable[[], None] = lambda: None

    def environment(self) -> dict[str, str]:
        return {"HOME": str(self.home), "PATH": os.environ["PATH"], **self.env}

    def run(self, *wrapper: str) -> subprocess.CompletedProcess[str]:
        self.before()
        argv = [*wrapper, *self.argv]
        done = subprocess.run(argv, input=self.stdin, env=self.environment(), capture_output=True, text=True, check=False)
        assert done.returncode == 0, (argv, done.stderr)
        return done

    def megabytes(self) -> float:
        return int(self.run("/usr/bin/time", "-f", "%M").stderr.split()[-1]) / 1024


def milliseconds(*jobs: Job) -> list[float]:
    """The median time of each job, from its start until it has exited."""
    # Inputs that are still being written to disk would take a core from the jobs.
    os.sync()
    with tempfile.TemporaryDirectory() as folder:
        plans = []
        for number, job in enumerate(jobs):
            stdin = Path(folder, str(number))
            stdin.write_text(job.stdin)
            files = [(os.POSIX_SPAWN_OPEN, 0, stdin, os.O_RDONLY, 0)]
            files += [(os.POSIX_SPAWN_OPEN, out, os.devnull, os.O_WRONLY, 0) for out in (1, 2)]
            plans.append((job, [str(word) for word in job.argv], job.environment(), files))
        times: list[list[int]] = [[] for _ in jobs]
        began = time.monotonic()
        while len(times[0]) < LEAST_ROUNDS or (len(times[0]) < MOST_ROUNDS and time.monotonic() - began < BUDGET_SECONDS):
            for (job, argv, env, files), taken in zip(plans, times):
                job.before()
                start = time.perf_counter_ns()
                _, status = os.waitpid(os.posix_spawn(argv[0], argv, env, file_actions=files), 0)
                taken.append(time.perf_counter_ns() - start)
                assert status == 0, argv
    return [statistics.median(taken) / 1e6 for taken in times]
