# SPDX-License-Identifier: GPL-2.0
"""Drives a queue of the 10GbE model by hand, well and badly. For a guest only.

rules.py SLOT   prints each way's name and the model's bits for broken rules
"""
import ctypes
import mmap
import os
import struct
import sys
import time

DEVICE = "/sys/bus/pci/devices/" + sys.argv[1]
CONFIG = os.open(DEVICE + "/config", os.O_RDWR)
REGS = memoryview(mmap.mmap(os.open(DEVICE + "/resource0", os.O_RDWR), 0)).cast("I")
BASE, LENGTH, HEAD, TAIL, CONTROL = 0, 2, 4, 6, 10
ENABLE, REPORT = 1 << 25, 1 << 27
# 64 descriptors, and then a frame that they all share.
PAGE = mmap.mmap(-1, 4096)
FRAME = 2048


def physical(page):
    page[0] = 0
    with open("/proc/self/pagemap", "rb") as pagemap:
        pagemap.seek(ctypes.addressof(ctypes.c_char.from_buffer(page)) // 4096 * 8)
        return struct.unpack("Q", pagemap.read(8))[0] % 2**55 * 4096


ADDRESS = physical(PAGE)


def write(register, value, queue=5):
    REGS[0x1800 + 16 * queue + register] = value
    time.sleep(0.01)


def start(length=1024, control=ENABLE, every=32):
    for i in range(64):
        command = 0x2330003c | (REPORT if i % every == every - 1 else 0)
        struct.pack_into("QII", PAGE, 16 * i, ADDRESS + FRAME, command, 60 << 14)
    write(BASE, ADDRESS)
    write(LENGTH, length)
    write(CONTROL, control)


def reset():
    REGS[0] = 1 << 26


WAYS = {
    "sound": lambda: (start(), write(TAIL, 63)),
    "absent": lambda: write(TAIL, 1, 32 if os.environ["LAB_NIC"] == "82598" else 64),
    "shape": lambda: start(length=1008),
    "moved": lambda: (start(), write(BASE, ADDRESS)),
    "reset": lambda: (start(), reset(), write(TAIL, 1)),
    "stale": lambda: (start(), write(TAIL, 63), write(TAIL, 32)),
    "sparse": lambda: (start(every=33), write(TAIL, 63)),
    "threshold": lambda: (start(control=ENABLE | 1 << 16), write(TAIL, 63)),
}

os.pwrite(CONFIG, b"\6", 4)
for name, way in WAYS.items():
    reset()
    way()
    print(name, os.pread(CONFIG, 1, 0xf7)[0])
    os.pwrite(CONFIG, b"\0", 0xf7)
reset()
