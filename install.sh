#!/bin/sh
# Builds rewarm, puts it in PREFIX/bin (default ~/.local/bin) and connects it to the coding agents that it finds.
set -eu

repo=$(cd "$(dirname "$0")" && pwd)
prefix=${PREFIX:-$HOME/.local}
own_path=$PATH
PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin

missing=
if ! cargo --version >/dev/null 2>&1; then
  echo "rewarm is built with Rust, which is missing. Get it from https://rustup.rs and run this again." >&2
  missing=yes
fi
if ! "${CC:-cc}" --version >/dev/null 2>&1; then
  echo "rewarm needs a C compiler, which is missing. Install one and run this again:
  Debian, Ubuntu   sudo apt install build-essential
  Fedora           sudo dnf install gcc
  macOS            xcode-select --install" >&2
  missing=yes
fi
[ -z "$missing" ] || exit 1

if [ ! -w "$repo" ] && [ -z "${CARGO_TARGET_DIR:-}" ]; then
  CARGO_TARGET_DIR=$(mktemp -d)
  export CARGO_TARGET_DIR
  trap 'rm -rf "$CARGO_TARGET_DIR"' EXIT
fi

echo "Building rewarm. The first build takes about 4 minutes on 2 cores, and less on more."
if ! PATH=$PATH:$prefix/bin cargo install --quiet --locked --force --no-track --path "$repo" --root "$prefix"; then
  echo "The build failed. If it asks for a newer Rust, run: rustup update stable" >&2
  exit 1
fi
rewarm=$prefix/bin/rewarm
echo "Installed $rewarm"
case :$own_path: in
  *:"$prefix/bin":*) ;;
  *) echo "The hooks work as it is. To run rewarm yourself, add $prefix/bin to your PATH." ;;
esac

echo
status=0
"$rewarm" install || status=$?
echo
"$rewarm" advise --newest 2>/dev/null || "$rewarm" demo
exit "$status"
