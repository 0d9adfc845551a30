#!/bin/sh
# Usage: fetch_content_test.sh CMAKE BUILD_DIR
# A project that fetches the sources from a git URL gets the libraries, and needs nothing else.
here=$(cd "$(dirname "$0")" && pwd)
root=$(cd "$here/../.." && pwd)
# shellcheck source=tools/tests/expect.sh
. "$root/tools/tests/expect.sh"
cmake=$1 build=$2
cd "$work" || exit
cp -r "$here/consumer" "$here/c_consumer" "$root"/samples/first_stream*.c* "$root/samples/cal" .

# A repository of the sources as they are now, committed or not.
export GIT_CONFIG_GLOBAL=/dev/null
exits 0 git init --bare --initial-branch=main clferry.git
echo "/${build#"$root"/}/" >clferry.git/info/exclude
snapshot() { exits 0 git -C "$root" --git-dir="$work/clferry.git" --work-tree=. "$@"; }
snapshot add --all
snapshot -c user.name=test -c user.email= commit --message=snapshot

# With Clang, so that a second compiler builds and links the library.
if command -v clang++ >/dev/null; then export CC=clang CXX=clang++; fi
set --
for package in GTest benchmark boost_program_options MPI PkgConfig CUDAToolkit Python3 Doxygen; do
  set -- "$@" -DCMAKE_DISABLE_FIND_PACKAGE_$package=ON
done
# BUILD_TESTING is the fetching project's own.
exits 0 "$cmake" -S consumer -B build -G 'Unix Makefiles' "$@" -DBUILD_TESTING=ON \
  -DFIND_CLFERRY="$build/docs/examples/FetchContent.cmake" -DCLFERRY_URL="file://$work/clferry.git"

# A project that enables only C. Building it would compile the same library again.
exits 0 "$cmake" -S c_consumer -B c_build "$@" \
  -DFIND_CLFERRY="$build/docs/examples/FetchContent.cmake" -DCLFERRY_URL="file://$work/clferry.git"

exits 0 "$cmake" --build build --target help
prints '^\.\.\. aticalrt$'
omits 'test|bench|strict|clferry_command|stream_file|package|reference'

exits 0 "$cmake" --build build --target my_program
exits 0 build/my_program
prints '^Doubled'
