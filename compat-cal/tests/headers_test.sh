#!/bin/sh
# Usage: headers_test.sh CC CXX INCLUDE_DIR SOURCE
# Compiles SOURCE, and each header alone, in the oldest and newest dialects of C and C++.
set -eu
cc=$1 cxx=$2 include=$3 source=$4

compile() {
  "$@" -pedantic-errors -Wall -Wextra -Werror -I "$include" -I "$include/CAL" -c -o /dev/null
}

for dialect in c89 c99 c17; do compile "$cc" -x c -std=$dialect "$source"; done
for dialect in c++98 c++11 c++20; do compile "$cxx" -x c++ -std=$dialect "$source"; done
for header in cal.h calcl.h calcl_ext.h cal_ext.h cal_ext_counter.h; do
  compile "$cc" -x c -std=c89 "$include/cal/$header"
done
compile "$cc" -x c -std=c99 -DCL_TARGET_OPENCL_VERSION=120 "$include/cal/cal_ext_opencl.h"

# A call of calModuleGetFuncInfo gets the whole struct only where the header's body is inlined.
for compiler in "$cc" $(command -v clang); do
  for flags in '-x c -std=c89 -O0' '-x c -O2' '-x c++ -O0' '-x c++ -std=c++98 -O2'; do
    echo "$compiler $flags"
    # shellcheck disable=SC2086 # the flags are several words
    printf '#include "cal.h"\nint ask(CALfuncInfo* i) { return calModuleGetFuncInfo(i, 1, 2, 3); }\n' |
      "$compiler" $flags -Wall -Wextra -Werror -I "$include/CAL" -S -o - - | grep -q calExtGetProc
  done
done
echo "The CAL headers compile as C89 to C17 and as C++98 to C++20."
