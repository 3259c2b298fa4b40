#!/bin/sh
# A team finishes a job on a scratch repository. Git, the queue and the check are real, and a script plays the models.
#
# Usage: run.sh PATH-OF-AGENT-ROOMS
set -eu
here=$(cd "$(dirname "$0")" && pwd)
programs=$(cd "$(dirname "$1")" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Prints a command as a person would type it, and runs it with none of the user's own settings.
show() {
  printf '\n$ %s\n' "$1"
  quietly "$1"
}

quietly() {
  env -i HOME="$scratch" PATH="$here/models:$programs:$PATH" sh -ec "$1"
}

cp -R "$here/project" "$scratch/greeter"
cd "$scratch/greeter"
quietly 'git config --global user.name Demo
  git config --global user.email demo@example.com
  git init --quiet --initial-branch main
  git add .
  git commit --quiet --message "Greet"
  agent-rooms init >/dev/null'

show 'cat agent-rooms.toml'
show 'agent-rooms team run "Rename greet, add shout, and describe both"'
show 'agent-rooms team report'
show 'git merge --quiet team/greeter && git --no-pager log --oneline --first-parent'
show 'sh check.sh && echo passes'
