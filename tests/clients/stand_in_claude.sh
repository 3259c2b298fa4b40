#!/bin/sh
# Takes Claude Code's place on the PATH. It keeps its prompt and arguments, and then does what `script` says.
here=$(dirname "$0")
turn=0
while [ -e "$here/prompt$turn" ]; do turn=$((turn + 1)); done
cat >"$here/staged"
echo "$PWD $*" >"$here/arguments$turn"
mv "$here/staged" "$here/prompt$turn"
. "$here/script"
echo '{"type":"system","subtype":"init","session_id":"the-session"}'
echo '{"type":"assistant"}'
echo '{"type":"result","usage":{"input_tokens":7,"cache_read_input_tokens":5,"output_tokens":3}}'
