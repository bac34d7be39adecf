"""Times the real Claude Code from a key in rewarm's menu to the request, on a log of 5 MB. Run it with compaction.sh."""

import itertools
import json
import os
import queue
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from logs import PROJECT, ending_at

REPO, REWARM = Path(sys.argv[1]), sys.argv[2]
HOME, KEY = Path.home(), "not-a-real-key"
LOG_BYTES = 5_000_000
ROUNDS = 5
READS_PER_TURN = 12
BREAK_SECONDS = 7_200
# As a message of its own, which it is only in the old history.
FIRST_PROMPT = b'"Read part 0 '

to_read: queue.SimpleQueue[Path] = queue.SimpleQueue()
# For each request of the conversation, when it had arrived and its body.
arrivals: queue.SimpleQueue[tuple[float, bytes]] = queue.SimpleQueue()


class Api(BaseHTTPRequestHandler):
    """Has the agent read the queued files, and then end its turn."""

    ids = itertools.count()

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        arrived, request, number = time.perf_counter(), json.loads(body), next(self.ids)
        block, delta, stop = {"type": "text", "text": ""}, {"type": "text_delta", "text": "All read."}, "end_turn"
        if request.get("tools"):
            arrivals.put((arrived, body))
            if not to_read.empty():
                block, stop = {"type": "tool_use", "id": f"call_{number:08}", "name": "Read", "input": {}}, "tool_use"
                delta = {"type": "input_json_delta", "partial_json": json.dumps({"file_path": str(to_read.get())})}
        usage = {"input_tokens": 3, "cache_read_input_tokens": len(body) // 4, "cache_creation_input_tokens": 1_000}
        message = {"id": f"msg_{number:08}", "role": "assistant", "model": request["model"], "content": [], "usage": usage}
        events = {
            "message_start": {"message": message},
            "content_block_start": {"index": 0, "content_block": block},
            "content_block_delta": {"index": 0, "delta": delta},
            "content_block_stop": {"index": 0},
            "message_delta": {"delta": {"stop_reason": stop}, "usage": {"output_tokens": 40}},
            "message_stop": {},
        }
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for name, fields in events.items():
            self.wfile.write(f"event: {name}\ndata: {json.dumps({'type': name, **fields})}\n\n".encode())

    def log_message(self, *_: object) -> None:
        pass


def run(*words: str) -> str:
    return subprocess.run(words, check=True, capture_output=True, text=True, stdin=subprocess.DEVNULL).stdout


def wait_until(condition: Callable[[str], bool]) -> None:
    deadline = time.monotonic() + 60
    while not condition(screen := run("tmux", "capture-pane", "-p")):
        if time.monotonic() > deadline:
            sys.exit(f"gave up waiting. The screen:\n{screen}")
        time.sleep(0.2)
    # Claude Code draws before it takes keys, and goes on working for a while after it starts.
    time.sleep(3)


def set_up() -> None:
    server = ThreadingHTTPServer(("127.0.0.1", 0), Api)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    os.environ.update(
        ANTHROPIC_BASE_URL=f"http://127.0.0.1:{server.server_port}",
        ANTHROPIC_API_KEY=KEY,
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC="1",
        CLAUDE_CODE_AUTO_COMPACT_WINDOW="1000000",
    )
    answers = {"hasCompletedOnboarding": True, "hasSeenAutoDefaultNudge": True, "customApiKeyResponses": {"approved": [KEY]}}
    (HOME / ".claude.json").write_text(json.dumps({**answers, "projects": {PROJECT: {"hasTrustDialogAccepted": True}}}))
    (HOME / ".claude").mkdir()
    (HOME / ".claude/settings.json").write_text(json.dumps({"permissions": {"defaultMode": "default", "allow": ["Read"]}}))
    run(REWARM, "install", "claude-code")


def grow_a_session() -> Path:
    """Claude Code writes the log itself, while it reads copies of rewarm's sources."""
    sources = enumerate(itertools.cycle(sorted(REPO.glob("crates/**/*.rs"))))
    for turn in itertools.count():
        for number, source in itertools.islice(sources, READS_PER_TURN):
            copy = Path(PROJECT, f"{number}-{source.name}")
            copy.write_bytes(source.read_bytes())
            to_read.put(copy)
        run("claude", "--print", *(["--continue"] if turn else []), f"Read part {turn} of the sources")
        [log] = HOME.glob(".claude/projects/*/*.jsonl")
        if log.stat().st_size >= LOG_BYTES:
            return log
    raise AssertionError("the count never ends")


def milliseconds(log: Path, text: str, row: str) -> float:
    """Opens the session after a break, has a prompt held, and chooses `row`."""
    log.write_text(ending_at(text, time.time() - BREAK_SECONDS)[0])
    run("rm", "-rf", str(HOME / ".local/state/rewarm"))
    run("tmux", "new-session", "-d", "-x", "120", "-y", "50", "claude", "--resume", log.stem)
    wait_until(lambda screen: "All read." in screen)
    run("tmux", "send-keys", "-l", "Now add the tests")
    wait_until(lambda screen: "Now add the tests" in screen)
    run("tmux", "send-keys", "Enter")
    wait_until(lambda screen: f". {row}:" in screen)
    digit = run("tmux", "capture-pane", "-p").split(f". {row}:")[0][-1]
    while not arrivals.empty():
        arrivals.get()
    pressed = time.perf_counter()
    run("tmux", "send-keys", digit)
    arrived, body = arrivals.get(timeout=60)
    assert (FIRST_PROMPT in body) == (row == "Continue")
    run("tmux", "kill-server")
    # It writes its last rows as it ends.
    time.sleep(3)
    return (arrived - pressed) * 1_000


def main() -> None:
    set_up()
    log = grow_a_session()
    text = log.read_text()
    print(f"{run('claude', '--version').strip()}, a log of {log.stat().st_size / 1e6:.1f} MB, {ROUNDS} rounds\n")
    print("| key | median ms to the request | least | most |\n|---|--:|--:|--:|")
    for row in ("Compact", "Continue"):
        times = [milliseconds(log, text, row) for _ in range(ROUNDS)]
        print(f"| {row} | {statistics.median(times):.0f} | {min(times):.0f} | {max(times):.0f} |", flush=True)


main()
