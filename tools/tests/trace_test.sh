#!/bin/sh
# Usage: trace_test.sh CLFERRY
. "$(dirname "$0")/expect.sh"
clferry=$1
cd "$work" || exit
export LC_ALL=C

follows_conventions "$clferry" trace
exits 2 "$clferry" trace

# Half of the upload hides behind the kernel, and a callback fills half of the gap.
cat >known.json <<'END'
[
{"ph":"M","name":"process_name","pid":1,"tid":0,"args":{"name":"Card"}},
{"ph":"X","name":"blur","cat":"kernel","pid":1,"tid":2000,"ts":5001000,"dur":4000,"args":{"bytes":0,"chunk":7}},
{"ph":"X","name":"upload","cat":"upload","pid":1,"tid":1000,"ts":5000000,"dur":2000,"args":{"bytes":20000000}},
{"ph":"X","name":"drain","cat":"callback","pid":1,"tid":6000,"ts":5005000,"dur":1500,"args":{"bytes":0}},
{"ph":"X","name":"download","cat":"download","pid":1,"tid":3000,"ts":5008000,"dur":2000,"args":{"bytes":50000000}}
]
END
exits 0 "$clferry" trace known.json --svg known.svg
prints '^Card: 4 events$'
prints '^  upload     \|#{13}\.$'
prints '^  kernel     \| {6}=#{26}$'
prints '^ {14}0 -+ 10.000 ms$'
prints '^  upload +1 +2.00 ms +20% +19.07 MiB +10.0$'
prints '^  download +1 +2.00 ms +20% +47.68 MiB +25.0$'
prints '^    blur +1 +4.00 ms +40%$'
prints '^  Overlap  25% '
prints '^   3.00 ms at 5.000 ms, between kernel blur of chunk 7 and download; 50% in'
omits '^.{81}|warning'
mv out known.txt
svg_text() { exits 0 python3 -c 'import sys, xml.etree.ElementTree as x; sys.stdout.buffer.write("".join(x.parse(sys.argv[1]).getroot().itertext()).encode())' "$1"; }
svg_text known.svg
prints '^kernel blur of chunk 7, 4.00 ms$'
prints 'Overlap  25% '

exits 0 "$clferry" trace known.json --from 1ms --to 0.003s
prints '^ {14}1 -+ 3.000 ms$'
prints '^  upload +1 +1.00 ms +50% +9.54 MiB +10.0$'
prints '^  Overlap  100% '
exits 0 "$clferry" trace known.json --from 11
prints 'Nothing ran in that time. The trace is 10.0 ms long'
exits 2 "$clferry" trace known.json --from soon
complains "--from takes a time .* not 'soon'"
exits 2 "$clferry" trace known.json --from 2 --to 1

# The same trace as a pipe gets it, as other tools save it, and from standard input.
sed '$d' known.json | sed '$s/$/,/' >piped.json
{ cat piped.json && echo ']'; } >closed.json
python3 -c 'import json; json.dump({"other": [{"ph": "X"}], "traceEvents": json.load(open("known.json"))}, open("wrapped.json", "w", encoding="utf-8-sig", newline="\r\n"), indent=2, sort_keys=True)'
for file in piped.json closed.json wrapped.json -; do
  exits 0 "$clferry" trace $file <known.json
  diff known.txt out
  omits warning
done

# Release 1.0 wrote no categories.
sed -E 's/"name":"[a-z]+","cat"/"name"/' known.json >old.json
exits 0 "$clferry" trace old.json
prints '^  Overlap  25% '

head -c -30 known.json >cut.json
exits 0 "$clferry" trace cut.json
prints '^Card: 3 events$'
complains 'cut short'
sed '5s/^/a line of a log /' known.json >damaged.json
exits 1 "$clferry" trace damaged.json
prints '^Card: 2 events$'
complains 'damaged: the text at line 5, column 1 is not JSON'
sed 's/"dur":1500/"dur":-1/' known.json >negative.json
exits 0 "$clferry" trace negative.json
complains 'events left out .*: 1$'

# no_trace TEXT CAUSE
no_trace() {
  printf '%s' "$1" >other.json
  exits 1 "$clferry" trace other.json --svg other.svg
  complains "other.json is not a trace from CLFERRY_TRACE: $2"
  [ ! -e other.svg ] || fail 'a picture was written'
}
no_trace '' 'it is empty'
no_trace 'hello' 'the text at line 1, column 1 is not JSON'
no_trace '[{"ph":"M","na' 'it ends before its first event'
no_trace '{"devices": [{"name": "kernel"}]}' 'it has no list of events'
no_trace '[{"ph":"M","name":"process_name"},{"ph":"X","name":"paint","ts":1,"dur":1}]' 'none of its 1 events has a category'
exits 1 "$clferry" trace missing.json
complains 'cannot read missing.json: No such file'
exits 1 "$clferry" trace .
complains 'cannot read .: Is a directory'
exits 2 "$clferry" trace known.json --svg ./known.json
complains 'would overwrite'

sed 's/Card\|blur/]]> <a \& \\u0001\\u001b[2J\\n\\uffff/' known.json >names.json
exits 0 "$clferry" trace names.json --svg names.svg
prints '^\]\]> <a & \?\?\[2J\?.*: 4 events$'
svg_text names.svg
prints '^kernel \]\]> <a & \?\?\[2J\?.* of chunk 7'
