#!/bin/sh
# Usage: installing_test.sh CMAKE BUILD_DIR PYTHON
# `cmake --install`, a wheel and a git URL each give a package that works with nothing of the build.
here=$(cd "$(dirname "$0")" && pwd)
root=$(cd "$here/../.." && pwd)
# shellcheck source=tools/tests/expect.sh
. "$root/tools/tests/expect.sh"
cmake=$1 build=$2 python=$3
cd "$work" || exit
unset LD_LIBRARY_PATH PYTHONPATH

# works FOLDER COMMAND...: that Python has the package, and loads the library from under the folder.
works() {
  folder=$1
  shift
  exits 0 "$@" "$here/round_trip.py"
  prints '^Doubled: \[2, 4, 6\]$'
  prints "^$work/$folder/.*libclferry"
}

# As with --prefix ~/.local, but in a home of our own, whose name has a space.
if "$python" -m site --user-site >/dev/null; then
  exits 0 env HOME="$work/a home" "$cmake" --install "$build" --prefix 'a home/.local'
  works 'a home/.local' env HOME="$work/a home" "$python"
fi

# The system's prefixes, staged. Each package must land in a folder that the system's Python reads.
if [ -x /usr/bin/python3 ] && [ -e /etc/debian_version ]; then
  for prefix in /usr /usr/local; do
    exits 0 env DESTDIR="$work/staged" "$cmake" --install "$build" --prefix $prefix
    site=$(cd staged && echo .$prefix/lib/python*/*-packages)
    exits 0 /usr/bin/python3 -c "import site; assert '${site#.}' in site.getsitepackages()"
    works "staged$prefix" env PYTHONPATH="staged/$site" /usr/bin/python3
  done
fi

# A repository of the sources as they are now, committed or not.
export GIT_CONFIG_GLOBAL=/dev/null
exits 0 git init --bare --initial-branch=main clferry.git
echo "/${build#"$root"/}/" >clferry.git/info/exclude
snapshot() { exits 0 git -C "$root" --git-dir="$work/clferry.git" --work-tree=. "$@"; }
snapshot add --all
snapshot -c user.name=test -c user.email= commit --message=snapshot

# The wheel takes the library that is built already, and pip fetches nothing.
exits 0 env CLFERRY_BUILD_DIR="$build" "$python" -m pip wheel --no-index --no-build-isolation \
  --no-cache-dir --wheel-dir wheels "git+file://$work/clferry.git"
exits 0 ls wheels
prints '^clferry-[0-9.]+-py3-none-.*\.whl$'
omits '-any\.whl'
exits 0 "$python" -m venv --without-pip venv
exits 0 "$python" -m pip --python venv/bin/python install --no-index wheels/*.whl
works venv venv/bin/python
omits '^/usr/.*libfmt'
exits 0 ls venv/lib/*/site-packages/clferry/py.typed
