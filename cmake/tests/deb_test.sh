#!/bin/sh
# The .deb declares what it needs, takes no other package's files, and works. It is unpacked and not
# installed, so that the system stays as it is. See installation.sh for the arguments.
# shellcheck source=cmake/tests/installation.sh
. "$(dirname "$0")/installation.sh"

if ! command -v dpkg-shlibdeps >/dev/null; then
  echo "Skipped: a .deb needs Debian's dpkg-shlibdeps."
  exit 77
fi
pack DEB
exits 0 dpkg-deb --raw-extract packed/clferry_*.deb unpacked

find unpacked/usr ! -type d | sed 's/^unpacked//' >files
xargs -d '\n' dpkg-query --search <files 2>/dev/null | grep -v '^clferry:' >clashes || true
exits 0 cat clashes
omits .
exits 0 cat files
omits "^/usr/$libdir/libOpenCL"
exits 0 cat unpacked/DEBIAN/shlibs
omits OpenCL

exits 0 dpkg-deb --field packed/clferry_*.deb Depends
prints 'opencl-dev'
# Ours are not in Debian's database; libOpenCL.so.1 must come from there although we ship one too.
for library in $(dynamic_entries NEEDED unpacked/usr | grep -Ev '^lib(clferry|atical)'); do
  owners=$(dpkg-query --search "*/$library" | sed 's/:.*//; s/[.+]/[&]/g' | paste -s -d '|')
  prints "(^|, )(${owners:?no package has $library})( |,|\$)"
done

works "$work/unpacked/usr"
