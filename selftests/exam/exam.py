#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""usage: exam.py draw SEED | mark FOLDER WIRERATE

Draws the causes of a seed, as shell for verdicts.sh, or marks the results that
it left in a folder. The true limit comes from the rates that were measured with
each cause alone; no verdict has a say in it.
"""
import collections
import functools
import json
import math
import pathlib
import random
import re
import shlex
import subprocess
import sys

LIMITS = """link bus adapter pause sender-cpu receiver-cpu receive-window send-buffer
    loss latency sender-application receiver-application requested-rate corruption
    slower-hop other-traffic reordering path-mtu host-settings""".split()
COMMANDS = {"send": 60, "tcp": 60, "compare": 90, "validate": 90}  # percent right
NEED_HOP = {"slower-hop", "reordering", "path-mtu"}
NEED_DELAY = {"receive-window", "send-buffer", "latency"}
# Behind a hop, eth1 is part of the switch, whose limits are all a slower hop's.
NOT_WITH_HOP = {"bus", "receiver-cpu"}
OF_THE_MODEL = {"adapter", "pause", "loss", "corruption", "other-traffic"}
LIMITS_OF_RATE = {"bus", "adapter", "pause", "sender-cpu", "receiver-cpu", "slower-hop",
                  "other-traffic"}
LINE_PPS = 8127
# A shortfall within this many percent is no limit: the docs call that "link".
MARGIN = {"raw": 1, "tcp": 5}

# "port" is where it acts on outgoing frames, or None if it acts both ways.
Cause = collections.namedtuple("Cause", "limit plant port takes")


def between(rng, low, high):
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def make_cause(rng, limit, src, dst):
    """A cause on the way from src to dst."""
    percent = rng.uniform(10, 88)  # of the line, that is left
    ppm = round(between(rng, 5000, 250000))
    window = round(percent / 100 * 125000)  # of what the link holds in 10 ms
    switch = "h0" if src == "eth0" else "eth1"
    plants = {
        "link": [("option send", "")],
        "bus": [(f"model both bus-mbps {percent:.0f}", "")],
        "adapter": [(f"model {src} max-pps {LINE_PPS * percent / 100:.0f}", "")],
        "pause": [(f"model {src} pause-percent {rng.uniform(35, 95):.0f}", "")],
        "loss": [(f"model {src} {kind}-ppm {ppm}", "") for kind in ("loss", "crc")],
        "corruption": [(f"corruption {src} {ppm}", "")],
        "sender-cpu": [(f"hog {src} {min(110 - percent, 92):.0f}", "")],
        "receiver-cpu": [(f"slow_receiver {dst} {1e8 / LINE_PPS / percent:.0f}", "")],
        "receive-window": [(f"sysctl tcp_rmem 4096 {window} {window}", "")],
        "send-buffer": [(f"sysctl tcp_wmem 4096 {window} {window}", "")],
        "latency": [("option tcp --pattern rr", "")],
        "sender-application": [(f"stop near {rng.uniform(0.3, 0.85):.2f}", "stop")],
        "receiver-application": [(f"stop far {rng.uniform(0.3, 0.85):.2f}", "stop")],
        "requested-rate": [(f"option send --rate {percent:.0f}%", "")],
        "slower-hop": [
            (f"qdisc {switch} tbf rate {percent:.0f}mbit burst 8k latency 500ms", switch),
            (f"qdisc {switch} tbf rate {percent:.0f}mbit burst 8k limit 64k", switch),
            (f"filter {switch} egress matchall action police rate {percent:.0f}mbit"
             " burst 64k conform-exceed drop/ok", ""),
        ],
        "other-traffic": [(f"traffic {src} {LINE_PPS * (88 - percent + 10) / 150:.0f}", "")],
        "reordering": [(f"qdisc {switch} netem delay {between(rng, 2, 30):.0f}ms"
                        f" reorder {rng.uniform(5, 50):.0f}% limit 10000", switch)],
        "path-mtu": [(f"mtu {switch} {rng.randint(600, 1496)}", "")],
        "host-settings": [
            (f"qdisc {src} tbf rate {percent:.0f}mbit burst 16k latency 50ms", src),
            (f"filter {dst} ingress matchall action pass random netrand drop"
             f" {max(4, round(1e6 / ppm))}", ""),
        ],
    }
    plant, takes = rng.choice(plants[limit])
    both = {"bus", "receive-window", "send-buffer", "link"}
    return Cause(limit, plant, None if limit in both else src, takes)


Draw = collections.namedtuple("Draw", "causes stages src dst near far hop")


def try_draw(rng, limits):
    hop = bool(NEED_HOP & set(limits))
    if hop and NOT_WITH_HOP & set(limits):
        return None
    ends = ["eth0", "h1" if hop else "eth1"]
    ways = []
    for limit in limits:
        fixed = hop and (limit in OF_THE_MODEL or not ways)
        ways.append(ends if fixed or rng.random() < 0.5 else ends[::-1])
    src, dst = ways[0]
    causes = [make_cause(rng, limit, *way) for limit, way in zip(limits, ways)]
    stages = ["hop"] if hop else []
    taken = [cause.takes for cause in causes if cause.takes]
    if NEED_DELAY & set(limits):
        stages.append(f"delay {dst} 10ms")
        taken.append(dst)
    if len(set(taken)) < len(taken):
        return None
    return Draw(causes, stages, src, dst, *rng.sample(ends, 2), hop)


def draw(seed):
    """Seeds take the limits in turn, and add another to any but "link"."""
    rng = random.Random(seed)
    first = LIMITS[seed % len(LIMITS)]
    pair = first != "link"
    while True:
        others = [limit for limit in LIMITS[1:] if limit != first]
        found = try_draw(rng, [first, rng.choice(others)] if pair else [first])
        if found:
            return found


def print_draw(seed):
    d = draw(seed)
    print(f"FROM={d.src} TO={d.dst} NEAR={d.near} FAR={d.far}")
    print(f"STAGES=({shlex.join(d.stages)})")
    print(f"PLANTS=({shlex.join(cause.plant for cause in d.causes)})")


def shortfall(percent, kind, lost=0):
    """A lost frame is a fault, however rare, so it is always beyond the margin."""
    cost = max(100 - (percent or 0), 0)
    return max(cost, 1.5 * MARGIN[kind]) if lost else cost, MARGIN[kind]


def raw_shortfall(port):
    asked = port["streams"][0]["asked"]["wire_bps"] or port["link_bps"]
    # A delay that is uneven, but does not grow, stretches only the ends of a run.
    steady = port["rx"]["lost"] == 0 and port["rx"]["delay_growth_percent"] == 0
    percent = port["tx" if steady else "rx"]["line_percent"]
    return shortfall(percent * port["link_bps"] / min(asked, port["link_bps"]), "raw",
                     port["rx"]["lost"])


def shortfalls(command, result, cause):
    """Each rate that the command's headline stands for, with its margin."""
    if command == "send":
        return [raw_shortfall(result["ports"][0])]
    if command == "tcp":
        return [shortfall(result["tcp"]["ceiling_percent"], "tcp")]
    if command == "validate":
        rows = [(row["line_percent"], row)
                for row in result["throughput"] + result["reverse_throughput"]]
        if not cause.limit.endswith("-cpu"):
            rows += [(row["throughput_percent"], row) for row in result["both_ways"]]
        return [shortfall(percent, "raw", row["corrupt"]) for percent, row in rows]
    rates = [shortfall(run["tcp"]["ceiling_percent"], "tcp")
             for run in result.get("tcp_runs", [])
             if run["tcp"]["settings"]["flows"] == 1 and run["tcp"]["pattern"] != "duplex"]
    # Where raw frames run out of CPU, compare goes by TCP.
    if not cause.limit.endswith("-cpu"):
        rates += [raw_shortfall(port) for key in ("raw", "raw_reverse", "raw_both_ways")
                  for port in result.get(key, {}).get("ports", [])]
    return rates


