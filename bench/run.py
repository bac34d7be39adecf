"""The benchmark, which bench/run.sh starts in its sandbox. It prints Markdown tables.

Groups: prompt, events, commands, peers, briefs, audit, crowd.
"""

import json
import shutil
import sys
from collections.abc import Iterable
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path

from audits import for_each_byte, one_day
from logs import PROJECT, Inputs, Session, made_up
from timing import Job, milliseconds

REPO = Path(sys.argv[1])
REWARM = REPO / "target/release/rewarm"
PEERS = REPO / "target/bench/peers"
HOMES = Path("/home/dev/homes")
INPUTS = Inputs(REPO / "tests/fixtures", Path("/tmp/logs"))
MB = 1_000_000
SMALL, LARGE = MB // 2, 50 * MB
KINDS = ("claude-code", "codex", "pi", "opencode-v2", "opencode-v1")
TRUE = Job(["/usr/bin/true"], HOMES)

# For each event: its name and fields as a command hook gets them, and its name in the plugins' protocol.
EVENTS = {
    "prompt": ("UserPromptSubmit", {"prompt": "Now add the tests.", "prompt_id": "new", "turn_id": "new"}, "prompt"),
    "reply ends": ("Stop", {}, "stop"),
    "resume": ("SessionStart", {"source": "resume"}, "resumed"),
    "clear": ("SessionStart", {"source": "clear"}, "cleared"),
    "before compaction": ("PreCompact", {"trigger": "auto"}, "compacting"),
    "after compaction": ("SessionStart", {"source": "compact"}, "compacted"),
    "session ends": ("SessionEnd", {"reason": "other"}, "end"),
}


