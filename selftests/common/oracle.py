# SPDX-License-Identifier: GPL-2.0
"""Says what frames a set of options must give, and checks a capture with tshark.

oracle.py options SEED N         prints the fixed cases and N random ones
oracle.py check SEED N CAPTURE   the capture must hold those runs, in order

With SENDER set, every case uses that engine, and some more go round its pool.
"""
import collections
import ipaddress
import os
import random
import subprocess
import sys

FIELDS = ("frame.len eth.dst eth.src ieee8021ad.id ieee8021ad.priority vlan.id"
          " vlan.priority mpls.label ip.src ip.dst ip.dsfield.dscp ip.ttl"
          " ip.checksum.status ipv6.src ipv6.dst ipv6.tclass.dscp ipv6.hlim"
          " udp.srcport udp.dstport udp.checksum.status udp.payload tcp.srcport"
          " tcp.dstport tcp.checksum.status tcp.payload _ws.malformed").split()
# Ports that no dissector claims.
PORTS = (61000, 61900)

# A value is (first, last). Sizes are (first, last, weight). Each case fits the
# receiver's ring or its FIFO, so that a slow guest loses nothing.
FIXED = [
    {"size": [(64, 64, 7), (594, 594, 4), (1518, 1518, 1)], "count": 1200},
    {"size": [(1120, 1518, 1)], "count": 399},
    {"ipv6": True},
    {"vlan": (5, 5), "vlan-priority": 6, "size": [(64, 64, 1)]},
    {"svlan": (4090, 4095), "svlan-priority": 3, "vlan": (0, 2)},
    {"mpls": [(16 + i, 18 + i) for i in range(16)], "ipv6": True},
    {"proto": "tcp", "size": [(64, 67, 1)]},
    {"stamp": "pktgen", "vlan": (7, 7)},
    {"ipv6": True, "dst": (0x20010db8 << 96, (0x20010db9 << 96) - 1),
     "random": ["dst"]},
    {"src-port": (61000, 61002), "flow-length": 7, "payload": "a55a01"},
]

# Ranges that are built into the pool, patched for each frame, or some of each.
NET = 0x0a000001
LONG = [case | {"count": 5000} for case in (
    {"src-port": (61000, 61700), "dst": (NET, NET + 2)},
    {"src": (NET, NET + 511), "dst-port": (61000, 61010), "ttl": (1, 4)},
    {"src": (NET, NET + 99), "flow-length": 3, "proto": "tcp", "dscp": (0, 63),
     "random": ["dscp"]},
    {"dst": (NET, NET + 4999), "stamp": "pktgen", "vlan": (1, 2)},
)]


def span(rng, low, high):
    first = rng.randint(low, high)
    return first, min(first + rng.choice((0, 1, 4, 300)), high)


def random_case(rng):
    case = {"ipv6": rng.random() < 0.4, "proto": rng.choice(("udp", "tcp")),
            "engine": rng.choice(("pool", "copy", "qdisc")),
            "seed": rng.getrandbits(64), "count": rng.choice((1, 97, 400))}
    net = 0x20010db8 << 96 if case["ipv6"] else 0x0a000000
    bounds = {"src": (net + 1, net + 2**20), "dst": (net + 1, net + 2**20),
              "dst-mac": (2 << 40, (2 << 40) + 2**33), "src-port": PORTS,
              "src-mac": (2 << 40, (2 << 40) + 2**33), "dst-port": PORTS,
              "vlan": (0, 4095), "svlan": (0, 4095), "dscp": (0, 63),
              "ttl": (1, 255)}
    for name, (low, high) in bounds.items():
        if rng.random() < 0.45:
            case[name] = span(rng, low, high)
    if rng.random() < 0.3:
        case["mpls"] = [span(rng, 16, 2**20 - 1) for _ in range(rng.randint(1, 3))]
    if rng.random() < 0.7:
        case["size"] = [(*span(rng, 130, 1500), rng.randint(1, 3))
                        for _ in range(rng.randint(1, 3))]
    if rng.random() < 0.3:
        case["flow-length"] = rng.randint(2, 9)
    if rng.random() < 0.3:
        case["payload"] = rng.randbytes(rng.randint(1, 5)).hex()
    case["random"] = [name for name in bounds if name in case and
                      case[name][0] != case[name][1] and rng.random() < 0.3]
    return case


def cases(seed, n):
    rng = random.Random(int(seed))
    engine = os.environ.get("SENDER")
    fixed = FIXED + LONG if engine else FIXED
    for case in fixed + [random_case(rng) for _ in range(int(n))]:
        if engine:
            case = case | {"engine": engine}
        yield {"count": 60, "proto": "udp", "src-port": (PORTS[0],) * 2,
               "dst-port": (PORTS[1],) * 2} | case


def show(case, name, value):
    if name.endswith("-mac"):
        return value.to_bytes(6, "big").hex(":")
    if name in ("src", "dst"):
        return str((ipaddress.IPv6Address if case.get("ipv6")
                    else ipaddress.IPv4Address)(value))
    return str(value)


