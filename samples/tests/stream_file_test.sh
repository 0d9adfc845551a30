#!/bin/sh
. "$(dirname "$0")/../../tools/tests/expect.sh"
stream_file=$1

follows_conventions "$stream_file"
takes_a_device "$stream_file" /dev/null

printf 'aabc' >"$work/four bytes"
exits 0 "$stream_file" "$work/four bytes"
prints '^61 a +2  50.00% #{40}$'
prints '^63 c +1  25.00% #{20}$'
prints 'four bytes: 4 bytes, entropy 1.500000 bits per byte$'

exits 0 "$stream_file" /dev/null
prints ': 0 bytes, entropy 0.000000 bits'

# Many chunks and an odd end, from a file and from a pipe, against Python's count.
python3 -c '
import random, sys
block = random.Random(1).randbytes(100_003) + b"uneven" * 999
open(sys.argv[1], "wb").write(block * 191)
for value in sorted(set(block)): print(f"{value:02x}", block.count(value) * 191)
' "$work/large" >"$work/expected"
for command in '"$0" "$1"' 'cat "$1" | "$0" -'; do
  exits 0 sh -c "$command" "$stream_file" "$work/large"
  prints ': 20245427 bytes'
  sed -n 's/^\(..\) . *\([0-9]*\) .*%.*/\1 \2/p' "$work/out" | diff "$work/expected" -
  omits "$(printf '\r')"
done

exits 0 python3 -c 'import pty, sys; pty.spawn(sys.argv[1:])' "$stream_file" "$work/large" </dev/null
prints '\[[# ]{40}\] +[0-9]+%'

exits 1 sh -c '"$0" "$0" >/dev/full' "$stream_file"
complains 'cannot write to standard output: No space'
exits 1 "$stream_file" "$work/missing"
complains 'cannot read .*missing: No such file'
exits 1 "$stream_file" "$work"
complains 'cannot read .*: Is a directory'
exits 2 "$stream_file" one two