def table(title: str, heading: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    heading = list(heading)
    print(f"\n{title}\n\n| {' | '.join(heading)} |\n|---{'|--:' * (len(heading) - 1)}|")
    for row in rows:
        print("|", " | ".join(f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in row), "|", flush=True)


@cache
def session(kind: str, size: int) -> Session:
    others = 950 * MB if size == LARGE and kind == "opencode-v2" else 0
    return INPUTS.session(kind, HOMES / f"{kind}-{size}", size, others)


@cache
def history(size: int) -> Path:
    INPUTS.history(HOMES / f"history-{size}", size)
    return HOMES / f"history-{size}"


def rewarm(home: Path, *args: str | Path) -> Job:
    return Job([REWARM, *args], home)


def clock(of: Session, cold: bool) -> dict[str, str]:
    ended = json.loads(rewarm(of.home, "advise", "--json").run().stdout)["last_request"]["ended_at"]
    return {"REWARM_NOW": (datetime.fromisoformat(ended) + timedelta(seconds=10_000 if cold else 5)).isoformat()}


def hook(of: Session, event: str, cold: bool = False) -> Job:
    name, fields, bridged = EVENTS[event]
    payload = {"hook_event_name": name, "session_id": of.id, "transcript_path": str(of.path), **fields}
    if of.harness in ("pi", "opencode"):
        payload = {"event": bridged, "session": of.id, "transcript": str(of.path), "text": "Now add the tests."}
    env = {"CLAUDE_CODE_ENTRYPOINT": "cli", "CLAUDE_PID": "7", **clock(of, cold)}
    return Job([REWARM, "hook", of.harness], of.home, json.dumps({**payload, "cwd": PROJECT}), env)


def prompt() -> None:
    def row(kind: str) -> list[object]:
        small, large = (hook(session(kind, size), "prompt") for size in (SMALL, LARGE))
        assert all(job.run().stdout.strip() in ("", '{"effects":[]}') for job in (small, large))
        true, at_small, at_large = milliseconds(TRUE, small, large)
        return [kind, f"{at_small:.2f}", at_small / true, at_large / true, f"{at_large / at_small:.2f}", large.megabytes()]

    heading = ["Log", "ms, 0.5 MB", "× true, 0.5 MB", "× true, 50 MB", "50 MB ÷ 0.5 MB", "MB of memory"]
    table("The hook, on a prompt that it lets through", heading, map(row, KINDS))


def step() -> None:
    def cost(kind: str, setting: str) -> float:
        of = session(kind, LARGE)
        event = json.dumps({"event": "step", "session": of.id, "transcript": str(of.path), "cwd": PROJECT})
        job = Job([REWARM, "hook", of.harness], of.home, event, clock(of, cold=False))
        config = of.home / ".config/rewarm/config.toml"
        config.parent.mkdir(parents=True, exist_ok=True)
        # These contexts are large, and without a wider margin `full` would compact them.
        config.write_text(f'autopilot = "{setting}"\n[advice]\nfriction = 100_000_000\n')
        assert setting in rewarm(of.home, "autopilot").run().stdout
        assert job.run().stdout.strip() == '{"effects":[]}'
        true, taken = milliseconds(TRUE, job)
        config.unlink()
        return taken / true

    rows = ([kind, cost(kind, "cold"), cost(kind, "full")] for kind in ("claude-code", "pi", "opencode-v2"))
    table("A request that the autopilot leaves alone: × true on 50 MB", ["Log", "`cold`", "`full`"], rows)


def pair(small: Job, large: Job) -> str:
    return " / ".join(f"{taken:.1f}" for taken in milliseconds(small, large))


def events() -> None:
    def first_time(of: Session, event: str, cold: bool) -> Job:
        job = hook(of, event, cold)
        job.before = lambda: shutil.rmtree(of.home / ".local/state", ignore_errors=True)
        job.run()
        errors = of.home / ".local/state/rewarm/errors.json"
        assert not errors.exists(), errors.read_text()
        return job

    cases = [("a hold", "prompt", True), *((event, event, event == "resume") for event in list(EVENTS)[1:])]
    rows = (
        [name, *(pair(*(first_time(session(kind, size), event, cold) for size in (SMALL, LARGE))) for kind in KINDS)]
        for name, event, cold in cases
    )
    table("Other events, each as if for the first time: ms on 0.5 MB / 50 MB", ["Event", *KINDS], rows)


def commands() -> None:
    def row(command: str, kinds: Iterable[str]) -> list[str]:
        return [command, *(pair(*(rewarm(session(kind, size).home, *command.split()) for size in (SMALL, LARGE))) for kind in kinds)]

    on_logs = ["advise", "advise --all", "handoff --stdout", "recall the test", "audit --json", "curve", "tune"]
    table("Commands: ms on 0.5 MB / 50 MB", ["Command", *KINDS], (row(command, KINDS) for command in on_logs))
    home = session("claude-code", SMALL).home
    others = ["install", "doctor", "uninstall", "pause off", "demo", "completions bash", "man"]
    table("Commands that read no log: ms", others, [milliseconds(*(rewarm(home, *command.split()) for command in others))])


def peers() -> None:
    def rows(size: int) -> Iterable[list[object]]:
        of = session("claude-code", size)
        ours = hook(of, "prompt")
        status = json.dumps({"session_id": of.id, "transcript_path": str(of.path), "model": {"id": "claude-opus-5-6"}})
        # Native programs are called directly, not through their Node launchers.
        guard = next(PEERS.glob("node_modules/@llmtrim/linux-*/bin/llmtrim"))
        for name, mine, peer in [
            ("hook, `llmtrim guard`", ours, Job([guard, "guard"], of.home, ours.stdin, ours.env)),
            ("statusline, ccstatusline", Job([REWARM, "statusline"], of.home, status), Job([PEERS / "node_modules/.bin/ccstatusline"], of.home, status)),
        ]:
            own, theirs = milliseconds(mine, peer)
            yield [name, f"{size / MB:g} MB", own, theirs, theirs / own]

    table("Beside the peers", ["Job and peer", "Log", "rewarm, ms", "Peer, ms", "× as fast"], (row for size in (SMALL, LARGE) for row in rows(size)))


def briefs() -> None:
    def row(name: str, of: Session) -> list[object]:
        ours = [rewarm(of.home, "handoff", "--transcript", of.path, "--stdout", "--size", size) for size in ("9500", "45k")]
        default, full, peer = milliseconds(*ours, Job([PEERS / "python/bin/claude-handoff", of.path, "-o", "-"], of.home))
        return [name, default, full, peer, peer / default]

    logs = {
        "0.5 MB": session("claude-code", SMALL),
        "50 MB": session("claude-code", LARGE),
        "50 MB in 7,000 short turns": made_up(HOMES / "turns", LARGE, 7_000, pasted=False),
        "50 MB in 250 long pastes": made_up(HOMES / "pastes", LARGE, 250, pasted=True),
        "1 MB of random ids": made_up(HOMES / "ids", SMALL, 4, pasted=True, ids=True),
    }
    heading = ["Log", "rewarm, ms", "At 45k, ms", "claude-handoff, ms", "× as fast"]
    table("`handoff` beside claude-handoff", heading, (row(*log) for log in logs.items()))


def audit() -> None:
    def row(size: int) -> list[object]:
        ccusage = next(PEERS.glob("node_modules/@ccusage/ccusage-linux-*/bin/ccusage"))
        ours, theirs = rewarm(history(size), "audit", "--json"), Job([ccusage, "claude", "daily", "--offline", "--json"], history(size))
        own, peer = (json.loads(job.run().stdout)["totals"] for job in (ours, theirs))
        keys = {"input": "inputTokens", "cache_read": "cacheReadTokens", "cache_write": "cacheCreationTokens", "output": "outputTokens"}
        same = all(own[key] == peer[peers_key] for key, peers_key in keys.items())
        own_ms, peer_ms = milliseconds(ours, theirs)
        return [f"{size / MB:g} MB", own["requests"], own_ms, peer_ms, peer_ms / own_ms, ours.megabytes(), theirs.megabytes(), "same" if same else "DIFFERENT"]

    heading = ["Logs", "Requests", "rewarm, ms", "ccusage, ms", "× as fast", "rewarm, MB", "ccusage, MB", "Token totals"]
    table("The audit", heading, map(row, (100 * MB, 1_000 * MB)))
    heading = ["Old sessions", "Whole audit, ms", "`--since today`, ms", "Ratio"]
    table("The audit of one day", heading, [one_day(REWARM, INPUTS, HOMES / "old-sessions")])
    heading = ["Logs", "MB", "Requests", "ms", "µs for each request", "Time for each byte, × Claude Code's"]
    table("The audit of a database", heading, for_each_byte(REWARM, INPUTS, HOMES / "bytes"))


def crowd() -> None:
    def times(kind: str, projects: int) -> float:
        newest = INPUTS.crowd(kind, HOMES / f"{kind}-crowd-{projects}", 10_000, projects)
        job = rewarm(newest.home, "advise", "--json")
        assert json.loads(job.run().stdout)["session"] == newest.id
        true, taken = milliseconds(TRUE, job)
        return taken / true

    rows = ([kind, times(kind, 50), times(kind, 1)] for kind in KINDS)
    table("`advise` among 10,000 sessions, × true", ["Log", "In 50 projects", "All in one project"], rows)


if __name__ == "__main__":
    groups = {group.__name__: group for group in (prompt, step, events, commands, peers, briefs, audit, crowd)}
    shutil.rmtree(HOMES, ignore_errors=True)
    try:
        print(f"/usr/bin/true takes {milliseconds(TRUE)[0]:.2f} ms")
        for name in sys.argv[2:] or groups:
            groups[name]()
    finally:
        shutil.rmtree(HOMES, ignore_errors=True)
