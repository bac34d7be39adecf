#!/usr/bin/env bash
# Times every command and hook event beside its peers, with no network and in a home of its own.
# usage: bench/run.sh [--logs FOLDER] [GROUP...]     Needs Linux, bubblewrap, GNU time, Python 3.11 and npm.
# FOLDER holds Claude Code transcripts to build the inputs from, in place of the test fixtures.
set -euo pipefail

repo=$(cd "$(dirname "$0")/.." && pwd -P)
work=$repo/target/bench
logs=$repo/tests/fixtures/claude-code
if [ "${1:-}" = --logs ]; then
  logs=$(realpath "$2")
  shift 2
fi

cargo build --release --manifest-path "$repo/Cargo.toml"
mkdir -p "$work/peers" "$work/home/project"
if [ ! -e "$work/peers/installed" ]; then
  npm install --silent --prefix "$work/peers" ccusage@20.0.24 ccstatusline@2.2.30 @llmtrim/cli@0.13.4
  chmod +x "$work"/peers/node_modules/@ccusage/*/bin/ccusage
  python3 -m venv "$work/peers/python"
  "$work/peers/python/bin/pip" install --quiet claude-handoff==0.20.0
  touch "$work/peers/installed"
fi

python=$(python3 -c 'import sys; print(sys.base_prefix)')
node=$(realpath "$(command -v node)")
mounts=(--ro-bind / / --dev /dev --proc /proc --tmpfs /tmp --tmpfs /run --tmpfs /home --tmpfs "$HOME")
for needed in "$repo" "$python" "${node%/*/*}"; do
  mounts+=(--ro-bind "$needed" "$needed")
done
exec bwrap "${mounts[@]}" --ro-bind "$logs" /tmp/logs --bind "$work/home" /home/dev --chdir /home/dev/project \
  --unshare-net --unshare-pid --unshare-ipc --die-with-parent --clearenv --setenv PATH "${node%/*}:/usr/bin:/bin" \
  "$work/peers/python/bin/python" -B "$repo/bench/run.py" "$repo" "$@"
