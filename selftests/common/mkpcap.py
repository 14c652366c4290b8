# SPDX-License-Identifier: GPL-2.0
"""mkpcap.py FILE COUNT SIZES [GAPS_US [LINK_TYPE [SNAP]]]

Writes a capture of numbered frames. Sizes, without FCS, and gaps are lists
with commas, taken in turn.
"""
import itertools
import struct
import sys


def main(path, count, sizes, gaps="1000", link_type="1", snap="65535"):
    sizes, gaps = (itertools.cycle(map(int, x.split(","))) for x in (sizes, gaps))
    header = bytes.fromhex("020000009801 020000000001 88b5")
    now = 10**15
    with open(path, "wb") as out:
        out.write(struct.pack("<IHHIIII", 0xa1b2c3d4, 2, 4, 0, 0, 65535, int(link_type)))
        for i, size in zip(range(int(count)), sizes):
            frame = (header + (struct.pack("!I", i) * size))[:min(size, int(snap))]
            out.write(struct.pack("<IIII", *divmod(now, 10**6), len(frame), size) + frame)
            now += next(gaps)


main(*sys.argv[1:])
