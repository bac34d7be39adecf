#!/usr/bin/env bash
# Makes sure that programs are there. As root on Debian it installs them; otherwise it says what to install.
# usage: scripts/need.sh PROGRAM[=PACKAGE]...
set -euo pipefail

packages=()
for wanted in "$@"; do
  command -v "${wanted%=*}" >/dev/null || packages+=("${wanted#*=}")
done
[ ${#packages[@]} -gt 0 ] || exit 0

if [ "$(id -u)" = 0 ] && command -v apt-get >/dev/null; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${packages[@]}" >/dev/null
else
  echo "Install these first, for example with 'sudo apt install': ${packages[*]}" >&2
  exit 1
fi
