#!/bin/sh
. "$(dirname "$0")/../../tools/tests/expect.sh"
overlap=$1

follows_conventions "$overlap"

exits 0 env LC_ALL=C "$overlap" -x 2M -i 2 -s 1 -l -t --timeline "$work/timeline.svg"
prints '^Device  .'
for method in naive mapped pinned stream; do
  prints "^$method +[0-9.]+ +[0-9.]+ +[0-9.]+x +([0-9]+%|-)( +[0-9.]+){5}$"
  prints "^$method loop 0: .*skipped"
  prints "^$method loop 2: [0-9.]+ ms$"
done
prints '^naive .* 1.00x +(0%|-) '
prints '^  kernel +\|.*[#=.]'
exits 0 python3 -c 'import sys, xml.dom.minidom as x; print(x.parse(sys.argv[1]).toprettyxml())' \
  "$work/timeline.svg"
prints 'stream, [0-9.]+ ms'

# AMD's flags, short and long, with sizes that are rounded.
exits 0 "$overlap" -e -q -n -k 3 -x 70000 -w 2 -I 2 -I 3 -i 1 -s 0
[ "$(cat "$work/out")" = 'Passed!' ] || fail 'more than the verdict was printed'
exits 0 "$overlap" --verify --noOverlap --kernelLoops 0 --size 1 --wavefronts 1 --inMemFlag 4 \
  --iterations 1 --skip 0 --platformId 0 --deviceId 0
prints '^Job +1 KiB through a kernel of 0 passes'

exits 2 "$overlap" -i 0
complains "--iterations takes a whole number from 1 to [0-9]+, not '0'"
exits 2 "$overlap" -x plenty
complains '--size.*plenty'
exits 2 "$overlap" -I 0 -I 2
exits 2 "$overlap" -I 5
takes_a_device "$overlap"
exits 1 "$overlap" --device GPU -d 99
complains 'no device 99'
exits 1 "$overlap" -p 99
complains 'no platform 99'
if [ "$(od -An -j4 -N1 -tu1 "$overlap")" -eq 2 ]; then # A 64-bit program, by its ELF header.
  exits 1 "$overlap" -x 4096G
  complains 'holds at most'
else
  exits 2 "$overlap" -x 4096G
  complains 'too large'
fi
exits 1 "$overlap" -x 1K -i 1 -s 0 -k 1 --timeline "$work/missing/timeline.svg"
prints 'Every result was right'
complains 'cannot write .*timeline.svg: No such file'

# On a CPU, the stream works in place on a plain std::vector.
exits 0 "$overlap" -x 1K -i 1 -s 0 -k 1
if grep -q '^Device .*(CPU)$' "$work/out"; then
  exits 0 "$overlap" -x 40M -i 1 -s 0 -k 1
  prints '^stream: .* zero-copy path'
fi
