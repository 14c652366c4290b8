#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""usage: exam.py draw SEED | mark FOLDER PROGRAMS | corpus FOLDER

Draws the causes of a seed, as shell for verdicts.sh; marks the results that it
left in a folder; or prints them with their truth, for selftests/corpus. The true
limit comes from the rates that were measured with each cause alone; no verdict
has a say in it. Seeds from 1,000,000 are for 10 Gb/s. PROGRAMS is the folder of
wirerate and rejudge, which must get the same verdict from each saved result.
"""
import collections
import functools
import itertools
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
COMMANDS = {"send": 60, "tcp": 60, "compare": 95, "validate": 95}  # percent right
FIRST_10G_SEED = 1_000_000
LIMITS_10G = "link bus adapter pause loss corruption slower-hop".split()
# These say nothing against the link.
OF_A_HOST = {"sender-cpu", "receiver-cpu", "receive-window", "send-buffer", "host-settings",
             "sender-application", "receiver-application", "other-traffic", "requested-rate"}
NEED_HOP = {"reordering", "path-mtu"}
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


def model_plants(rng, src, dst, percent, scale, seconds):
    """Causes in the model, steady or not, for a line of scale times 100 Mb/s and trials of so long."""
    ppm = round(between(rng, 5000, 250000))
    pps = round(LINE_PPS * scale * percent / 100)
    frames, ms = LINE_PPS * scale * seconds, 1000 * seconds
    ratios, hop = f"ratios of {src}", f"model {src} hop-pps {pps}"
    burst = rng.randint(20, 60)
    blackout = round(between(rng, 0.15, 0.4) * ms)
    heat = f"model {src} heat-ms {between(rng, 1, 4) * ms:.0f} heat-percent {percent:.0f}"
    return {
        "link": [("option send", "")],
        "bus": [(f"model both bus-mbps {percent * scale:.0f}", "")],
        "adapter": [(f"model {src} max-pps {pps}", ""), (heat, f"heat of {src}")],
        "pause": [(f"model {src} pause-percent {rng.uniform(35, 95):.0f}", "")],
        "loss": [
            (f"model {src} loss-ppm {ppm}", ratios),
            (f"model {src} crc-ppm {ppm}", ratios),
            (f"model {src} loss-ppm {between(rng, 5, 10) * 1e6 / frames:.0f}"
             f" burst-frames {burst}", ratios),
            (f"model {src} loss-ppm 1000000 window-ms {blackout}"
             f" period-ms {blackout * rng.uniform(2.5, 5):.0f} offset-ms {blackout}", ratios),
        ],
        "corruption": [(f"corruption {src} {ppm}", ratios)],
        "slower-hop": [
            (f"{hop} hop-wander-percent 3 hop-wander-ms {ms:.0f}", ""),
            (f"{hop} hop-frames {between(rng, 0.1, 0.6) * frames * (1 - percent / 100):.0f}", ""),
            (f"{heat} heat-drops 1", f"heat of {src}"),
        ],
    }


def make_10g_cause(rng, limit, src, dst):
    percent = rng.uniform(10, 88)
    plants = model_plants(rng, src, dst, percent, 100, 0.02)
    plants["adapter"].append((f"model {dst} rx-max-pps {LINE_PPS * percent:.0f}", ""))
    plants["bus"].append((f"model both bus-mbps {200 * percent:.0f} rx-bus 1", ""))
    plant, takes = rng.choice(plants[limit])
    return Cause(limit, plant, None if limit in ("bus", "link") else src, takes)


def make_cause(rng, limit, src, dst, hop):
    """A cause on the way from src to dst."""
    percent = rng.uniform(10, 88)  # of the line, that is left
    ppm = round(between(rng, 5000, 250000))
    window = round(percent / 100 * 125000)  # of what the link holds in 10 ms
    switch = "h0" if src == "eth0" else "eth1"
    plants = model_plants(rng, src, dst, percent, 1, 0.25)
    if not hop:
        plants["adapter"].append((f"model {dst} rx-max-pps {LINE_PPS * percent / 100:.0f}", ""))
    plants |= {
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
        ] if hop else plants["slower-hop"],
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


def try_draw(rng, limits, fast):
    hop = bool(NEED_HOP & set(limits)) or (
        "slower-hop" in limits and not fast and rng.random() < 0.6)
    if hop and NOT_WITH_HOP & set(limits):
        return None
    ends = ["eth0", "h1" if hop else "eth1"]
    ways = []
    for limit in limits:
        fixed = hop and (limit in OF_THE_MODEL or not ways)
        ways.append(ends if fixed or rng.random() < 0.5 else ends[::-1])
    src, dst = ways[0]
    causes = [make_10g_cause(rng, limit, *way) if fast else make_cause(rng, limit, *way, hop)
              for limit, way in zip(limits, ways)]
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
    fast = seed >= FIRST_10G_SEED
    limits = LIMITS_10G if fast else LIMITS
    first = limits[seed % len(limits)]
    pair = first != "link"
    while True:
        others = [limit for limit in limits[1:] if limit != first]
        found = try_draw(rng, [first, rng.choice(others)] if pair else [first], fast)
        if found:
            return found


def print_draw(seed):
    d = draw(seed)
    print(f"FROM={d.src} TO={d.dst} NEAR={d.near} FAR={d.far}")
    print(f"FAST={'1' if seed >= FIRST_10G_SEED else ''}")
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
        return [shortfall(result.get("tcp", {}).get("ceiling_percent"), "tcp")]
    if command == "validate":
        rows = [(row["line_percent"], row)
                for row in result["throughput"] + result["reverse_throughput"]]
        if not cause.limit.endswith("-cpu"):
            rows += [(row["throughput_percent"], row) for row in result["both_ways"]]
        faults = result.get("error_test", {}).get("outcome") == "fail"
        return [shortfall(percent, "raw", row["corrupt"] or faults) for percent, row in rows]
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


def asked_percent(command, causes):
    return next((float(cause.plant.split()[-1].rstrip("%")) for cause in causes
                 if cause.limit == "requested-rate" and command == "send"), None)


def cost_beside(command, result, alone, cause, asked):
    """One cause may mask another, and none can have cost more than all that is missing."""
    own, both = (cost_of(command, one, cause) for one in (alone, result))
    # A limit on the rate costs only what it takes from the rate that was asked for.
    if asked and own and cause.limit in LIMITS_OF_RATE:
        own = max(100 - 100 * (100 - own) / asked, 0)
    if both is None:
        return None
    return 0 if 0 in (own, both) else own and min(own, both)


def costs_of_exchange(causes, result, alone):
    """Small requests have no ceiling, so another cause costs what it takes of their rate."""
    own = next(one for cause, one in zip(causes, alone) if cause.limit == "latency")
    left = min(100 * result["tcp"]["transactions_per_second"] /
               own["tcp"]["transactions_per_second"], 100)
    # One segment in flight overtakes nothing, so that hop only adds to the round trip.
    if any(cause.limit == "reordering" for cause in causes):
        left = 100
    return [(cause.limit, left if cause.limit == "latency" else 100 - left) for cause in causes]


def true_cause(command, causes, costs):
    """The dearest cause, a stand-in if none cost anything, or None to leave out."""
    if None in costs and max(cost or 0 for cost in costs) < 10:
        return None
    ranked = sorted(zip((cost or 0 for cost in costs), causes), key=lambda pair: -pair[0])
    if not ranked[0][0]:
        return Cause("requested-rate" if asked_percent(command, causes) else "link", "", None, "")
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
    if verdict["delivered_percent"] is not None:
        shares = [cause["percent"] for cause in verdict["causes"]]
        whole = verdict["delivered_percent"] + sum(shares) + verdict["unexplained_percent"]
        if abs(whole - 100) > 0.01:
            return f"the account adds up to {whole}"
    elif "transactions a second" not in verdict["evidence"][0]:
        return "no account"
    for advice in verdict["advice"]:
        other = re.search(r"wirerate (\w+)", advice)
        if other and other[1] == command:
            return "advises itself"
        for option in re.findall(r"--[a-z-]+", advice):
            if option not in options_of(wirerate, other[1] if other else command):
                return f"advises {option}"
    return None


def grade(d, command, cause, verdict):
    truth = true_limit(d, command, cause, verdict.get("direction"))
    if verdict["limit"] == truth:
        return "right"
    suspects = verdict.get("suspects", [])
    if verdict["limit"] == "undetermined" and truth in suspects:
        return "undetermined"
    return "wrong"


def outcome_flaw(result, costs):
    """A PASS above what surely misses the mark, or a FAIL for nothing of the link's."""
    outcome, command = result["outcome"], result["command"]
    costly = {limit for limit, cost in costs if cost != 0}
    lossy = costly & {"loss", "corruption", "path-mtu"}
    if outcome == "pass" and (lossy and command in ("send", "validate") or command != "send"
                              and any(cost and cost > 20 for limit, cost in costs
                                      if command != "compare" or limit not in LIMITS_OF_RATE)):
        return "it passed"
    if outcome == "fail" and costly <= OF_A_HOST and not any(
            limit not in OF_A_HOST | {"link"} for limit, cost in costs):
        return "it failed"
    return "it did not pass" if outcome != "pass" and costs == [("link", 0)] else None


