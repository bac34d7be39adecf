"""Makes the benchmark's inputs: real logs, repeated with new ids and times until they have the size that is wanted."""

import itertools
import json
import os
import random
import re
import sqlite3
import time
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path

PROJECT = "/home/dev/project"
# Added to every request, so that the hook has something to say.
EXTRA_CONTEXT = 200_000
CACHED = re.compile(r'("(?:cache_read_input_tokens|cacheRead|read)":)(\d+)')
CODEX_CACHED = re.compile(r'("(?:cached_)?input_tokens":)(\d+)')
ISO_TIME = re.compile(r'(?<="timestamp":")[\d-]+T[\d:.]+Z')
IDS = re.compile(r'("(?:uuid|parentUuid|logicalParentUuid|promptId|requestId|id|parentId|response_id|turn_id|tool_use_id|toolCallId)":")')


@dataclass
class Session:
    harness: str
    home: Path
    path: Path
    id: str


def enlarged(text: str, counts: re.Pattern[str] = CACHED) -> str:
    return counts.sub(lambda found: found[1] + str(int(found[2]) + EXTRA_CONTEXT), text)


def ending_at(text: str, end: float) -> tuple[str, float]:
    """The text with its times moved so that the last is `end`, and the first of them."""
    times = {found: datetime.fromisoformat(found).timestamp() for found in ISO_TIME.findall(text)}
    shift = end - max(times.values())

    def moved(found: re.Match[str]) -> str:
        return datetime.fromtimestamp(times[found[0]] + shift, timezone.utc).isoformat(timespec="milliseconds")[:-6] + "Z"

    return ISO_TIME.sub(moved, text), min(times.values()) + shift


def repeated(seeds: list[str], size: int, own_id: str, parent_id: str) -> str:
    """One conversation of about `size` bytes. Its end is the same whatever the size."""
    copies: list[str] = []
    clock, total = time.time(), 0
    for number, seed in enumerate(itertools.cycle(seeds)):
        if total >= size:
            break
        copy, start = ending_at(IDS.sub(rf"\g<1>{number}x", seed), clock)
        if copies and own_id:
            last = next(row[own_id] for line in reversed(copy.splitlines()) if own_id in (row := json.loads(line)))
            copies[-1] = copies[-1].replace(f'"{parent_id}":null', f'"{parent_id}":"{last}"', 1)
        copies.append(copy)
        clock, total = start - 200, total + len(copy)
    return "".join(reversed(copies))


