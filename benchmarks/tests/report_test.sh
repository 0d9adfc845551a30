#!/bin/sh
# What scripts/bench-report makes of known figures.
. "$(dirname "$0")/../../tools/tests/expect.sh"
report=$(dirname "$0")/../../scripts/bench-report

# run NAME MICROSECONDS COUNTERS
run() {
  printf '{"run_name": "%s/iterations:1/manual_time", "run_type": "iteration", "real_time": %s, %s}' "$@"
}
results() {
  printf '{"context": {"clferry": "1.0.0", "device": "Test GPU", "driver": "7", "num_cpus": 2,
    "path": "staged: because", "skipped cuda": "none here"}, "benchmarks": [%s]}' "$1"
}
results "$(run upload/ordinary/4KiB 20.0 '"GBps": 0.2, "opencl_GBps": 0.4, "vs_opencl": 0.5'),
  $(run upload/ordinary/1GiB 1.0 '"GBps": 40.0, "opencl_GBps": 5.0, "vs_opencl": 8.0,
    "pinned_GBps": 50.0, "vs_pinned": 0.8')" >"$work/known.json"
exits 0 "$report" "$work/known.json"
prints '^Test GPU, 7, 2 CPU cores'
prints '^Skipped cuda: none here'
prints '^\| `upload/ordinary/1GiB` \| 40.0 GB/s \| 5.00 GB/s \(\*\*8.00\*\*\) \| 50.0 GB/s \(\*\*0.800\*\*\) \|$'
prints 'ordinary, 1 GiB, against plain pinned \| 0.800 \|.* 0.88 \(missed\)'
prints 'plus 5% \| 9.50 \| `upload/ordinary/4KiB` \| ≤ 10 \|'
prints 'from 1 MiB, against the driver \| 8.00 \|.* 2 \|$'

results "$(run cal_latency/launch/100 1500.0 '"opencl_us": 300.0, "vs_opencl": 0.2')" >"$work/cal.json"
exits 0 "$report" "$work/known.json" "$work/cal.json"
prints 'burst: µs added \| 12.0 \|.* 10 \(missed\)'
sed 's/1500.0/500.0/' "$work/cal.json" >"$work/fast.json"
sed 's/1500.0/1000.0/' "$work/cal.json" >"$work/middle.json"
exits 0 "$report" "$work/cal.json" "$work/fast.json" "$work/middle.json"
prints 'burst: µs added \| 8.00 \|'
sed 's/Test GPU/Other GPU/' "$work/cal.json" >"$work/other.json"
exits 1 "$report" "$work/known.json" "$work/other.json"
complains 'other.json comes from Other GPU'

printf '%s\n' before '<!-- measured: cases upload/.*GiB -->' stale '<!-- end -->' after >"$work/page.md"
cp "$work/page.md" "$work/original.md"
exits 1 "$report" "$work/cal.json" --update "$work/page.md"
complains "nothing for 'cases upload"
exits 0 cmp "$work/page.md" "$work/original.md"
exits 0 "$report" "$work/known.json" --update "$work/page.md"
exits 0 cat "$work/page.md"
prints '^before$'
prints '^\| `upload/ordinary/1GiB` \| 40.0 GB/s'
prints '^after$'
omits 'stale|4KiB'

on_cores() {
  run "cores/$1/$2/1GiB" 1.0 "\"GBps\": $3.0, \"cpu_ms_per_GB\": 90.0, \"opencl_GBps\": 10.0,
    \"opencl_cpu_ms_per_GB\": 100.0, \"vs_opencl\": $(($3 / 10)).0, \"vs_pinned\": 0.5"
}
results "$(on_cores 16 upload 50), $(on_cores 16 download 50), $(on_cores 4 upload 30),
  $(on_cores 4 download 20)" >"$work/cores.json"
exits 0 "$report" "$work/cores.json" --cores-chart "$work/cores.svg"
prints '^\| upload \| 4 \| 30.0 GB/s, 90.0 ms/GB \| 10.0 GB/s, 100 ms/GB \| 3.00 \| 0.500 \|$'
prints 'Download, 1 GiB, cores: 4, against the driver \| 2.00 \|.* 2.4 \(missed\)'
exits 0 cat "$work/cores.svg"
prints '>CPU cores<'

exits 1 "$report" "$work/known.json" --chart "$work/chart.svg"
complains 'the chart needs'
results "$(run a/b/4KiB 0.0 '"error_occurred": true, "error_message": "wrong data"')" >"$work/bad.json"
exits 1 "$report" "$work/bad.json"
complains 'a/b/4KiB failed: wrong data'
exits 1 "$report" "$0"
complains 'is not what clferry_bench'
exits 1 "$report" "$work/missing.json"
complains 'cannot read .*missing.json'
exits 2 "$report"
