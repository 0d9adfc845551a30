#!/bin/sh
# Usage: halo_exchange_test.sh HALO_EXCHANGE LAUNCHER...
. "$(dirname "$0")/../../../tools/tests/expect.sh"
sample=$1
shift

follows_conventions "$sample"

hash=$(python3 -c '
width, height = 67, 44
cells = {(x, y): (y * width + x) * 2654435761 % 2**32 >> 8 for y in range(height) for x in range(width)}
for _ in range(15):
    cells = {(x, y): (4 * heat + sum(cells.get(at, 0) for at in
                                     ((x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)))) // 8
             for (x, y), heat in cells.items()}
hash = 0xcbf29ce484222325
for heat in cells.values():
    hash = (hash ^ heat) * 0x100000001b3 % 2**64
print(f"{hash:016x}")')
for ranks in 1 2 4; do
  exits 0 "$@" $ranks "$sample" --width 67 --height 44 --steps 15
  prints "^67 x 44 cells, 15 steps, $ranks ranks?: hash $hash\$"
done

takes_a_device "$@" 1 "$sample"
exits 2 "$@" 2 "$sample" --height 1
complains 'height is 1, but each of 2 ranks needs a row'
