# SPDX-License-Identifier: GPL-2.0
"""recapture.py KIND IN OUT

Writes the frames of a classic capture again, as capture cards and careless
programs do. No tool that the tests have can write these.
"""
import struct
import sys
import zlib


def fcs(frame):
    return frame + struct.pack("<I", zlib.crc32(frame))


def erf(frame):
    """An Endace record of type 2, Ethernet."""
    frame = fcs(frame)
    return struct.pack(">8x2B3H2x", 2, 4, 18 + len(frame), 0, len(frame)) + frame


# The link type, the snap length, the record, and its stated length less its true one.
KINDS = {
    "declared-fcs": (0x24000001, 65535, fcs, 0),
    "damaged-fcs": (0x24000001, 65535, lambda frame: frame + b"oops", 0),
    "hidden-fcs": (1, 65535, fcs, 0),
    "counted-fcs": (1, 65535, bytes, 4),
    "short-length": (1, 65535, bytes, -8),
    "short-snap": (1, 96, bytes, 0),
    "preamble": (274, 65535, lambda frame: b"\x55" * 7 + b"\xd5" + fcs(frame), 0),
    "netanalyzer": (240, 65535, lambda frame: b"\0\4\0\0" + fcs(frame), 0),
    "erf": (197, 65535, erf, 0),
    "loopback": (0, 65535, lambda frame: b"\2\0\0\0" + frame[14:], 0),
}


def main(kind, source, target):
    link_type, snap, convert, more = KINDS[kind]
    with open(source, "rb") as old, open(target, "wb") as new:
        magic, *_ = struct.unpack("<6I", old.read(24))
        new.write(struct.pack(">IHH4I", magic, 2, 4, 0, 0, snap, link_type))
        while header := old.read(16):
            *time, length, _ = struct.unpack("<4I", header)
            record = convert(old.read(length))
            new.write(struct.pack(">4I", *time, len(record), len(record) + more) + record)


main(*sys.argv[1:])
