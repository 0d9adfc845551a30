#!/bin/sh
# Usage: header_test.sh INCLUDE_DIR
# The C header is valid C99 and C++98, its structs can grow, and the C++ header points to it.
. "$(dirname "$0")/../../../tools/tests/expect.sh"
header=$1/clferry/clferry.h
set -- -fsyntax-only -I "$1" -DCLFERRY_DEFAULT_OPENCL_VERSION=120 -Wall -Wextra -Werror -pedantic-errors
cd "$work" || exit

echo '#include <clferry/clferry.h>' >uses_c
exits 0 "$CC" -x c -std=c99 -Wstrict-prototypes "$@" uses_c
exits 0 "$CXX" -x c++ -std=c++98 "$@" uses_c

# The size of these types differs between compilers of one system.
exits 1 grep -E '^[^*/]*\<(long|bool|_Bool|wchar_t)\>' "$header"

# Every struct begins with its size, and ends without padding that a new field could fall into.
awk '/^typedef struct .* \{$/ { name = $3; next }
     name && /^}/ {
       printf "static_assert(offsetof(%s, struct_size) == 0);\n", name
       printf "static_assert(offsetof(%s, %s) + sizeof(%s::%s) == sizeof(%s));\n", name, last, name, last, name
       name = "" }
     name && /^  [a-z].*;/ { last = $0; sub(/(\[.*\])?;.*/, "", last); sub(/.* /, "", last) }' \
  "$header" >layout
exits 0 grep -c 'clferry_options, compute_queue' layout
exits 0 "$CXX" -x c++ -std=c++20 "$@" -include uses_c layout

# The same as Microsoft's compiler for 32-bit Windows sees it, where Clang can stand in for that.
if command -v clang >/dev/null && [ -e /usr/include/CL/cl.h ]; then
  mkdir opencl && ln -s /usr/include/CL opencl/CL
  exits 0 clang --target=i686-pc-windows-msvc -ffreestanding -isystem opencl -x c++ -std=c++20 "$@" \
    -include uses_c layout
else
  echo "The check for Windows is left out: it needs Clang, and OpenCL's headers in /usr/include."
fi

echo '#include <clferry/clferry.hpp>' >uses_cpp
for language in 'c -std=c99' 'c++ -std=c++98' 'c++ -std=c++17'; do
  # shellcheck disable=SC2086
  exits 1 "$CXX" -x $language -fsyntax-only -I "${header%/*/*}" uses_cpp
  complains 'needs C\+\+20.*<clferry/clferry.h>'
  [ "$(grep -c 'error:' "$work/err")" -eq 1 ] || fail "there is more than one error"
done