def cost_of(command, result, cause):
    """What a cause cost alone: None if that is within 20% of the margin."""
    rates = shortfalls(command, result, cause)
    costs = [cost for cost, margin in rates if cost > 1.25 * margin]
    if not costs and any(cost > 0.8 * margin for cost, margin in rates):
        return None
    return max(costs, default=0)


def true_cause(command, causes, alone):
    """The dearest cause, a stand-in if none cost anything, or None to leave out."""
    costs = [cost_of(command, result, cause) for cause, result in zip(causes, alone)]
    asked = [float(cause.plant.split()[-1].rstrip("%")) for cause in causes
             if cause.limit == "requested-rate" and command == "send"]
    # A limit on the rate costs only what it takes from the rate that was asked for.
    costs = [max(100 - 100 * (100 - cost) / asked[0], 0)
             if asked and cost and cause.limit in LIMITS_OF_RATE else cost
             for cost, cause in zip(costs, causes)]
    if None in costs and max(cost or 0 for cost in costs) < 10:
        return None
    ranked = sorted(zip((cost or 0 for cost in costs), causes), key=lambda pair: -pair[0])
    if not ranked[0][0]:
        return Cause("requested-rate" if asked else "link", "", None, "")
    if len(ranked) > 1 and ranked[1][0] > 0.8 * ranked[0][0]:
        return None
    return ranked[0][1]


