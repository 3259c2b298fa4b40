#!/bin/sh
# Takes Claude Code's place. The lead plans four tasks for each job, the reviewer approves, and a worker adds a file.
# Any command here may be killed, and the turn must then fail.
set -e
prompt=$(cat)
id=$(printf '%s\n' "$prompt" | sed -n 's/^{"task":{"id":"\([^"]*\)".*/\1/p')

plan() {
  job=$(printf '%s\n' "$prompt" | sed -n 's/.*Job number \([0-9][0-9]*\).*/j\1/p')
  [ -n "$job" ]
  # The tasks are there already if the last turn was killed after it had added them.
  agent-rooms task show team "$job-plain" || agent-rooms call add_tasks '{"tasks": [
    {"id": "'"$job"'-plain", "text": "Work", "paths": ["work/'"$job"'-plain"]},
    {"id": "'"$job"'-sloppy", "text": "Work", "needs": ["'"$job"'-plain"]},
    {"id": "'"$job"'-1-shares", "text": "Work"},
    {"id": "'"$job"'-2-shares", "text": "Work"}]}'
}

work() {
  content="done"
  case $id in
    # Its first try fails the check.
    *-sloppy) [ -e "work/$id" ] || content=broken ;;
    # These conflict with each other.
    *-shares) echo "$id" >shared.txt ;;
  esac
  echo "$content" >"work/$id"
}

case $AGENT_COMM_AGENT_NAME:$id in
  lead:*) case $prompt in *"turn the job into tasks"*) plan >&2 ;; esac ;;
  *:) ;;
  rev:*) agent-rooms task "done" team "$id" >&2 ;;
  *)
    work
    agent-rooms task "done" team "$id" --note "Do $id" >&2
    ;;
esac
echo '{"type":"system","subtype":"init","session_id":"the-session"}'
echo '{"type":"assistant"}'
echo '{"type":"result"}'
