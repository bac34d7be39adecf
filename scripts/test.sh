#!/usr/bin/env bash
# Runs every test: the crates, the binary, the report in a browser, the real harnesses, the ways to install, and a
# Windows build under Wine. Needs Linux. `cargo test` alone runs those that need no other program.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/need.sh bwrap=bubblewrap chromium git npm strace tmux
cargo test --workspace --locked -- --include-ignored
npm test --silent
tests/harness/run.sh
tests/installs.sh
tests/windows.sh
