#!/usr/bin/env bash
# Builds rewarm for Windows and uses it under Wine, in a throwaway prefix with no network: install, a hold, a handoff
# with /clear, and uninstall. No harness runs here; the script sends their events.
set -euo pipefail

repo=$(cd "$(dirname "$0")/.." && pwd -P)
tools=$repo/target/tools
target=x86_64-pc-windows-gnu
cd "$repo"

scripts/need.sh bwrap=bubblewrap jq python3 wine "x86_64-w64-mingw32-gcc=gcc-mingw-w64-x86-64"
[ -x "$tools/bin/pwsh" ] || scripts/conda.sh powershell

build=(build --quiet --locked --package rewarm --target "$target" --target-dir target/windows)
if [ -d "$(rustc --print target-libdir --target "$target")" ]; then
  cargo "${build[@]}"
else
  # conda-forge has the standard library for Microsoft's linker only, so the one for MinGW is built from its source.
  rustlib=$tools/lib/rustlib
  [ -d "$rustlib/src" ] || scripts/conda.sh rust=1.96.0 rust-src=1.96.0
  mkdir -p "$rustlib/$target/lib"
  for start in rsbegin rsend; do
    RUSTC_BOOTSTRAP=1 "$tools/bin/rustc" --target "$target" --emit obj -o "$rustlib/$target/lib/$start.o" \
      "$rustlib/src/rust/library/rtstartup/$start.rs"
  done
  RUSTC_BOOTSTRAP=1 RUSTC=$tools/bin/rustc "$tools/bin/cargo" "${build[@]}" -Zbuild-std
fi

# Not under /tmp, which the sandbox hides.
work=$(mktemp -d /var/tmp/rewarm-windows.XXXXXX)
trap 'rm -rf "$work"' EXIT
cp "target/windows/$target/debug/rewarm.exe" "$work"
# Rust takes random numbers from a library that Windows 10 has and Wine 8 lacks.
x86_64-w64-mingw32-gcc -shared -x c - -o "$work/bcryptprimitives.dll" -ladvapi32 <<'C'
#include <windows.h>
#include <ntsecapi.h>
BOOL WINAPI ProcessPrng(PBYTE bytes, SIZE_T size) { return RtlGenRandom(bytes, size); }
C

bwrap --ro-bind / / --dev /dev --proc /proc --tmpfs /tmp --tmpfs /run --tmpfs /home --tmpfs "$HOME" \
  --ro-bind "$repo" "$repo" --bind "$work" "$work" --chdir "$work" \
  --unshare-net --unshare-pid --unshare-ipc --die-with-parent \
  env -i HOME="$work" LANG=C.UTF-8 PATH="/usr/bin:/bin:$tools/bin" \
  "$repo/tests/windows/scenes.sh"
