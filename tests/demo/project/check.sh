#!/bin/sh
for test in tests/*.sh; do
  sh "$test" || { echo "$test fails"; exit 1; }
done
