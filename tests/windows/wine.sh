#!/usr/bin/env bash
# Runs a Windows program under Wine, in a prefix of its own under target/. It can be cargo's runner.
#
#   tests/windows/wine.sh PROGRAM.exe ARGUMENT...
#
# WINDOWS_GIT may name a directory with a git.exe, which is then on the program's PATH.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
scratch=$(dirname "$(dirname "$here")")/target/wine

export WINEPREFIX=$scratch/prefix WINEDEBUG=${WINEDEBUG:--all}
# Wine takes the encoding of file names and arguments from the locale.
export LC_ALL=C.UTF-8
# Without these, Wine offers to download .NET and a browser engine, and adds to the desktop's menus.
export WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe='
unset DISPLAY WAYLAND_DISPLAY

# Debian's `wine` is a script that complains on stderr if there is no 32-bit Wine.
wine=$(command -v /usr/lib/wine/wine64 || command -v wine)

make_prefix() {
  "$wine" wineboot --init
  "$wine" winecfg -v win10
  wineserver --wait
  x86_64-w64-mingw32-gcc -shared -O2 -o "$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll" \
    "$here/bcryptprimitives.c" -ladvapi32
  touch "$WINEPREFIX/is-ready"
}

mkdir -p "$scratch"
(
  flock 9
  [ -e "$WINEPREFIX/is-ready" ] || make_prefix 9>&- </dev/null >&2
) 9>"$scratch/lock"

if [ -n "${WINDOWS_GIT:-}" ]; then
  [ -f "$WINDOWS_GIT/git.exe" ] || { echo "WINDOWS_GIT is $WINDOWS_GIT, which has no git.exe" >&2; exit 1; }
  git_dir=$(realpath "$WINDOWS_GIT")
  export WINEPATH="Z:${git_dir//\//\\}${WINEPATH:+;$WINEPATH}"
fi

# The first program of a session starts Wine's services, which would inherit its output and keep a pipe open.
"$wine" cmd /c exit </dev/null >/dev/null 2>&1
exec "$wine" "$@"
