#!/usr/bin/env bash
# Formatting, lints, licences, unused dependencies, and whether the code compiles for macOS and Windows.
set -euo pipefail
cd "$(dirname "$0")/.."
tools=$PWD/target/tools
PATH=$PATH:$tools/bin

scripts/need.sh git npm shellcheck
command -v cargo-deny >/dev/null || scripts/conda.sh cargo-deny || cargo install --locked --root "$tools" cargo-deny
command -v cargo-machete >/dev/null || scripts/conda.sh cargo-machete || cargo install --locked --root "$tools" cargo-machete

for manifest in Cargo.toml .fuzz/Cargo.toml; do
  cargo fmt --manifest-path "$manifest" --all --check
  cargo clippy --manifest-path "$manifest" --target-dir target --workspace --all-targets -- -D warnings
done
cargo clippy --test harness -- -D warnings
git ls-files -z '*.sh' .ci/run | xargs -0 shellcheck
npm ci --silent
npm run --silent lint
cargo deny check licenses
cargo-machete

for target in aarch64-apple-darwin x86_64-pc-windows-msvc; do
  if [ ! -d "$(rustc --print target-libdir --target "$target")" ]; then
    # A standard library fits only its own compiler, so both come from there.
    if [ -d "$tools/lib/rustlib/$target" ] || scripts/conda.sh rust=1.96.0 "rust-std-$target=1.96.0"; then
      export RUSTC=$tools/bin/rustc
    else
      echo "Not checked for $target: add it with 'rustup target add $target'."
      continue
    fi
  fi
  # Nothing is linked, so the bundled SQLite needs no C compiler for that system.
  RUSTFLAGS="-D warnings" LIBSQLITE3_SYS_USE_PKG_CONFIG=1 \
    cargo check --quiet --locked --target "$target" --target-dir target/cross
  unset RUSTC
done
