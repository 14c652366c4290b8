# SPDX-License-Identifier: GPL-2.0
"""Sends numbered frames from eth0 to eth1 through packet sockets, and prints their fates.

    fates.py COUNT GAP_MS [duplex]

A line has a fate and the numbers of the frames that met it. Frame N has 1,000 bytes and
is of flow N % 16, from port 1000 + N % 4. Frame 3 has 100 bytes of zeros, and frame 5
of ones. With "duplex", eth1 sends too during the second half.
"""
import os
import socket
import struct
import sys
import time

ETH_P_IP = 0x0800
SO_RCVBUFFORCE = 33
PAYLOAD = 42
MACS = bytes.fromhex("020000009801020000009800")


def checksum(data):
    return -int.from_bytes(data + bytes(len(data) % 2), "big") % 0xFFFF or 0xFFFF


def udp_sum(addresses, udp):
    return checksum(addresses + struct.pack("!HH", 17, len(udp)) + udp)


def build(n):
    payload = ({3: b"\0", 5: b"\xff"}.get(n, b"") * 100 + os.urandom(958))[:958]
    # RSS is linear, so sources that differ in only four bits could all share a queue.
    addresses = struct.pack("!BBH4B", 198, 18, (n % 16) ** 5 * 37 % 65536, 198, 19, 0, 1)
    ip = struct.pack("!HHHHBB", 0x4500, 986, n, 0, 64, 17)
    udp = struct.pack("!HHH", 1000 + n % 4, 9, 966)
    ip += struct.pack("!H", checksum(ip + addresses)) + addresses
    udp += struct.pack("!H", udp_sum(addresses, udp + bytes(2) + payload))
    return MACS + b"\x08\0" + ip + udp + payload


def sums_hold(frame):
    return (struct.unpack_from("!H", frame, 16)[0] == len(frame) - 14 and
            checksum(frame[14:34]) == udp_sum(frame[26:34], frame[34:]) == 0xFFFF)


def pieces(frame, size):
    return sorted(frame[i:i + size] for i in range(PAYLOAD, len(frame), size))


def change(got, sent, earlier):
    if len(got) != len(sent):
        return "truncate" if len(got) < len(sent) else "lengthen"
    if got[12:] == sent[12:]:
        return "mac"
    if got[PAYLOAD:] == earlier[PAYLOAD:]:
        return "stale"
    if pieces(got, 2) == pieces(sent, 2):
        moved = sum(a != b for a, b in zip(got, sent))
        return "words" if moved <= 4 else "blocks" if moved <= 128 else "other"
    return "byte" if sum(a != b for a, b in zip(got[PAYLOAD:], sent[PAYLOAD:])) == 1 else "other"


def open_port(name, protocol):
    port = socket.socket(socket.AF_PACKET, socket.SOCK_RAW, 0)
    port.setsockopt(socket.SOL_SOCKET, SO_RCVBUFFORCE, 16 << 20)
    port.bind((name, protocol))
    return port


def main():
    count, gap = int(sys.argv[1]), float(sys.argv[2]) / 1000
    frames = [build(n) for n in range(count)]
    # Protocol 3 is all of them: it also sees frames whose address has changed.
    near, far = open_port("eth0", 0), open_port("eth1", 3)
    start = time.monotonic()
    for n, frame in enumerate(frames):
        if gap:
            time.sleep(max(0, start + n * gap - time.monotonic()))
        if "duplex" in sys.argv and n >= count // 2:
            far.send(MACS[6:] + MACS[:6] + b"\x88\xb5" + bytes(46))
        near.send(frame)

    fates, seen = {}, set()
    far.settimeout(0.3)
    try:
        while got := far.recv(2000):
            kind, n = struct.unpack_from("!H4xH", got, 12)
            if kind != ETH_P_IP:
                continue
            if n in seen:
                fates.setdefault("twice", []).append(n)
            elif got != frames[n]:
                fate = change(got, frames[n], frames[n - 1])
                fates.setdefault(fate + ("" if sums_hold(got) else "-bad-sum"), []).append(n)
            seen.add(n)
    except TimeoutError:
        pass
    fates["lost"] = [n for n in range(count) if n not in seen]
    for fate, numbers in sorted(fates.items()):
        if numbers:
            print(fate, *sorted(numbers))


main()
