#!/bin/sh
# Usage: fuzz.sh PROGRAM COMPILER_ARGUMENT...
# Builds a libFuzzer target and runs it briefly, with the flags in FUZZER_OPTIONS.
set -eu
program=$1
shift

if ! echo 'extern "C" int LLVMFuzzerTestOneInput() { return 0; }' |
  clang++ -x c++ -fsanitize=fuzzer,address - -o "$program" 2>/dev/null; then
  echo "Skipped: libFuzzer needs clang++ and its runtime libraries."
  exit 77
fi
clang++ -std=c++20 -gline-tables-only -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
  "$@" -lfmt -o "$program"
# shellcheck disable=SC2086 # the options are several words
"$program" -seed=1 -max_total_time=5 -verbosity=0 -print_final_stats=1 \
  -artifact_prefix="$program-" $FUZZER_OPTIONS
