#!/bin/sh
# Usage: install_test.sh CMAKE CC BUILD_DIR LIBDIR SAMPLE
# Installs, moves the installation, and builds an old-style C program against it in every way.
# shellcheck source=tools/tests/expect.sh
. "$(dirname "$0")/../../tools/tests/expect.sh"
cmake=$1 cc=$2 build=$3 libdir=$4 sample=$5
prefix=$work/moved

exits 0 "$cmake" --install "$build" --prefix "$work/first"
mv "$work/first" "$prefix"

printf '#include <CAL/calcl.h>\n#include <cal/cal_ext_counter.h>\nCALcounter counter;\n' >"$work/spellings.c"
exits 0 "$cc" -fsyntax-only -I "$prefix/include" "$work/spellings.c"

flags=$(PKG_CONFIG_PATH="$prefix/$libdir/pkgconfig" pkg-config --cflags --libs clferry-cal)
# shellcheck disable=SC2086 # the flags are several words
exits 0 "$cc" "$sample" $flags -o "$work/relinked"
exits 0 "$prefix/bin/clferry" run "$work/relinked"
prints 'halved'

cat >"$work/CMakeLists.txt" <<END
cmake_minimum_required(VERSION 3.25)
project(old LANGUAGES C)
find_package(clferry REQUIRED)
add_executable(old "$sample")
target_link_libraries(old PRIVATE clferry::cal)
END
exits 0 "$cmake" -S "$work" -B "$work/build" -DCMAKE_PREFIX_PATH="$prefix" -DCMAKE_C_COMPILER="$cc"
exits 0 "$cmake" --build "$work/build"
exits 0 "$work/build/old"
prints 'halved'
