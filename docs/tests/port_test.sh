#!/bin/sh
# Usage: port_test.sh CMAKE BUILD_DIR LIBDIR PYTHON
# Runs the worked port against an installation, in a folder with the sample that it starts from.
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=tools/tests/expect.sh
. "$here/../../tools/tests/expect.sh"

cd "$work" || exit
exits 0 "$1" --install "$2" --prefix prefix
export PATH="$work/prefix/bin:$PATH" PKG_CONFIG_PATH="$work/prefix/$3/pkgconfig"
cp -r "$here/../../samples" .
"$4" -B "$here/port_test.py" "$here/../cal-porting.md"
