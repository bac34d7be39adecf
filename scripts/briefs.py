#!/usr/bin/env python3
"""Measures how much of a session its brief carries, on a folder of Claude Code logs, and prints the table of docs/brief.md.

Each log is stopped twice while its context is over 100,000 tokens: before the middle one of its prompts there, and
after the middle one of its tool results. The brief of each stop is searched for what came before it, and for what the
agent went on to use. Nothing leaves the machine, and rewarm runs with an empty home.
"""

import argparse
import json
import re
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

LARGE_CONTEXT = 100_000
RESPONSES_AHEAD = 20
COLUMNS = ("Messages", "Replies", "Last output", "Reports", "Names", "Edited text")
# What a harness adds, and what a terminal hides, is no part of what was said or printed.
NOISE = re.compile(r"<system-reminder>.*?</system-reminder>|\x1b\[[0-9;]*[A-Za-z]|^[ \t>|]*(?:\d+[→\t])?", re.S | re.M)
HARNESS_WORDS = ("<", "/", "[Request interrupted", "Caveat:", "Tool loaded.", "Operation stopped by hook")
IDENTIFIER = re.compile(r"\b[A-Za-z]+(?:_[A-Za-z0-9]+|(?<=[a-z])[A-Z][a-z0-9]*)+\b")


@dataclass
class Said:
    """One block of a message."""

    row: int
    response: int
    context: int
    kind: str  # prompt, reply, call, result or compaction
    text: str
    tool: str = ""
    replaces: str = ""


def plain(text: str) -> str:
    return " ".join(NOISE.sub("", text).split())


def telling_lines(text: str) -> list[str]:
    return [line for line in map(plain, NOISE.sub("", text).splitlines()) if len(line) >= 20]


def blocks_of(content: object) -> list[dict]:
    return content if isinstance(content, list) else [{"type": "text", "text": content or ""}]


def read(rows: list[bytes]) -> Iterator[Said]:
    tools: dict[str, str] = {}
    responses: set[str] = set()
    context = 0
    for number, raw in enumerate(rows):
        try:
            row = json.loads(raw)
        except ValueError:
            continue
        message = row.get("message") or {}
        if row.get("subtype") == "compact_boundary":
            context = 0
            yield Said(number, len(responses), context, "compaction", "")
        if not message or any(row.get(flag) for flag in ("isSidechain", "isMeta", "isCompactSummary", "isApiErrorMessage")):
            continue
        if usage := message.get("usage"):
            responses.add(message["id"])
            context = sum(count for name, count in usage.items() if name.endswith("input_tokens"))
        place = (number, len(responses), context)
        for block in blocks_of(message.get("content")):
            if block["type"] == "tool_use":
                tools[block["id"]] = block["name"]
                words = "\n".join(value for value in block["input"].values() if isinstance(value, str))
                yield Said(*place, "call", words, block["name"], block["input"].get("old_string", ""))
            elif block["type"] == "tool_result":
                words = "\n".join(part.get("text", "") for part in blocks_of(block.get("content")))
                yield Said(*place, "result", words, tools.get(block["tool_use_id"], ""))
            elif block["type"] == "text" and row["type"] == "assistant":
                yield Said(*place, "reply", block["text"])
            elif block["type"] == "text" and not block["text"].lstrip().startswith(HARNESS_WORDS):
                yield Said(*place, "prompt", block["text"])


def stops(said: list[Said]) -> list[int]:
    large = [at for at in range(1, len(said)) if said[at - 1].context > LARGE_CONTEXT and said[at].row > said[at - 1].row]
    at_prompts = [at for at in large if said[at].kind == "prompt"]
    at_results = [at for at in large if said[at - 1].kind == "result" and said[at].response > said[at - 1].response]
    return [places[len(places) // 2] for places in (at_prompts, at_results) if places]


def used_from_memory(known: str, ahead: list[Said]) -> tuple[list[list[str]], list[list[str]]]:
    """The identifiers that the agent wrote, and the passages that it replaced, before anything showed them again."""
    names, passages, shown = [], [], ""
    for it in ahead:
        if it.kind in ("reply", "call"):
            names += [[name] for name in set(IDENTIFIER.findall(it.text)) if len(name) > 5 and name not in shown and name in known]
            lines = [line for line in telling_lines(it.replaces) if line not in shown]
            passages += [lines] if lines and all(line in known for line in lines) else []
        shown += " " + plain(it.text)
    return names, passages


def expected(said: list[Said], stop: int) -> list[list[list[str]]]:
    """For each column, the things to look for. A thing is there if all of its strings are."""
    compactions = [at for at, it in enumerate(said) if it.kind == "compaction"]
    start, end = max((at for at in compactions if at < stop), default=0), min((at for at in compactions if at >= stop), default=len(said))
    context, last = said[start:stop], said[stop - 1]
    ahead = [it for it in said[stop:end] if it.response <= last.response + RESPONSES_AHEAD]
    closing = [said[at] for at in range(start, stop) if said[at].kind == "reply" and said[at + 1].kind == "prompt"]
    reports = [it for it in context if it.kind == "result" and it.tool in ("Agent", "Task") and len(it.text) > 1_500]
    output = [last] if last.kind == "result" and last.tool in ("Bash", "Read", "Grep") and len(last.text) <= 3_000 else []
    messages = [[plain(it.text)] for it in said[:stop] if it.kind == "prompt" and len(it.text) <= 1_000]
    by_lines = ([[line] for it in texts for line in telling_lines(it.text)] for texts in (closing[-3:], output, reports[-3:]))
    return [messages, *by_lines, *used_from_memory(" ".join(plain(it.text) for it in context), ahead)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rewarm", type=Path, help="the program to measure")
    parser.add_argument("logs", type=Path, help="a folder of logs, such as ~/.claude/projects")
    parser.add_argument("--sizes", nargs="+", default=["2,000", "9,500", "20,000", "45,000"])
    arguments = parser.parse_args()
    shares: dict[str, list[list[float]]] = {size: [[] for _ in COLUMNS] for size in arguments.sizes}
    with tempfile.TemporaryDirectory() as home:
        for log in sorted(arguments.logs.rglob("*.jsonl")):
            rows = log.read_bytes().splitlines(keepends=True)
            said = list(read(rows))
            for stop in stops(said):
                stopped = Path(home, log.name)
                stopped.write_bytes(b"".join(rows[: said[stop].row]))
                wanted = expected(said, stop)
                for size, columns in shares.items():
                    command = [arguments.rewarm.resolve(), "handoff", "--stdout", "--size", size, "--transcript", stopped]
                    brief = plain(subprocess.run(command, env={"HOME": home}, capture_output=True, text=True, check=True).stdout)
                    for column, things in zip(columns, wanted):
                        column += [fmean(all(part in brief for part in thing) for thing in things)] if things else []
                stopped.unlink()
    print(f"| Size | {' | '.join(COLUMNS)} |\n{'|--:' * (len(COLUMNS) + 1)}|")
    for size, columns in shares.items():
        print(f"| {size} | {' | '.join(f'{fmean(column):.0%}' if column else '' for column in columns)} |")
    print(f"| Stops that count | {' | '.join(str(len(column)) for column in shares[arguments.sizes[0]])} |")


if __name__ == "__main__":
    main()
