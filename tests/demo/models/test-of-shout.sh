#!/bin/sh
. ./shout.sh
test "$(shout world)" = "HELLO, WORLD"
