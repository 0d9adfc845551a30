# shellcheck shell=sh
# Sourced by the test of each package, whose arguments are: CMAKE CPACK BUILD_DIR LIBDIR OPENCL_CLIENT
here=$(cd "$(dirname "$0")" && pwd)
root=$here/../..
# shellcheck source=tools/tests/expect.sh
. "$root/tools/tests/expect.sh"
cmake=$1 cpack=$2 build=$3 libdir=$4 opencl_client=$5
cd "$work" || exit
unset LD_LIBRARY_PATH
cp -r "$here/consumer" "$here/c_consumer" "$root"/samples/first_stream*.c* "$root/samples/cal" .

# pack GENERATOR: leaves the package in packed/.
pack() { exits 0 "$cpack" --config "$build/CPackConfig.cmake" -G "$1" -B "$work/packed"; }

# dynamic_entries TAGS FOLDER: the values of those entries in all programs and libraries.
dynamic_entries() {
  find "$2" -type f \( -name '*.so*' -o -path '*/bin/*' \) -exec readelf -d {} + |
    sed -En "s/.*\(($1)\).*\[(.*)\]/\2/p" | tr : '\n' | sort -u
}

# with_flags_of PREFIX PACKAGE COMMAND...: xargs reads the escapes in a path with a space.
with_flags_of() {
  PKG_CONFIG_PATH="$1/$libdir/pkgconfig" pkg-config --cflags --libs "$2" >flags
  shift 2
  exits 0 xargs "$@" <flags
  omits .
}

# works PREFIX: an installation does its main jobs, found in each way, with nothing from the build.
works() {
  prefix=$1
  exits 0 dynamic_entries 'RPATH|RUNPATH' "$prefix"
  prints '^\$ORIGIN'
  omits '^([^$]|$)'
  exits 0 sh "$here/exports.sh" check "$prefix/$libdir"
  for program in "$prefix"/bin/*; do exits 0 "$program" --version; done
  exits 0 ls "$prefix/share/man/man1/clferry.1" "$prefix/share/doc/clferry/copyright"

  exits 0 "$cmake" -S consumer -B consumer/build -DCMAKE_PREFIX_PATH="$prefix" \
    -DFIND_CLFERRY="$build/docs/examples/find_package.cmake"
  exits 0 "$cmake" --build consumer/build
  exits 0 consumer/build/my_program
  prints '^Doubled'
  exits 0 consumer/build/old_program
  prints 'halved'

  with_flags_of "$prefix" clferry "$CXX" -std=c++20 -Wall -Wextra first_stream.cpp -o new
  exits 0 env LD_LIBRARY_PATH="$prefix/$libdir" ./new
  prints '^Doubled'
  exits 0 "$cmake" -S c_consumer -B c_consumer/build -DCMAKE_PREFIX_PATH="$prefix" \
    -DFIND_CLFERRY="$build/docs/examples/find_package.cmake"
  exits 0 "$cmake" --build c_consumer/build
  exits 0 c_consumer/build/with_c_target
  prints '^Doubled'
  with_flags_of "$prefix" clferry "$CC" -std=c99 -Wall -Wextra first_stream_c.c -o new_in_c
  exits 0 env PYTHONPATH="$prefix/lib/python3/dist-packages" python3 "$root/python/tests/round_trip.py"
  prints '^Doubled'
  prints "^$prefix/$libdir/libclferry"

  with_flags_of "$prefix" clferry-cal "$CC" cal/first_kernel.c -o old
  exits 0 "$prefix/bin/clferry" run -- ./old
  prints 'halved'

  printf '#include <CAL/calcl.h>\n#include <cal/cal_ext_counter.h>\nCALcounter counter;\n' >spellings.c
  exits 0 "$CC" -fsyntax-only -I "$prefix/include" spellings.c

  # As a layer, and through the front of the loader.
  for ignored in LD_LIBRARY_PATH OPENCL_LAYERS; do
    exits 0 env CLFERRY_PATH=staged "$prefix/bin/clferry" run --accelerate --summary -- \
      env -u $ignored "$opencl_client" libOpenCL.so.1 finish
    complains '^  writes +taken over +1 +8 MiB '
    complains '^  reads +taken over +1 +8 MiB '
  done
}
