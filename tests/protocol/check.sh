#!/usr/bin/env bash
# Checks the model of the write protocol with Spin. Then removes each safeguard from the model in turn, and fails unless
# Spin finds a fault without it.
set -euo pipefail
model=$(realpath "$(dirname "$0")/write.pml")
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cd "$scratch"

# Arguments: macros for the model, flags for the compiler, and flags for the search.
search() {
  local macros
  read -ra macros <<<"$1"
  spin "${macros[@]/#/-D}" -a "$model"
  cc -O1 -w "$2" -DMEMLIM=4096 -o pan pan.c
  ./pan "$3" -m1000 -w25 >report
}

must_hold() {
  search "${@:2}"
  if ! grep -q 'errors: 0' report || grep -qE 'not completed|too small' report; then
    cat report
    exit 1
  fi
  echo "$1 in any of $(awk '/states, stored/ { print $1 }' report) states"
}

must_hold "Nothing is lost, repeated or overwritten" WHOLE -DSAFETY -n
must_hold "Nobody is held up" TWO_WRITERS -DNP -l
must_hold "On Windows, nothing is lost and no wait is endless" "WINDOWS TWO_WRITERS" -DSAFETY -n
must_hold "On Windows, nobody tries for ever" "WINDOWS TWO_WRITERS" -DNP -l

for guard in $(grep -o 'WITHOUT_[A-Z_]\+' "$model" | sort -u); do
  search "$guard" -DSAFETY -n
  fault=$(grep -m1 -oE 'assertion violated.*|invalid end state \(.*' report) || { echo "$guard: Spin found no fault"; exit 1; }
  echo "$guard: $fault"
done