def true_limit(d, command, cause, direction):
    """What is right to say of this direction; None if the cause is not in it."""
    near = d.src if command in ("send", "tcp") else d.near
    sends = direction == "both" or (cause.port == near) == (direction == "forward")
    if cause.limit == "sender-cpu" and command == "validate":
        return cause.limit  # both ways are sent from one CPU
    if cause.limit == "sender-cpu" and not sends:
        return "receiver-cpu"  # that port's receiver has the same CPU
    if cause.port and not sends and command in ("compare", "validate"):
        return None
    return cause.limit


@functools.cache
def options_of(wirerate, command):
    text = subprocess.run([wirerate, command, "--help"], capture_output=True,
                          text=True, check=True).stdout
    return set(re.findall(r"--[a-z-]+", text))


def flaw(wirerate, command, verdict):
    """What is amiss with the account or the advice, whatever the limit."""
    if verdict.get("direction") not in ("forward", "reverse", "both"):
        return "no direction"
    if verdict["delivered_percent"] is None:
        return "no account"
    shares = [cause["percent"] for cause in verdict["causes"]]
    whole = verdict["delivered_percent"] + sum(shares) + verdict["unexplained_percent"]
    if abs(whole - 100) > 0.01:
        return f"the account adds up to {whole}"
    for advice in verdict["advice"]:
        other = re.search(r"wirerate (\w+)", advice)
        for option in re.findall(r"--[a-z-]+", advice):
            if option not in options_of(wirerate, other[1] if other else command):
                return f"advises {option}"
    return None


def grade(d, command, cause, verdict):
    truth = true_limit(d, command, cause, verdict.get("direction"))
    if verdict["limit"] == truth:
        return "right"
    suspects = verdict.get("suspects", [])
    if verdict["limit"] == "undetermined" and truth in suspects and len(suspects) <= 3:
        return "undetermined"
    return "wrong"


def mark_sitting(folder, wirerate, seed, name, causes, alone_names, tally):
    d = draw(seed)
    for command in COMMANDS:
        def load(which):
            return json.loads((folder / f"{seed}.{which}.{command}").read_text())

        verdict = load(name)["verdict"]
        cause = true_cause(command, causes, [load(which) for which in alone_names])
        if not cause:
            tally[command]["left out"] += 1
            continue
        amiss = flaw(wirerate, command, verdict)
        mark = "wrong" if amiss else grade(d, command, cause, verdict)
        tally[command][mark] += 1
        tally[command]["with a limit"] += cause.limit != "link"
        tally[command]["of those right"] += cause.limit != "link" and mark == "right"
        if mark == "wrong" or (mark != "right" and command in ("compare", "validate")):
            print(f"{mark}: seed {seed}.{name} {command}: {cause.limit}, not",
                  amiss or verdict["limit"], verdict.get("direction"),
                  verdict.get("suspects", ""), [c.plant for c in causes])


def mark(folder, wirerate):
    tally = collections.defaultdict(collections.Counter)
    for seed in sorted(int(path.name.split(".")[0]) for path in folder.glob("*.all.validate")):
        causes = draw(seed).causes
        alone = ["all"] if len(causes) == 1 else ["0", "1"]
        mark_sitting(folder, wirerate, seed, "all", causes, alone, tally)
        for cause, name in zip(causes, alone if len(causes) > 1 else []):
            mark_sitting(folder, wirerate, seed, name, [cause], [name], tally)
    passed = bool(tally)
    for command, least in COMMANDS.items():
        t = tally[command]
        marked = t["right"] + t["undetermined"] + t["wrong"]
        print(f"{command}: {t['right']} right, {t['undetermined']} undetermined,",
              f"{t['wrong']} wrong, {t['left out']} left out; where a cause cost",
              f"something, {t['of those right']} of {t['with a limit']} right")
        # A few draws can show a wrong verdict, but not a share.
        passed &= not t["wrong"] and (marked < 30 or 100 * t["right"] >= least * marked)
    return passed


if __name__ == "__main__":
    if sys.argv[1] == "draw":
        print_draw(int(sys.argv[2]))
    else:
        sys.exit(not mark(pathlib.Path(sys.argv[2]), sys.argv[3]))
