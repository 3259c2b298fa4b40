#!/usr/bin/env bash
# Installs the programs that are named and missing: from Debian, or else from conda-forge into target/tools.
set -euo pipefail
cd "$(dirname "$0")/.."
PATH="$PATH:/usr/sbin:$PWD/target/tools/bin$(printf ':%s' /usr/lib/postgresql/*/bin)"

declare -A packages=(
  [initdb]=postgresql [ip]=iproute2 [pkill]=procps [rg]=ripgrep
  [x86_64-w64-mingw32-gcc]=gcc-mingw-w64-x86-64-win32
)
missing=()
for program in "$@"; do
  command -v "$program" >/dev/null || missing+=("${packages[$program]:-$program}")
done
[ ${#missing[@]} -gt 0 ] || exit 0

if command -v apt-get >/dev/null; then
  sudo=$([ "$(id -u)" = 0 ] || echo sudo)
  $sudo apt-get update -q
  $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -q -y --no-install-recommends "${missing[@]}"
elif command -v micromamba >/dev/null; then
  missing=("${missing[@]/firefox-esr/firefox}")
  micromamba "$([ -d target/tools ] && echo install || echo create)" -q -y -p "$PWD/target/tools" -c conda-forge "${missing[@]}"
else
  echo "Install these, which the tests need: ${missing[*]}" >&2
  exit 1
fi