Sitting = collections.namedtuple("Sitting", "name command draw causes cause costs result")


def was_luck(result, alone):
    """A cause that comes and goes may have spared the run that was to show its cost."""
    missing = [shortfalls("tcp", one, None)[0][0] for one in (result, *alone)]
    return missing[0] > 2 * max(sum(missing[1:]), MARGIN["tcp"])


def sittings(folder):
    """Each result in the folder, with its true cause or None."""
    for seed in sorted(int(path.name.split(".")[0]) for path in folder.glob("*.all.validate")):
        d = draw(seed)
        plans = [("all", d.causes, ["all"])] if len(d.causes) == 1 else [
            ("all", d.causes, ["0", "1"]), ("0", d.causes[:1], ["0"]), ("1", d.causes[1:], ["1"])]
        for (name, causes, names), command in itertools.product(plans, COMMANDS):
            result, *alone = (json.loads((folder / f"{seed}.{which}.{command}").read_text())
                              for which in [name, *names])
            costs = [(c.limit, cost_beside(command, result, r, c, asked_percent(command, causes)))
                     for c, r in zip(causes, alone)]
            if command == "tcp" and "latency" in dict(costs) and len(causes) > 1:
                costs = costs_of_exchange(causes, result, alone)
            cause = true_cause(command, causes, [cost for _, cost in costs])
            if command == "tcp" and "latency" not in dict(costs) and was_luck(result, alone):
                cause = None
            yield Sitting(f"{seed}.{name} {command}", command, d, causes, cause, costs, result)