def place(harness: str, home: Path, session: str, project: str = PROJECT, day: int = 0) -> Path:
    started = datetime.fromtimestamp(time.time() - day * 86_400, timezone.utc)
    slug = project.replace("/", "-")
    path = home / {
        "claude-code": f".claude/projects/{slug}/{session}.jsonl",
        "codex": f".codex/sessions/{started:%Y/%m/%d}/rollout-{started:%Y-%m-%dT%H-%M-%S}-{session}.jsonl",
        "pi": f".pi/agent/sessions/-{slug}--/{started:%Y-%m-%dT%H-%M-%S}-000Z_{session}.jsonl",
        "opencode": ".local/share/opencode/opencode.db",
    }[harness]
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def made_up(home: Path, size: int, turns: int, pasted: bool, ids: bool = False) -> Session:
    """A Claude Code session of `turns` like turns. Its bulk is in the prompts if `pasted`, and else in command output.

    With `ids`, the bulk is words that look like secrets, and the command holds them too.
    """
    session, chance = str(uuid.uuid4()), random.Random(1)
    words = [f"{first}{second}" for first in ("led", "tax", "inv", "ref", "pay", "rep") for second in ("ger", "Rate", "oice", "_id", "ort")]
    lines = [" ".join(chance.choices(words, k=10)) for _ in range(1_000)]
    if ids:
        lines = [" ".join(f"id=Vt8m{chance.getrandbits(48):012x}Qx" for _ in range(4)) for _ in lines]
    usage = {"input_tokens": 5, "cache_read_input_tokens": EXTRA_CONTEXT, "output_tokens": 80}
    rows: list[dict[str, object]] = []

    def add(role: str, content: object) -> None:
        number = len(rows)
        answer = {"id": f"msg_{number}", "model": "claude-opus-5-6", "usage": usage} if role == "assistant" else {}
        at = datetime.fromtimestamp(time.time() - 4 * turns + number, timezone.utc).isoformat(timespec="milliseconds")
        rows.append({
            "parentUuid": rows[-1]["uuid"] if rows else None, "isSidechain": False, "type": role,
            "message": {"role": role, **answer, "content": content}, "uuid": str(uuid.UUID(int=chance.getrandbits(128))),
            "timestamp": at[:-6] + "Z", "cwd": PROJECT, "sessionId": session, "version": "2.1.358",
        })

    for turn in range(turns):
        bulk = "\n".join(chance.choices(lines, k=(size // turns - 2_000) // (len(lines[0]) + 2)))
        add("user", f"Convert report {turn}, and don't rename its columns. {chance.choice(lines)}" + f"\n\n{bulk}" * pasted)
        add("assistant", [{"type": "tool_use", "id": f"toolu_{turn}", "name": "Bash", "input": {"command": f"make report{turn}" + f" <<END\n{bulk}\nEND" * ids}}])
        add("user", [{"type": "tool_result", "tool_use_id": f"toolu_{turn}", "content": "ok" if pasted else bulk}])
        add("assistant", [{"type": "text", "text": f"Report {turn} is converted. {chance.choice(lines)}"}])
    path = place("claude-code", home, session)
    path.write_text("".join(json.dumps(row, separators=(",", ":")) + "\n" for row in rows))
    return Session("claude-code", home, path, session)


class Inputs:
    def __init__(self, fixtures: Path, transcripts: Path) -> None:
        self.fixtures = fixtures
        self.transcripts = sorted(path for path in transcripts.rglob("*.jsonl") if not path.name.startswith("agent-"))

    def session(self, kind: str, home: Path, size: int, others: int = 0) -> Session:
        """A session of `size` bytes. In a database, `others` more bytes belong to other sessions."""
        if kind.startswith("opencode"):
            return self.database(kind, home, size, others)
        if kind == "claude-code":
            # The log that is nearest to the small size comes last.
            nearest = sorted(self.transcripts, key=lambda path: abs(path.stat().st_size - 450_000))
            seeds = [re.sub(r'"cwd":"[^"]*"', f'"cwd":"{PROJECT}"', enlarged(path.read_text())) for path in nearest[:40]]
            session = str(uuid.uuid4())
            text = re.sub(r'"sessionId":"[^"]*"', f'"sessionId":"{session}"', repeated(seeds, size, "uuid", "parentUuid"))
        else:
            name, counts, ids = {
                "codex": ("codex/tui-edits.jsonl", CODEX_CACHED, ("", "")),
                "pi": ("pi/edits.jsonl", CACHED, ("id", "parentId")),
            }[kind]
            header, rest = (self.fixtures / name).read_text().split("\n", 1)
            session = json.loads(header).get("payload", json.loads(header))["id"]
            text = ending_at(header, time.time() - 1e7)[0] + "\n" + repeated([enlarged(rest, counts)], size, *ids)
        path = place(kind, home, session)
        path.write_text(text)
        return Session(kind, home, path, session)

    def database(self, kind: str, home: Path, size: int, others: int, sessions: int = 0) -> Session:
        path = place("opencode", home, "")
        db = sqlite3.connect(path)
        db.executescript("PRAGMA synchronous=OFF;" + enlarged((self.fixtures / kind / "edits-and-fork.sql").read_text()))
        db.row_factory = sqlite3.Row
        owners, *tables = ("session_v2", "session_message") if kind == "opencode-v2" else ("session", "message", "part")
        first, fork = (dict(row) for row in db.execute(f"SELECT * FROM {owners} ORDER BY time_created"))
        rows = {table: [dict(row) for row in db.execute(f"SELECT * FROM {table} WHERE session_id = ?", [first["id"]])] for table in tables}
        unit = sum(len(row["data"]) for table in tables for row in rows[table])

        def insert(table: str, row: dict[str, object]) -> None:
            db.execute(f"INSERT INTO {table} VALUES ({','.join('?' * len(row))})", list(row.values()))

        def copy(session: str, number: int) -> None:
            for table, row in ((table, dict(row)) for table in tables for row in rows[table]):
                row.update({key: f"{row[key]}{session}{number}" for key in ("id", "message_id") if key in row})
                row.update({key: row[key] - number * 100_000 for key in ("seq", "time_created") if key in row})
                insert(table, {**row, "session_id": session})

        for number in range(1, size // unit + 1):
            copy(first["id"], number)
        for number in range(max(sessions, others // unit)):
            insert(owners, {**first, "id": f"ses_{number}", "time_created": 0, "time_updated": number})
            if others:
                copy(f"ses_{number}", 0)
        db.execute(f"UPDATE {owners} SET time_created = 0, time_updated = time_updated + 1e6 WHERE id = ?", [first["id"]])
        db.execute(f"DELETE FROM {owners} WHERE id = ?", [fork["id"]])
        db.commit()
        db.execute("PRAGMA journal_mode=WAL")
        db.close()
        return Session("opencode", home, path, first["id"])

    def crowd(self, kind: str, home: Path, count: int, projects: int) -> Session:
        """`count` older sessions in `projects` folders, and the newest one in the first."""
        if kind.startswith("opencode"):
            return self.database(kind, home, 0, 0, count)
        newest = self.session(kind, home, 1)
        opening = newest.path.read_text()[:3_000]
        for number in range(count):
            project, session = PROJECT + str(number % projects or ""), str(uuid.uuid4())
            path = place(kind, home, session, project, 1 + number // 30)
            path.write_text(opening.replace(PROJECT, project).replace(newest.id, session))
            os.utime(path, (number, number))
        return newest

    def history(self, home: Path, size: int) -> None:
        """Copies of all the transcripts, each with its own ids."""
        total = 0
        for number, seed in self.cycled():
            if total >= size:
                return
            session = str(uuid.uuid4())
            text = seed.read_bytes().replace(seed.stem.encode(), session.encode())
            for prefix in (b'"msg_', b'"req_'):
                text = text.replace(prefix, prefix + b"%d" % number)
            total += place("claude-code", home, session, f"/home/dev/{seed.parent.name}").write_bytes(text)

    def cycled(self) -> Iterator[tuple[int, Path]]:
        return ((number, seed) for number in itertools.count() for seed in self.transcripts)
