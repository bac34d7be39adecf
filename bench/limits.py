#!/usr/bin/env python3
"""How well the cost of a point of a limit, learnt from a Codex session's first ten points, predicts the rest of it.

Usage: bench/limits.py REWARM FOLDER
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any


def ask(rewarm: Path, rows: list[str], *command: str) -> Any:
    """Runs the command on these rows, in an empty home."""
    with tempfile.TemporaryDirectory() as home:
        log = Path(home, "rollout.jsonl")
        log.write_text("".join(rows))
        done = subprocess.run([rewarm, *command, log, "--json"], env={"HOME": home}, capture_output=True, check=True)
        return json.loads(done.stdout)


def readings(rows: list[str]) -> list[tuple[int, float]]:
    """Each reading of the shortest window, after the number of rows up to it."""
    found = []
    for count, row in enumerate(rows, 1):
        if '"used_percent"' in row and (window := (json.loads(row)["payload"].get("rate_limits") or {}).get("primary")):
            found.append((count, window["used_percent"]))
    return found


def main(rewarm: Path, folder: Path) -> None:
    print("session\t$ a point\tlater points\tpredicted\terror")
    for path in sorted(folder.rglob("rollout-*.jsonl")):
        rows = path.read_text().splitlines(keepends=True)
        read = readings(rows)
        cut, used = next(((count, used) for count, used in read if used >= read[0][1] + 10), (0, 0))
        if not cut or (later := read[-1][1] - used) < 3:
            continue
        option = ask(rewarm, rows[:cut], "advise", "--transcript")["options"][0]
        point = option["next_usd"] / option["next_limit_percent"]
        early, whole = (ask(rewarm, part, "audit")["totals"]["usd"] for part in (rows[:cut], rows[: read[-1][0]]))
        predicted = (whole - early) / point
        print(f"{path.stem[-12:]}\t{point:.3f}\t{later:.0f}\t{predicted:.1f}\t{predicted / later - 1:+.0%}")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]))
