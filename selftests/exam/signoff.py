#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Draws faults for exam/signoff.sh, and holds validate's result to the model's record.

usage: signoff.py draw SEED
       signoff.py mark SEED STATUS FOLDER

The folder has the result, and each port's log of hits. "mark" prints one line,
and exits with 1 if the result is wrong.
"""
import json
import math
import random
import shlex
import sys
from pathlib import Path
from typing import NamedTuple

ALL = 1000000
LINE_PPS = 1e8 / 8 / 1538
# Rates that differ by less are the same one.
SAME_RATE = 1.001
# validate takes a rate as kept with 99.5% of it.
KEPT = 1.006
WANDER_PERCENT = 3
CHANGES = "byte blocks words mac truncate lengthen stale".split()
KINDS = 2 * "nothing crc burst blackout heat duplicate hop".split() + ["loss"] + CHANGES
HITS = "loss crc corrupt duplicate heat hop".split()


class Fault(NamedTuple):
    port: str
    kind: str
    options: dict


def between(rng, low, high):
    """As often in each decade."""
    return round(math.exp(rng.uniform(math.log(low), math.log(high))))


def draw_condition(rng):
    """When a fault strikes. The error test lasts 1.5 s, and begins after 1 s or more."""
    return rng.choice([
        {}, {}, {},
        {"only-zeros": between(rng, 16, 1000)},
        {"only-ones": between(rng, 16, 1000)},
        {"only-flow": between(rng, 20, 400)},
        {"only-tx-queues": rng.choice([1, 2])},
        {"only-rx-queues": rng.choice([1, 2])},
        {"only-duplex": 1},
        {"only-hot": 1, "heat-ms": rng.randint(200, 1200)},
        {"window-ms": between(rng, 50, 500), "period-ms": rng.randint(600, 2000)},
    ])


def draw_options(rng, kind):
    if kind == "nothing":
        return {}
    if kind == "hop":
        return {"hop-pps": rng.randint(2500, 7500), "hop-wander-percent": WANDER_PERCENT,
                "hop-wander-ms": between(rng, 20, 400), "hop-frames": between(rng, 32, 128)}
    if kind == "heat":
        return {"heat-ms": rng.randint(200, 1200), "heat-percent": rng.randint(40, 95),
                "heat-drops": rng.randint(0, 1)}
    if kind == "blackout":
        return {"loss-ppm": ALL, "window-ms": between(rng, 2, 200),
                "offset-ms": rng.randint(0, 2000),
                "period-ms": rng.randint(400, 3000)}
    condition = draw_condition(rng)
    # One flow has only a few frames in a run.
    ppm = ALL if "only-flow" in condition else between(rng, 100, 30000)
    if kind == "burst":
        return {"loss-ppm": max(ppm // 10, 50), "burst-frames": between(rng, 5, 200), **condition}
    if kind in CHANGES:
        return {"corrupt-ppm": ppm, "corrupt-kind": kind, "corrupt-mend": rng.randint(0, 1),
                **condition}
    return {f"{kind}-ppm": ppm, **condition}


def draw(seed):
    """The faults, one to a port, and validate's options."""
    rng = random.Random(seed)
    ports = rng.sample(["eth0", "eth1"], rng.choice([1, 1, 1, 2]))
    kinds = [rng.choice(KINDS) for _ in ports]
    faults = [Fault(port, kind, draw_options(rng, kind)) for port, kind in zip(ports, kinds)]
    # A low mark leaves the outcome to the errors.
    mark = 10 if "hop" in kinds else rng.choice([10, 10, 99])
    options = ["--min-throughput", f"{mark}%", "--to", rng.choice(["eth1"] * 3 + ["far:eth1"]),
               "--tests", rng.choice(["both-ways", "latency", "loss,queues"])]
    if rng.random() < 0.5:
        options.append("--no-xdp-recv")
    if ports == ["eth0"] and rng.random() < 0.2 and "both-ways" not in options:
        options.append("--one-way")
    return faults, options


