#!/usr/bin/env bash
# Times a compaction with the brief in the real Claude Code, with no network and in a home of its own.
# usage: bench/compaction.sh [REWARM]     Needs Linux, bubblewrap, tmux, Python 3.11 and npm. It builds REWARM by default.
set -euo pipefail

repo=$(cd "$(dirname "$0")/.." && pwd -P)
[ $# -gt 0 ] || cargo build --release --manifest-path "$repo/Cargo.toml"
rewarm=$(realpath "${1:-$repo/target/release/rewarm}")
"$repo/tests/harness/install.sh"
harnesses=$(realpath "${REWARM_HARNESSES:-$repo/target/harnesses}")
python=$(python3 -c 'import sys; print(sys.base_prefix)')

mounts=(--ro-bind / / --dev /dev --proc /proc)
for hidden in /tmp /run /home "$HOME" /etc/claude-code; do
  [ ! -d "$hidden" ] || mounts+=(--tmpfs "$hidden")
done
for needed in "$repo" "$rewarm" "$harnesses" "$python"; do
  mounts+=(--ro-bind "$needed" "$needed")
done
exec bwrap "${mounts[@]}" --dir /home/dev/project --chdir /home/dev/project \
  --unshare-net --unshare-pid --unshare-ipc --die-with-parent --clearenv \
  --setenv HOME /home/dev --setenv LANG C.UTF-8 --setenv TERM xterm-256color --setenv PATH "$harnesses/bin:/usr/bin:/bin" \
  "$python/bin/python3" -B "$repo/bench/compaction.py" "$repo" "$rewarm"
