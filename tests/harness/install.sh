#!/usr/bin/env bash
# Installs the pinned harnesses that the end-to-end tests drive, into $REWARM_HARNESSES or target/harnesses.
# Each gets a launcher in bin/ there: claude, codex, opencode2, opencode1 and pi.
set -euo pipefail

root=${REWARM_HARNESSES:-$(cd "$(dirname "$0")/../.." && pwd)/target/harnesses}
mkdir -p "$root/bin"
root=$(cd "$root" && pwd)

fail() {
  echo "install.sh: $*" >&2
  exit 1
}

is_recent_node() {
  "$1" -e 'process.exit(parseInt(process.versions.node) >= 22 ? 0 : 1)' 2>/dev/null
}

# The tests clear PATH, so the Node that Pi needs is linked next to the launchers.
if ! is_recent_node "$root/bin/node"; then
  if is_recent_node node; then
    ln -sfn "$(node -p process.execPath)" "$root/bin/node"
  elif command -v micromamba >/dev/null; then
    echo "Installing Node 22" >&2
    micromamba create --quiet --yes --prefix "$root/node" --override-channels --channel conda-forge nodejs=22
    ln -sfn ../node/bin/node "$root/bin/node"
  else
    fail "Pi needs Node 22 or later. Put one on PATH, or install micromamba so that this script can fetch it."
  fi
fi
PATH=$root/bin:$PATH:$root/node/bin

# A prefix each, because the two OpenCodes name their program alike.
add() {
  local name=$1 package=$2 program=$3
  local prefix=$root/$name
  if [ -x "$root/bin/$name" ] && [ "$(cat "$prefix/installed" 2>/dev/null)" = "$package" ]; then
    return
  fi
  command -v npm >/dev/null || fail "npm is not on PATH. Install it and run this again."
  echo "Installing $package" >&2
  rm -rf "$prefix"
  mkdir -p "$prefix/home"
  # Install scripts may start the program, which must not meet the real home. npm keeps its own settings.
  npm install --prefix "$prefix" --ignore-scripts --no-audit --no-fund --loglevel error "$package"
  (cd "$prefix" && env -i HOME="$prefix/home" PATH="$PATH" npm rebuild --offline --loglevel error)
  ln -sfn "../$name/node_modules/.bin/$program" "$root/bin/$name"
  [ -x "$root/bin/$name" ] || fail "$package did not provide $program."
  echo "$package" >"$prefix/installed"
}

add claude @anthropic-ai/claude-code@2.1.358 claude
add codex @openai/codex@0.177.4 codex
add opencode2 @opencode/cli@2.2.5 opencode
add opencode1 opencode-ai@1.19.5 opencode
add pi @earendil-works/pi-coding-agent@1.11.0 pi
