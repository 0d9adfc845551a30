#!/bin/sh
# Usage: run_test.sh CLFERRY CC LIBRARY_DIR
# shellcheck source=tools/tests/expect.sh
. "$(dirname "$0")/expect.sh"
clferry=$1 cc=$2 libraries=$3
cd "$work"

follows_conventions "$clferry" run
exits 2 "$clferry" run
exits 0 "$clferry" run --summary true
complains 'no CAL call; .*add --accelerate'

exits 0 "$clferry" run -- printf '[%s]' 'two words' --help ''
prints '^\[two words\]\[--help\]\[\]$'
exits 42 "$clferry" run sh -c 'exit 42'
# shellcheck disable=SC2016
exits 143 "$clferry" run sh -c 'kill -TERM $$'
exits 127 "$clferry" run no-such-program
complains "cannot start 'no-such-program'"

printf '#! /no/such/shell -e\n' >script
printf '#!/bin/sh\r\ntrue\r\n' >from_windows
echo 'int main(void) { return 0; }' >linked.c
exits 0 "$cc" linked.c -o linked -Wl,--dynamic-linker=/no/such/ld.so
chmod +x script from_windows
exits 126 "$clferry" run ./script
complains "cannot start './script': its interpreter '/no/such/shell' does not exist"
exits 126 env PATH="$work" "$clferry" run script
complains "its interpreter '/no/such/shell' does not exist"
exits 126 "$clferry" run ./from_windows
complains 'ends as on Windows'
exits 126 "$clferry" run ./linked
complains 'dynamic linker that it names is missing'

printf '\177ELF\001\001\001' >old32
chmod +x old32
exits 126 "$clferry" run ./old32
complains '32-bit program.*of a 32-bit build'
exits 126 env PATH="$work" "$clferry" run old32
complains '32-bit'

# A program tied to another libaticalrt.so, by an RPATH and by a full path given to dlopen.
mkdir amd
echo 'int calGetVersion(unsigned* a, unsigned* b, unsigned* c) { return *a = *b = *c = 0; }' >amd.c
cat >old.c <<'END'
#include <dlfcn.h>
#include <stdio.h>
int calGetVersion(unsigned*, unsigned*, unsigned*);
int main(int argc, char** argv) {
  unsigned major, minor, build;
  calGetVersion(&major, &minor, &build);
  printf("CAL %u.%u, %s\n", major, minor, dlopen(argv[1], RTLD_NOW) ? "compiler" : "no compiler");
  return 0;
}
END
exits 0 "$cc" -shared -fPIC amd.c -o amd/libaticalrt.so
exits 0 "$cc" old.c -o old -Lamd -laticalrt -ldl -Wl,--disable-new-dtags,-rpath,"$work/amd"
exits 0 ./old "$work/amd/libaticalcl.so"
prints '^CAL 0.0, no compiler$'
exits 0 "$clferry" run sh -c "'$clferry' run ./old '$work/amd/libaticalcl.so'"
prints '^CAL 1.4, compiler$'
exits 127 "$clferry" run old
complains "write './old'"

# The libraries' first names.
mv amd/libaticalrt.so amd/libamdcalrt.so
exits 0 "$cc" old.c -o older -Lamd -lamdcalrt -ldl
exits 0 "$clferry" run ./older libamdcalcl.so
prints '^CAL 1.4, compiler$'

# A library with a few KiB of static thread-local data, as allocators have.
echo '__thread char cache[4096]; int touch(void) { return cache[1]++; }' >tls.c
echo 'int touch(void); int main(void) { return touch(); }' >uses_tls.c
exits 0 "$cc" -shared -fPIC -ftls-model=initial-exec tls.c -o libtls.so
exits 0 "$cc" uses_tls.c "$work/libtls.so" -o uses_tls
exits 0 "$clferry" run ./uses_tls

# An installation may move, also to a path with a space.
moved="$work/moved here"
mkdir -p "$moved/bin"
cp "$clferry" "$moved/bin"
ln -s "$libraries" "$moved/$(basename "$libraries")"
exits 0 "$moved/bin/clferry" run ./old libaticalcl.so
prints '^CAL 1.4, compiler$'
mv "$moved" "$work/at 10:30"
for option in -- --accelerate; do
  exits 1 "$work/at 10:30/bin/clferry" run $option true
  complains 'cannot take a path with a colon'
done
