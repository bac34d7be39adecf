#!/usr/bin/env bash
# Installs rewarm outside the checkout in each of the three ways, and uses each binary in a throwaway home.
set -euo pipefail

repo=$(cd "$(dirname "$0")/.." && pwd -P)
# Not under /tmp, which the sandbox hides.
work=$(mktemp -d /var/tmp/rewarm-installs.XXXXXX)
trap 'rm -rf "$work"' EXIT
cargo_home=${CARGO_HOME:-$HOME/.cargo}
rustup_home=${RUSTUP_HOME:-$HOME/.rustup}
export CARGO_TARGET_DIR=$repo/target/installs
mkdir -p "$CARGO_TARGET_DIR"
cargo fetch --locked --manifest-path "$repo/Cargo.toml"

# Runs a command in the home called $1, with no network and nothing of this machine's user but Rust.
in_home() {
  local home=$work/$1
  shift
  mkdir -p "$home"
  bwrap --ro-bind / / --dev /dev --proc /proc --tmpfs /tmp --tmpfs /home --tmpfs "$HOME" --ro-bind "$repo" "$repo" \
    --bind "$CARGO_TARGET_DIR" "$CARGO_TARGET_DIR" --bind "$work" "$work" --bind "$cargo_home" "$cargo_home" \
    --ro-bind-try "$rustup_home" "$rustup_home" --chdir "$home" --unshare-net --unshare-pid --die-with-parent \
    env -i HOME="$home" PATH=/usr/bin:/bin CARGO_HOME="$cargo_home" RUSTUP_HOME="$rustup_home" \
    CARGO_TARGET_DIR="$CARGO_TARGET_DIR" CARGO_NET_OFFLINE=true "$@"
}

# Runs a command in a home, and fails unless it prints the text $1.
expect() {
  local wanted=$1 printed
  shift
  printed=$(in_home "$@" 2>&1) || true
  grep -qF -- "$wanted" <<<"$printed" || {
    printf 'FAILED: %s\ndid not print "%s", but:\n%s\n' "$*" "$wanted" "$printed" >&2
    exit 1
  }
}

add_session() {
  mkdir -p "$work/$1/.claude/projects/-home-dev-project"
  cp "$repo/tests/fixtures/claude-code/plain-1h.jsonl" "$work/$1/.claude/projects/-home-dev-project/one.jsonl"
}

use() {
  local rewarm=$work/$1/.local/bin/rewarm harness
  add_session "$1"
  for harness in claude-code codex opencode pi; do
    in_home "$1" "$rewarm" install "$harness" >/dev/null
  done
  grep -qF "$rewarm" "$work/$1/.claude/skills/rewarm/hooks/hooks.json"
  [ "$(in_home "$1" "$rewarm" doctor | grep -c ': connected')" = 4 ]
  expect "37k tokens on claude-opus-5-6" "$1" "$rewarm" advise --session one
  grep -qF "changelog entry" "$(in_home "$1" "$rewarm" handoff --session one)"
  in_home "$1" "$rewarm" audit --html report.html >/dev/null
  grep -qF "<svg" "$work/$1/report.html"
  echo "$1: ok"
}

# Cargo would take an earlier run's build of a copied crate for current, since that run's copy has not changed.
cargo clean --quiet --manifest-path "$repo/Cargo.toml" --workspace

(cd "$repo" && cargo package --quiet --workspace --locked --allow-dirty --no-verify)
mkdir "$work/crates"
version=$(sed -n 's/^version = "\(.*\)"/\1/p' "$repo/Cargo.toml")
patches=()
for package in "$CARGO_TARGET_DIR"/package/*-"$version".crate; do
  tar -xzf "$package" -C "$work/crates"
  name=$(basename "$package" "-$version.crate")
  [ "$name" = rewarm ] || patches+=(--config "patch.crates-io.$name.path='$work/crates/$name-$version'")
done
diff <(cd "$repo" && git ls-files hooks) <(cd "$work/crates/rewarm-$version" && find hooks -type f | LC_ALL=C sort)
(cd "$work" && cargo install --quiet --debug "${patches[@]}" --path "crates/rewarm-$version" --root packages/.local)
use packages

git clone --quiet "$repo" "$work/clone"
(cd "$work" && cargo install --quiet --debug --locked --git "file://$work/clone" --root git/.local)
use git

expect "https://rustup.rs" script env CARGO_HOME=/nowhere RUSTUP_HOME=/nowhere "$repo/install.sh"
expect "build-essential" script env CC=/nowhere "$repo/install.sh"
with_cargo=(env PATH="/usr/bin:/bin:$(dirname "$(command -v cargo)")")
expect "rewarm held this prompt" script "${with_cargo[@]}" "$repo/install.sh"
add_session script
expect "37k tokens on claude-opus-5-6" script "${with_cargo[@]}" "$repo/install.sh"
[ -f "$work/script/.claude/skills/rewarm/hooks/hooks.json" ]
use script
echo "3 passed, 0 failed"
