#!/bin/sh
. "$(dirname "$0")/../../../tools/tests/expect.sh"
sample=$1

follows_conventions "$sample"
if ! command -v ffmpeg >/dev/null; then
  echo "skipped: the ffmpeg command is not installed"
  exit 77
fi
cd "$work"
quiet_ffmpeg() { ffmpeg -nostdin -v error -y "$@"; }
checksums() { quiet_ffmpeg "$@" -an -f framemd5 - | sed -n 's/^0,.*, //p'; }

# passes_through FILE PIXEL_FORMAT: against the ffmpeg command, reading the result as it is told to.
passes_through() {
  exits 0 "$sample" --amount 0 "$1" "$2.raw"
  complains "^20 frames; .* -pixel_format $2 "
  # shellcheck disable=SC2046
  checksums $(sed -n 's/.* reads them with //p' err) -i "$2.raw" >found
  checksums -i "file:$1" -pix_fmt "$2" >expected
  exits 0 test "$(sort -u expected | wc -l)" -eq 20
  exits 0 diff expected found
}

# sharpens FILE PIXEL_FORMAT: the last frame against the same arithmetic in Python.
sharpens() {
  exits 0 "$sample" --amount 150 "$1" sharp.raw
  exits 0 python3 -c '
import array, sys
code, shift, white = ("H", 6, 1023) if sys.argv[1] == "p010" else ("B", 0, 255)
def last_frame(path):
    samples = array.array(code, open(path, "rb").read())
    return [sample >> shift for sample in samples[-len(samples) // 20:]]
plain, found, width, height = last_frame(sys.argv[1] + ".raw"), last_frame("sharp.raw"), 162, 91
def at(x, y): return plain[min(max(y, 0), height - 1) * width + min(max(x, 0), width - 1)]
def sharp(x, y):
    edge = 4 * at(x, y) - at(x - 1, y) - at(x + 1, y) - at(x, y - 1) - at(x, y + 1)
    return min(max(at(x, y) + int(edge * 150 / 400), 0), white)
expected = [sharp(x, y) for y in range(height) for x in range(width)] + plain[width * height:]
assert found == expected != plain' "$2"
}

# Frames that come out of order and late, beside sound; then 10 bits; then an odd width.
source=testsrc=duration=0.8:size
quiet_ffmpeg -f lavfi -i $source=162x91 -f lavfi -i sine=duration=0.8 -c:v mpeg4 -bf 2 -c:a flac \
  -pix_fmt yuv420p 'file:at 10:30.mkv'
quiet_ffmpeg -f lavfi -i $source=162x91 -c:v ffv1 -pix_fmt yuv420p10 deep.mkv
quiet_ffmpeg -f lavfi -i $source=161x91 -c:v rawvideo -pix_fmt nv12 odd.nut
passes_through 'at 10:30.mkv' nv12
sharpens 'at 10:30.mkv' nv12
passes_through deep.mkv p010
sharpens deep.mkv p010
passes_through odd.nut nv12
exits 0 sh -c 'cat odd.nut | "$0" --amount 0 - - | cmp - nv12.raw' "$sample"

# Damage in the middle costs no more frames than it costs the ffmpeg command.
quiet_ffmpeg -f lavfi -i $source=162x92 -c:v png damaged.avi
python3 -c '
parts = open("damaged.avi", "rb").read().split(b"\x89PNG")
open("damaged.avi", "wb").write(b"\x89PNG".join(parts[:9]) + b"junk" + b"\x89PNG".join(parts[9:]))'
exits 0 "$sample" damaged.avi damaged.raw
complains 'skipped: 1$'
complains "^$(checksums -i damaged.avi | wc -l) frames"

echo kept >kept.raw
quiet_ffmpeg -f lavfi -i sine=duration=0.1 sound.wav
exits 1 "$sample" missing.mkv kept.raw
complains 'cannot read missing.mkv: No such file'
exits 1 "$sample" sound.wav kept.raw
complains 'sound.wav has no video'
exits 2 "$sample" kept.raw ./kept.raw
complains 'same file'
exits 2 sh -c '"$0" - kept.raw <kept.raw' "$sample"
takes_a_device "$sample" odd.nut kept.raw
exits 0 grep -x kept kept.raw
exits 1 "$sample" odd.nut /dev/full
complains 'cannot write /dev/full: No space'
