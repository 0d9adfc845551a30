#!/bin/sh
# Installs, moves the installation, and builds and runs a program against it in both ways.
set -eux
cmake=$1 build=$2 libdir=$3 program=$4
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"$cmake" --install "$build" --prefix "$work/first" >/dev/null
prefix=$work/moved
mv "$work/first" "$prefix"
for tool in "$prefix"/bin/*; do "$tool" --version; done

"$cmake" -S "$(dirname "$0")/consumer" -B "$work/consumer" -DCMAKE_PREFIX_PATH="$prefix" \
  -DPROGRAM="$program" >/dev/null
"$cmake" --build "$work/consumer"
"$work/consumer/consumer"

flags=$(PKG_CONFIG_PATH="$prefix/$libdir/pkgconfig" pkg-config --cflags --libs clferry)
# shellcheck disable=SC2086 # the flags are several words
"$CXX" -std=c++20 -Wall -Wextra -Werror "$program" $flags -o "$work/plain" 2>"$work/said"
test ! -s "$work/said"
LD_LIBRARY_PATH="$prefix/$libdir" "$work/plain"
