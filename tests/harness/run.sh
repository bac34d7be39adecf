#!/usr/bin/env bash
# Runs the end-to-end tests, cut off from the network, from other processes and from your home folder.
# usage: tests/harness/run.sh [FILTER...] [--nocapture]      Needs Linux, bubblewrap, tmux, git and npm.
set -euo pipefail

repo=$(cd "$(dirname "$0")/../.." && pwd -P)
for tool in bwrap tmux git; do
  command -v "$tool" >/dev/null || {
    echo "run.sh: $tool is not on PATH. These tests need Linux with bubblewrap, tmux and git." >&2
    exit 1
  }
done

"$repo/tests/harness/install.sh"
harnesses=$(realpath "${REWARM_HARNESSES:-$repo/target/harnesses}")
node=$(realpath "$harnesses/bin/node")

# Cargo may need the network, so the build stays outside.
tests=$(cargo test --manifest-path "$repo/Cargo.toml" --test harness --no-run \
  --message-format json-render-diagnostics |
  "$node" -e '
    const messages = require("fs").readFileSync(0, "utf8").trim().split("\n").map(JSON.parse)
    console.log(messages.find(m => m.executable && m.target.name === "harness")?.executable ?? "")')

# Hide what belongs to this machine's own agents, then bring back the little that the tests need.
mounts=(--ro-bind / / --dev /dev --proc /proc)
for hidden in /tmp /run /home "$HOME" /etc/claude-code /etc/codex /etc/opencode; do
  if [ -d "$hidden" ] && [ "$hidden" != / ]; then
    mounts+=(--tmpfs "$(realpath "$hidden")")
  fi
done
for needed in "$repo" "$harnesses" "$node" "${node%/*/*}/lib" "${tests%/*/*}"; do
  mounts+=(--ro-bind-try "$needed" "$needed")
done

exec bwrap "${mounts[@]}" --chdir "$repo" --unshare-net --unshare-pid --unshare-ipc --die-with-parent \
  --clearenv --setenv PATH /usr/local/bin:/usr/bin:/bin --setenv RUST_BACKTRACE "${RUST_BACKTRACE:-0}" \
  --setenv REWARM_HARNESSES "$harnesses" --setenv REWARM_TEST_HOMES /home \
  "$tests" --test-threads 2 "$@"