def rejudged(programs, results):
    lines = subprocess.run([programs / "rejudge"], input="\n".join(map(json.dumps, results)),
                           capture_output=True, text=True, check=True).stdout
    return map(json.loads, lines.splitlines())


def mark(folder, programs):
    tally = collections.defaultdict(collections.Counter)
    sat = list(sittings(folder))
    for s, again in zip(sat, rejudged(programs, (s.result for s in sat)), strict=True):
        verdict, t = s.result.get("verdict"), tally[s.command]
        # A burst of loss can outlast all of TCP's tries to connect.
        if not verdict and s.command == "tcp" and s.cause and s.cause.limit == "loss":
            t["undetermined"] += 1
            continue
        amiss = outcome_flaw(s.result, s.costs) or s.cause and flaw(
            programs / "wirerate", s.command, verdict)
        if any(again.get(key) != verdict.get(key) for key in ("limit", "suspects", "direction")):
            amiss = f"what its saved result gives: {again['limit']}"
        if not s.cause and not amiss:
            t["left out"] += 1
            continue
        grading = "wrong" if amiss else grade(s.draw, s.command, s.cause, verdict)
        t[grading if amiss or grading == "wrong" or s.cause.limit != "link" else "sound"] += 1
        if grading == "wrong" or (grading != "right" and s.command in ("compare", "validate")):
            print(f"{grading}: seed {s.name}: {s.cause and s.cause.limit}, not",
                  amiss or verdict["limit"], verdict.get("direction"),
                  verdict.get("suspects", ""), [c.plant for c in s.causes])
    passed = bool(tally)
    for command, least in COMMANDS.items():
        t = tally[command]
        marked = t["right"] + t["undetermined"] + t["wrong"]
        print(f"{command}: {t['right']} right, {t['undetermined']} undetermined,",
              f"{t['wrong']} wrong; {t['sound']} where nothing cost anything,",
              f"and {t['left out']} left out")
        # A few draws can show a wrong verdict, but not a share.
        passed &= not t["wrong"] and (marked < 30 or 100 * t["right"] >= least * marked)
    return passed


def print_corpus(folder):
    for s in sittings(folder):
        if s.cause and "verdict" in s.result:
            truths = [(true_limit(s.draw, s.command, s.cause, way), way)
                      for way in ("forward", "reverse", "both")]
            s.result["note"] = ("truth: " + " ".join(f"{t}/{way}" for t, way in truths if t) +
                                f"; seed {s.name}: " + "; ".join(c.plant for c in s.causes))
            print(json.dumps(s.result))


if __name__ == "__main__":
    if sys.argv[1] == "draw":
        print_draw(int(sys.argv[2]))
    elif sys.argv[1] == "corpus":
        print_corpus(pathlib.Path(sys.argv[2]))
    else:
        sys.exit(not mark(*map(pathlib.Path, sys.argv[2:4])))