class Run:
    """A result, and the spells of frames that the model saw."""

    def __init__(self, folder):
        self.result = json.loads((folder / "result").read_text())
        self.test = self.result.get("error_test", {})
        self.spells = {port: [json.loads(line) for line in (folder / f"{port}.hits").open()]
                       for port in ("eth0", "eth1")}

    def hits(self, port, name):
        return sum(spell[name] for spell in self.spells[port])

    def throughput(self, port):
        rows = self.result.get("throughput" if port == "eth0" else "reverse_throughput")
        return rows[0]["pps"] if rows else 0

    def errors(self, port):
        return self.test.get("forward" if port == "eth0" else "reverse", {})

    def is_duplex(self, port, spell):
        middle = spell["start_ns"] + spell["ns"] / 2
        return any(0 <= middle - other["start_ns"] <= other["ns"] and
                   other["frames"] > spell["frames"] / 2
                   for other in self.spells["eth1" if port == "eth0" else "eth0"])

    def lost_at_the_claim(self, port):
        """Frames that vanished at or below the rate that is claimed for such a trial."""
        return sum(spell["loss"] for spell in self.spells[port] if spell["pps"] <= SAME_RATE *
                   (self.test["pps"] if self.is_duplex(port, spell) else self.throughput(port)))

    def damaged_and_checked(self, port):
        """A search's trial under XDP may check only a sample; its count of frames names it."""
        sampled = {each["tx"]["frames"] for trial in self.result["trials"]
                   for each in trial["ports"]
                   if each["dev"] == port and not trial.get("sustained") and each["rx"] and
                   each["rx"]["hook"] == "xdp" and each["rx"]["checked"] < each["rx"]["frames"]}
        return sum(spell["corrupt"] for spell in self.spells[port]
                   if spell["frames"] not in sampled)


def objections_to_a_pass(run, fault):
    port, options = fault.port, fault.options
    lost, errors = run.lost_at_the_claim(port), run.errors(port)

    if run.damaged_and_checked(port):
        yield "it passed damaged frames"
    if run.hits(port, "duplicate"):
        yield "it passed duplicates"
    if lost and fault.kind in ("burst", "blackout"):
        yield f"it passed with {lost} frames lost at the claimed rate"
    # Independent errors may pass, if the bound has them all.
    if errors["errors"] < lost + run.hits(port, "crc"):
        yield f"its bound has only {errors['errors']} errors"
    if errors["ber_below"] > run.test["ber_goal"]:
        yield "its bound is above the goal"
    if (run.hits(port, "heat") and
            run.throughput(port) > KEPT * LINE_PPS * options["heat-percent"] / 100):
        yield "it claims more than the hot port keeps"


def objections_to_a_hop(run, fault):
    share = run.throughput(fault.port) / fault.options["hop-pps"]

    if run.result["outcome"] == "fail":
        yield "it failed a hop that only wanders"
    if not 0.85 < share <= 1 + WANDER_PERCENT / 100:
        yield f"its throughput is {share:.1%} of the hop's"


def objections(run, faults, status):
    outcome = run.result["outcome"]
    active = [fault for fault in faults if any(run.hits(fault.port, name) for name in HITS)]

    if outcome is None or status != (outcome != "pass"):
        yield f"its exit status is {status}"
    if not active and outcome != "pass":
        yield "nothing hit the link"
    for fault in active:
        if outcome == "pass":
            yield from objections_to_a_pass(run, fault)
        if all(each.kind == "hop" for each in active):
            yield from objections_to_a_hop(run, fault)


def describe(run, fault):
    options = ",".join(f"{name}={value}" for name, value in fault.options.items())
    hits = sum(run.hits(fault.port, name) for name in HITS)
    return f"{fault.port} {fault.kind} ({options}) hit {hits}"


def mark(seed, status, folder):
    faults, options = draw(seed)
    run = Run(folder)
    wrong = list(objections(run, faults, status))
    rates = "/".join(f"{run.throughput(port) / LINE_PPS:.1%}" for port in run.spells)

    print(f"{seed}: {'WRONG, ' + ' and '.join(wrong) if wrong else 'right'}:",
          f"{run.result['outcome']} at {rates};",
          "; ".join(describe(run, fault) for fault in faults) + ";", *options)
    return bool(wrong)


def print_draw(seed):
    faults, options = draw(seed)
    plants = [f"{fault.port} {name} {value}" for fault in faults
              for name, value in {**fault.options, "seed": seed}.items()]

    print(f"PLANTS=({shlex.join(plants)}) OPTIONS=({shlex.join(options)})")


if __name__ == "__main__":
    if sys.argv[1] == "draw":
        print_draw(int(sys.argv[2]))
    else:
        sys.exit(mark(int(sys.argv[2]), int(sys.argv[3]), Path(sys.argv[4])))
