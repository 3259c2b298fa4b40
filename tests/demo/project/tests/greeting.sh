#!/bin/sh
. ./greeting.sh
test "$(greet world)" = "Hello, world"
