"""The audit of one day among many old sessions, and of the same sessions as Claude Code's logs and as a database."""

import json
import os
import time
import uuid
from collections.abc import Iterator
from pathlib import Path

from converted import as_database
from logs import Inputs, ending_at, place
from timing import Job, milliseconds

OLD_SESSIONS, TODAYS_SESSIONS, PROJECTS, DAYS = 20_000, 10, 50, 200
SESSION_BYTES = 50_000
LOG_BYTES = 500_000_000


def old_sessions(inputs: Inputs, home: Path) -> None:
    """The starts of the transcripts, each with its own ids and dated like its last line. A few end now."""
    texts = ((seed.stem, seed.read_text(errors="replace")) for seed in inputs.transcripts)
    starts = [(stem, text[: text.find("\n", SESSION_BYTES) + 1 or None]) for stem, text in texts]
    seeds = [(stem, start) for stem, start in starts if '"usage"' in start]
    for number in range(OLD_SESSIONS + TODAYS_SESSIONS):
        (stem, seed), session = seeds[number % len(seeds)], str(uuid.uuid4())
        end = time.time() - (86_400 * (2 + number % DAYS) if number < OLD_SESSIONS else 0)
        text = ending_at(seed, end)[0].replace(stem, session).replace('"msg_', f'"msg_{number}')
        path = place("claude-code", home, session, f"/home/dev/project{number % PROJECTS}")
        path.write_text(text)
        os.utime(path, (end, end))


def one_day(rewarm: Path, inputs: Inputs, home: Path) -> list[object]:
    old_sessions(inputs, home)
    whole, today = (Job([rewarm, "audit", "--json", *period], home) for period in ([], ["--since", "today"]))
    days = [json.loads(job.run().stdout)["days"] for job in (whole, today)]
    assert days[1] and days[1] == days[0][-len(days[1]) :], "the day's figures differ from those of the whole audit"
    whole_ms, today_ms = milliseconds(whole, today)
    return [OLD_SESSIONS, whole_ms, today_ms, f"{today_ms / whole_ms:.3f}"]


def for_each_byte(rewarm: Path, inputs: Inputs, homes: Path) -> Iterator[list[object]]:
    """A database's bytes are those of its file, as the logs' are."""
    inputs.history(homes / "logs", LOG_BYTES)
    database = as_database(homes / "logs", inputs.fixtures / "opencode-v2/edits-and-fork.sql", homes / "database")
    jobs = [Job([rewarm, "audit", "--json"], homes / name) for name in ("logs", "database")]
    sizes = [sum(path.stat().st_size for path in (homes / "logs").rglob("*.jsonl")), database.stat().st_size]
    times = milliseconds(*jobs)
    for name, job, size, taken in zip(("Claude Code", "OpenCode 2"), jobs, sizes, times):
        requests = json.loads(job.run().stdout)["totals"]["requests"]
        yield [name, round(size / 1e6), requests, taken, 1_000 * taken / requests, taken / size / (times[0] / sizes[0])]
