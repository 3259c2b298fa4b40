# shellcheck shell=sh
. ./greeting.sh
shout() { greet "$1" | tr '[:lower:]' '[:upper:]'; }
