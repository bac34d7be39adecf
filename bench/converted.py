"""Writes Claude Code's sessions as OpenCode 2 would have stored them, so that both readers are timed on the same work."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from logs import place

Json = dict[str, Any]
ARGUMENTS = {"file_path": "path", "old_string": "oldString", "new_string": "newString"}
SNAPSHOT = {"start": "1c3ff716" * 5, "end": "1c3ff716" * 5, "files": []}


def blocks(content: str | list[Json] | None) -> list[Json]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or []


def part(block: Json, at: int) -> Json:
    if block["type"] != "tool_use":
        return {"type": "text" if "text" in block else "reasoning", "text": block.get("text") or block.get("thinking", "")}
    state = {"status": "running", "input": {ARGUMENTS.get(key, key): value for key, value in block["input"].items()}}
    name = block["name"].lower().replace("bash", "shell")
    return {"type": "tool", "id": block["id"], "name": name, "executed": False, "state": state, "time": {"created": at, "ran": at, "completed": at}}


def tokens(usage: Json) -> Json:
    cache = {"read": usage.get("cache_read_input_tokens", 0), "write": usage.get("cache_creation_input_tokens", 0)}
    return {"input": usage["input_tokens"], "output": usage["output_tokens"], "reasoning": 0, "cache": cache}


def rows(log: Path) -> Iterator[Json]:
    for line in log.read_bytes().splitlines():
        # Real logs have torn lines.
        with suppress(ValueError):
            yield json.loads(line)


def messages(log: Path) -> Iterator[tuple[str, Json]]:
    """The type and the data of each. A response holds its calls and their results."""
    found: dict[str, tuple[str, Json]] = {}
    calls: dict[str, Json] = {}
    for row in rows(log):
        if "uuid" not in row or row.get("isSidechain"):
            continue
        at, message = int(datetime.fromisoformat(row["timestamp"]).timestamp() * 1_000), row.get("message", {})
        content, time = blocks(message.get("content")), {"created": at}
        if row["type"] == "assistant" and message["model"] != "<synthetic>":
            model = {"id": message["model"], "providerID": "anthropic", "variant": "default"}
            start = {"time": time, "agent": "build", "model": model, "content": [], "snapshot": SNAPSHOT, "finish": "tool-calls"}
            _, response = found.setdefault(message["id"], ("assistant", start))
            parts = [part(block, at) for block in content]
            calls.update((it["id"], it["state"]) for it in parts if it["type"] == "tool")
            response["time"].update(streamed=at, completed=at)
            response.update(content=response["content"] + parts, cost=0.05, tokens=tokens(message["usage"]))
        elif row["type"] == "user" and (results := [block for block in content if block.get("tool_use_id") in calls]):
            for result in results:
                metadata = {"truncated": False, "exit": int(result.get("is_error", False))}
                calls[result["tool_use_id"]].update(status="completed", content=blocks(result.get("content")), metadata=metadata)
        elif row["type"] == "user":
            text = "\n".join(block.get("text", "") for block in content)
            summary = ("compaction", {"time": time, "status": "completed", "reason": "auto", "summary": text})
            found[row["uuid"]] = summary if row.get("isCompactSummary") else ("system" if row.get("isMeta") else "user", {"time": time, "text": text})
    yield from found.values()


def as_database(logs: Path, schema: Path, home: Path) -> Path:
    path = place("opencode", home, "")
    db = sqlite3.connect(path)
    db.executescript(f"PRAGMA synchronous=OFF; {schema.read_text()}")
    db.row_factory = sqlite3.Row
    template = dict(db.execute("SELECT * FROM session_v2").fetchone())
    db.executescript("DELETE FROM session_message; DELETE FROM session_v2;")
    for log in logs.rglob("*.jsonl"):
        session = {**template, "id": f"ses_{log.stem}", "time_created": 0}
        db.execute(f"INSERT INTO session_v2 VALUES ({','.join('?' * len(session))})", list(session.values()))
        for seq, (kind, data) in enumerate(messages(log)):
            at, text = data["time"]["created"], json.dumps(data, separators=(",", ":"), ensure_ascii=False)
            row = [f"msg_{log.stem[:24]}{seq}", session["id"], kind, seq, at, at, text.encode(errors="replace").decode()]
            db.execute("INSERT INTO session_message VALUES (?,?,?,?,?,?,?)", row)
    db.commit()
    db.execute("PRAGMA journal_mode=WAL")
    db.close()
    return path