def options(case):
    for name, value in case.items():
        if isinstance(value, tuple):
            value = "-".join(show(case, name, end) for end in value)
        elif name == "size":
            value = ",".join("%d-%d:%d" % part for part in value)
        elif name == "mpls":
            value = ",".join("%d-%d" % label for label in value)
        elif name == "random":
            value = ",".join(value)
        if value is True:
            yield f"--{name}"
        elif value not in (False, ""):
            yield f"--{name} {value}"


def number(text):
    if text.count(":") == 5 and len(text) == 17:
        return int(text.replace(":", ""), 16)
    return int(ipaddress.ip_address(text)) if set(text) & set(".:") else int(text)


def check_range(case, name, bounds, texts):
    first, last = bounds
    values = [number(text) for text in texts]
    length = case.get("flow-length", 1)
    if name not in case.get("random", ()):
        want = [first + i // length % (last - first + 1) for i in range(len(values))]
        assert values == want, f"{name}: {values[:9]} is not {want[:9]}"
        return
    flows = values[::length]
    assert all(first <= v <= last for v in values), f"{name} leaves its range"
    assert all(v == flows[i // length] for i, v in enumerate(values)), name
    if len(flows) >= 40:
        steps = {(b - a) % (last - first + 1) for a, b in zip(flows, flows[1:])}
        assert len(steps) > 1, f"{name} is not random"


def check_sizes(case, frames, stamp_len):
    headers = (18 + (40 if case.get("ipv6") else 20) + 4 * len(case.get("mpls", ())) +
               4 * ("vlan" in case) + 4 * ("svlan" in case) +
               (20 if case["proto"] == "tcp" else 8))
    smallest = max(64, headers + stamp_len)
    weights = collections.Counter()
    for first, last, weight in case.get("size", [(smallest, smallest, 1)]):
        weights.update({size: weight for size in range(first, last + 1)})
    rounds, rest = divmod(len(frames), sum(weights.values()))
    got = collections.Counter(int(f["frame.len"]) + 4 for f in frames)
    for size in set(got) | set(weights):
        assert rounds * weights[size] <= got[size] <= \
            (rounds + bool(rest)) * weights[size], f"{got[size]} of size {size}"


def check(case, frames):
    ip, l4 = "ipv6" if case.get("ipv6") else "ip", case["proto"]
    columns = {"dst-mac": "eth.dst", "src-mac": "eth.src", "vlan": "vlan.id",
               "svlan": "ieee8021ad.id", "src": f"{ip}.src", "dst": f"{ip}.dst",
               "src-port": f"{l4}.srcport", "dst-port": f"{l4}.dstport",
               "dscp": "ip.dsfield.dscp" if ip == "ip" else "ipv6.tclass.dscp",
               "ttl": "ip.ttl" if ip == "ip" else "ipv6.hlim"}
    assert len(frames) == case["count"], f"only {len(frames)} frames"
    for name, column in columns.items():
        if name in case:
            check_range(case, name, case[name], [f[column] for f in frames])
    for i, label in enumerate(case.get("mpls", ())):
        check_range(case, "mpls", label, [f["mpls.label"].split(",")[i] for f in frames])
    # Where the sequence number is, and how long the payload's part of the stamp.
    at, length = (4, 16) if "stamp" in case else (2, 6) if l4 == "tcp" else (6, 14)
    check_sizes(case, frames, length)
    for i, f in enumerate(frames):
        payload = bytes.fromhex(f[f"{l4}.payload"])
        pattern = bytes.fromhex(case.get("payload", "00")) * 1600
        assert f[f"{l4}.checksum.status"] == "1" and not f["_ws.malformed"], f
        assert f["ip.checksum.status"] == ("1" if ip == "ip" else ""), f
        assert int.from_bytes(payload[at:at + 4], "big") == i + ("stamp" in case), f
        assert pattern.startswith(payload[length:]), f
        for tag, column in (("vlan", "vlan"), ("svlan", "ieee8021ad")):
            want = str(case.get(f"{tag}-priority", 0)) if tag in case else ""
            assert f[f"{column}.priority"] == want, f


def read(capture):
    command = ["tshark", "-n", "-r", capture, "-T", "fields",
               "-o", "tcp.desegment_tcp_streams:FALSE",
               "-o", "tcp.analyze_sequence_numbers:FALSE"]
    for protocol in ("ip", "udp", "tcp"):
        command += ["-o", f"{protocol}.check_checksum:TRUE"]
    for protocol in ("udp", "tcp"):
        command += ["-d", f"{protocol}.port=={PORTS[0]}-{PORTS[1]},echo"]
    text = subprocess.run(command + [f"-e{field}" for field in FIELDS], check=True,
                          text=True, capture_output=True).stdout
    return [dict(zip(FIELDS, line.split("\t"))) for line in text.splitlines()]


def main(action, seed, n, capture=None):
    frames = read(capture) if action == "check" else []
    for case in cases(seed, n):
        print(*options(case))
        if action == "check":
            check(case, frames[:case["count"]])
            del frames[:case["count"]]
    assert not frames, f"{len(frames)} frames too many"


main(*sys.argv[1:])
