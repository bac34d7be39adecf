#!/usr/bin/env python3
"""Writes the embedded token shapes from the rule file of gitleaks.

usage: scripts/shapes.py GITLEAKS.TOML REVISION

The file is config/gitleaks.toml of https://github.com/gitleaks/gitleaks, and REVISION is its commit. Needs Python 3.11.

Each pattern that starts with fixed text is reduced to that prefix, the least length of the rest, and the punctuation
that the rest may hold, so that nothing has to be compiled at run time. The other patterns look for a name and then a
value, which the redactor's general rule does too.
"""

import re
import string
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path
from re import _parser as parser
from typing import Any

TABLE = Path(__file__).resolve().parent.parent / "crates/handoff/data/gitleaks.tsv"
# These match a command, a file or a public value, and not a token.
UNWANTED = r"curl-|kubernetes-|nuget-|private-key|sidekiq-|microsoft-teams|flutterwave-public|.*-short-lived|gitlab-session"
SHORTEST_PREFIX, SHORTEST_REST = 3, 8
Node = tuple[Any, Any]


def split(nodes: list[Node], prefix: str = "") -> Iterator[tuple[str, list[Node]]]:
    """Each fixed text that a match can start with, and the rest of the pattern."""
    if not nodes:
        yield prefix, []
        return
    (kind, value), rest = nodes[0], nodes[1:]
    if kind is parser.AT:
        yield from split(rest, prefix)
    elif kind is parser.LITERAL:
        yield from split(rest, prefix + chr(value))
    elif kind is parser.ANY:  # A dot that was meant literally.
        yield from split(rest, prefix + ".")
    elif kind is parser.SUBPATTERN:
        yield from split([*value[3], *rest], prefix)
    elif kind is parser.BRANCH and len(prefix) < 4 + 4 * (len(value[1]) < 5):
        for branch in value[1]:
            yield from split([*branch, *rest], prefix)
    elif kind is parser.IN and len(value) < 4 and all(item[0] is parser.LITERAL for item in value):
        for item in value:
            yield from split([item, *rest], prefix)
    elif kind is parser.MAX_REPEAT and value[:2] == (0, 1) and not prefix:
        yield from split(rest)
    else:
        yield prefix, nodes


def punctuation(value: Any) -> Iterator[str]:
    match value:
        case (parser.LITERAL, int(code)):
            yield from {chr(code)} & set(string.punctuation) - {"\\"}
        case (parser.CATEGORY, parser.CATEGORY_WORD):
            yield "_"
        case list() | tuple() | parser.SubPattern():
            for part in value:
                yield from punctuation(part)


def shapes(pattern: str) -> Iterator[tuple[str, int, set[str]]]:
    # What must follow a token is no part of it. The other changes turn Go's syntax into Python's.
    pattern = re.sub(r"\(\?:\[(\\x60|\^)[^()]*\)$", "", pattern)
    parsed = parser.parse(pattern.replace("(?i)", "").replace(r"\z", "$").replace("[:alnum:]", "a-zA-Z0-9"))
    for prefix, rest in split(list(parsed)):
        least = parser.SubPattern(parsed.state, rest).getwidth()[0]
        if len(prefix) >= SHORTEST_PREFIX and least >= SHORTEST_REST:
            yield prefix, least, set(punctuation(rest))


def main(rules: str, revision: str) -> None:
    rows: dict[str, tuple[int, set[str], str]] = {}
    for rule in tomllib.loads(Path(rules).read_text())["rules"]:
        if "path" in rule or re.match(UNWANTED, rule["id"]):
            continue
        for prefix, least, marks in shapes(rule["regex"]):
            known_least, known_marks, name = rows.get(prefix, (least, marks, rule["id"]))
            rows[prefix] = min(least, known_least), marks | known_marks, name
    lines = [f"# Written by scripts/shapes.py from gitleaks {revision}. See NOTICE.", "# prefix, least length of the rest, its punctuation, rule"]
    lines += [f"{prefix}\t{least}\t{''.join(sorted(marks))}\t{name}" for prefix, (least, marks, name) in sorted(rows.items())]
    TABLE.write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) == 3 else sys.exit(__doc__)
