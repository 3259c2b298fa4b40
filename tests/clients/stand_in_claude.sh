#!/bin/sh
# Takes Claude Code's place on the PATH. It keeps its prompt and arguments, and then does what `script` says.
here=$(dirname "$0")
turn=$(ls "$here" | grep -c '^prompt')
cat >"$here/staged"
echo "$PWD $*" >"$here/arguments$turn"
mv "$here/staged" "$here/prompt$turn"
. "$here/script"
echo '{"type":"system","subtype":"init","session_id":"the-session"}'
echo '{"type":"assistant"}'
echo '{"type":"result","usage":{"input_tokens":7,"cache_read_input_tokens":5,"output_tokens":3}}'
