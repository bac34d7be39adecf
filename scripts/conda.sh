#!/usr/bin/env bash
# Installs packages from conda-forge into target/tools. Fails if micromamba is missing.
# usage: scripts/conda.sh PACKAGE[=VERSION]...
set -euo pipefail
tools=$(cd "$(dirname "$0")/.." && pwd)/target/tools

command -v micromamba >/dev/null || {
  echo "micromamba is missing, so these cannot be had from conda-forge: $*" >&2
  exit 1
}
verb=create
[ ! -d "$tools/conda-meta" ] || verb=install
micromamba "$verb" --quiet --yes --prefix "$tools" --channel conda-forge "$@"
