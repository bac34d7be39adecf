#!/usr/bin/env python3
"""Writes the embedded price table from the genai-prices catalogue.

usage: pip install genai-prices==0.4.2 && scripts/prices.py DATE

Each model has a line that starts with its ids, so that rewarm parses only the line that it needs.
DATE is the day that the table is stated to be from. Every row is checked against the catalogue's own calculation.
"""

import json
import re
import sys
from collections.abc import Iterator
from datetime import date, datetime, time, timezone
from importlib.metadata import version
from pathlib import Path
from typing import Any

from genai_prices import Usage, data

TABLE = Path(__file__).resolve().parent.parent / "crates/economics/data/prices.json"
WANTED = {
    "anthropic": r"claude-(3-[57]|fable|haiku|mythos|opus|sonnet)",
    "openai": r"gpt-4\.1|gpt-[56]|o3$|o4-mini$|codex-mini",
    "google": r"gemini-(2\.5|3|4)",
    "deepseek": r"deepseek-(flash|v4)",
    "zai": r"GLM-(4\.[5-9]|[5-9])",
    "moonshotai": r"kimi-",
    "minimax": r"(?i)minimax-m[2-9]",
    "x-ai": r"grok-([4-9]|build|code)",
    "mistral": r"codestral|devstral|mistral-(5|large-|medium-3|small-2603)",
    "meta": r"muse-",
    # The catalogue lacks these makers' own prices.
    "openrouter": r"qwen/qwen3.*(coder|max|plus|flash)|xiaomi/mimo",
}
UNWANTED = r"image|search|healthcare|law|cyber|rosalind|tts|live|transcribe|embed|omni|contributor|:"
KEYS = {"input": "input", "output": "output", "read": "cache_read", "write": "cache_write", "write_1h": "cache_write_1h"}

# What the catalogue lacks, from the providers' own pages.
FAST = {"claude-opus-4-6": 6.0, "claude-opus-4-7": 6.0}
EARLIER_READ_PRICE = {"claude-sonnet-5-5": ("2026-10-07", 0.2)}

Row = dict[str, Any]


def canonical(name: str) -> str:
    """The same form that `canonical` in prices/id.rs gives a plain id."""
    return re.sub(r"-latest$|-\d{8}$|-\d{4}-\d\d-\d\d$|@.*", "", name.lower().rsplit("/")[-1].replace(".", "-"))


def names(clause: Any) -> Iterator[str]:
    for inner in getattr(clause, "or_", []):
        yield from names(inner)
    for field in ("equals", "starts_with", "contains"):
        if name := getattr(clause, field, None):
            yield name


def rates(prices: Any, long: bool) -> dict[str, float]:
    found = {}
    for ours, theirs in KEYS.items():
        price = getattr(prices, f"{theirs}_mtok", None)
        if hasattr(price, "tiers"):
            # The table has room for one cliff. Where there are two, the lower is at about a start-up prompt's size.
            price = [price.base, *(tier.price for tier in price.tiers)][-1 if long else -2]
        if price is not None:
            found[ours] = float(price)
    found.setdefault("read", found["input"])
    found.setdefault("write", found["input"])
    found.setdefault("write_1h", found["write"])
    return found


def periods(model: Any) -> list[Row]:
    listed = model.prices if isinstance(model.prices, list) else [model]
    found: list[Row] = []
    for entry in listed:
        constraint = getattr(entry, "constraint", None)
        if hasattr(constraint, "start_time"):
            continue
        period: Row = {"rates": rates(entry.prices, False)}
        if constraint:
            period["from"] = constraint.start_date.isoformat()
        if tiers := getattr(entry.prices.input_mtok, "tiers", None):
            period["cliff"] = {"above": tiers[-1].start, "rates": rates(entry.prices, True)}
        found.append(period)
    return found


def fast_factor(model: Any, latest: Row) -> float | None:
    for variant in model.price_variants or []:
        if {"fast", "priority"} & set(variant.when.values()) and variant.prices.input_mtok:
            return round(rates(variant.prices, False)["input"] / latest["rates"]["input"], 2)
    return FAST.get(model.id)


def check(provider: Any, model: Any, period: Row) -> None:
    day = date.fromisoformat(period.get("from", "2024-01-01"))
    noon = datetime.combine(day, time(12), timezone.utc)
    for size in (50_000, 300_000):
        cliff = period.get("cliff")
        ours = cliff["rates"] if cliff and size > cliff["above"] else period["rates"]
        usage = Usage(input_tokens=size, cache_read_tokens=size // 2, output_tokens=1_000)
        theirs = model.calc_price(usage, provider, genai_request_timestamp=noon).total_price
        expected = (size / 2 * (ours["input"] + ours["read"]) + 1_000 * ours["output"]) / 1e6
        assert abs(float(theirs) - expected) < 1e-9, (model.id, period, theirs)


def rows() -> Iterator[Row]:
    for provider in (provider for provider in data.providers if provider.id in WANTED):
        for model in provider.models:
            if not re.match(WANTED[provider.id], model.id) or re.search(UNWANTED, model.id):
                continue
            dated = periods(model)
            for period in dated:
                check(provider, model, period)
            if model.id in EARLIER_READ_PRICE:
                cut, read = EARLIER_READ_PRICE[model.id]
                dated[:1] = [{"rates": {**dated[0]["rates"], "read": read}}, {**dated[0], "from": cut}]
            own = [name for name in names(model.match) if provider.find_model(name, all_providers=data.providers) is model]
            ids = list(dict.fromkeys(canonical(name) for name in [model.id, *(name for name in own if "/" not in name)]))
            windows = [entry.constraint for entry in model.prices] if isinstance(model.prices, list) else []
            peaks = [[w.start_time.hour, w.end_time.hour] for w in windows if hasattr(w, "start_time") and w.start_time < w.end_time]
            doubled = [entry for entry in model.prices if hasattr(entry.constraint, "start_time")] if peaks else []
            if not all(rates(e.prices, False)["input"] == 2 * dated[-1]["rates"]["input"] for e in doubled):
                peaks = []
            fast = fast_factor(model, dated[-1])
            # A router's price depends on the upstream that it picks, so a logged cost always goes before its row.
            seller = None if provider.id == "openrouter" else provider.id
            row = {"ids": ids, "provider": seller, "window": model.context_window, "fast": fast, "peak_hours": peaks}
            yield {**{key: value for key, value in row.items() if value}, "periods": dated}


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    source = f"genai-prices {version('genai-prices')}"
    lines = ",\n".join(json.dumps(row, separators=(",", ":")) for row in rows())
    TABLE.write_text(f'{{"date":"{date.fromisoformat(sys.argv[1])}","source":"{source}","models":[\n{lines}\n]}}\n')


if __name__ == "__main__":
    main()
