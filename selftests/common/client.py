# SPDX-License-Identifier: GPL-2.0
"""usage: client.py SPEC

Drives the module with ynl, for raw/netlink.sh. It needs eth0, eth1 and the veth
pair a0 and a1. Each check_ function gets a socket of its own.
"""
import errno
import os
import socket
import sys
import time
import traceback

from lib import NlError, YnlFamily

U32, U64 = 2**32 - 1, 2**64 - 1
ETH0, ETH1, A0, A1, LO = map(socket.if_nametoindex,
                             ("eth0", "eth1", "a0", "a1", "lo"))
WORKER = {"cpu": 0, "queue": 0}
# A UDP frame from port 0, with a stamp that is all zero but for its magic.
FRAME = bytes.fromhex("020000009801 020000009800 0800"
                      "4500 002e 0000 0000 4011 ee97 c6120001 c6130001"
                      "0000 0009 001a b8e2 f7a5c3").ljust(60, b"\0")
STAMP = {"stream": 5, "stream-offset": 46, "seq-offset": 48, "time-offset": 52}
FIELD = {"offset": 34, "width": 2, "first": 10, "step": 3, "steps": 2,
         "checksums": 1}
CHECKSUM = {"offset": 40, "nonzero": True}

# Each changes a valid request. None removes an attribute.
BAD_SENDERS = [
    {"run": None}, {"run": U32}, {"ifindex": None}, {"ifindex": 9999},
    {"ifindex": LO}, {"engine": 99}, {"engine": "pool", "ifindex": A0},
    {"first-frame": 1}, {"first-frame": U32}, {"frames": 0}, {"frames": 2},
    {"count": 0}, {"millipps": 0}, {"millipps": U64}, {"bps": U64},
    {"millipps": 1000, "bps": 1000}, {"final-rate": 1000}, {"timing": 99},
    {"burst": 0}, {"burst": 1000001}, {"flow-length": 0},
    {"catch-up-ns": 0}, {"catch-up-ns": 10**8 + 1},
    {"slots": 0}, {"slots": 16385},
    {"worker": None}, {"worker": [WORKER] * 1025},
    {"worker": [{"cpu": 63, "queue": 0}]},
    {"worker": [{"cpu": U32, "queue": 0}]},
    {"worker": [{"cpu": 0, "queue": 1}]},
    {"worker": [{"cpu": 0, "queue": U32}]},
    {"checksum": [CHECKSUM] * 3}, {"field": [FIELD] * 33},
    *({"checksum": [{"offset": offset}]} for offset in (41, 60, U32 - 1)),
    *({"stamp": STAMP | change} for change in (
        {"stream": 2**24}, {"stream-offset": 60}, {"seq-offset": 58},
        {"seq-offset": 49}, {"time-offset": 58}, {"time-offset": U32 - 1},
        {"pktgen": True, "time-offset": 54})),
    *({"field": [FIELD | change]} for change in (
        {"offset": 60}, {"offset": 35}, {"offset": U32 - 1},
        {"offset": 58, "width": 4}, {"width": 0}, {"width": 3}, {"width": 10},
        {"first": 65536}, {"steps": 65536}, {"step": 2**63},
        {"checksums": 2})),
]


def connect():
    ynl = YnlFamily(sys.argv[1], schema="")
    message = ynl.nlproto.message
    # ynl puts version 1 in every header, whatever the spec says.
    ynl.nlproto.message = lambda flags, command, _, seq=None: message(
        flags, command, ynl.yaml["version"], seq)
    return ynl


def reopen(ynl):
    """Closes the socket and takes a new one, without parsing the spec again."""
    fresh = socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, ynl.sock.proto)
    for option in (10, 11):  # NETLINK_CAP_ACK, NETLINK_EXT_ACK
        fresh.setsockopt(270, option, 1)
    ynl.sock.close()
    ynl.sock = fresh


def refused(ynl, op, request, error=None):
    try:
        ynl.do(op, request)
    except NlError as e:
        assert error in (None, e.error), f"{op} {request}: {e}"
        assert e.nl_msg.extack or e.error == errno.EPERM, \
            f"{op} {request}: no reason given: {e}"
    else:
        raise AssertionError(f"{op} accepted {str(request)[:400]}")


def new_run(ynl, frame=FRAME, **more):
    run = ynl.do("run-new", {"frames": 1, "bytes": len(frame)} | more)["id"]
    ynl.do("frames-add", {"id": run, "frame": [{"data": frame}]})
    return run


def sender(run, change):
    request = {"run": run, "ifindex": ETH0, "first-frame": 0, "frames": 1,
               "stamp": STAMP, "checksum": [CHECKSUM], "field": [FIELD],
               "worker": [WORKER]} | change
    return {key: value for key, value in request.items() if value is not None}


def wait_until(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline, "still waiting"
        time.sleep(0.02)


def reach(ynl, run, state):
    wait_until(lambda: ynl.dump("run-get", {"id": run})[0]["state"] == state)


def check_run_sends_its_count(ynl, other):
    other.ntf_subscribe("events")
    run = new_run(ynl)
    workers = [WORKER, {"cpu": 1, "queue": 0}]
    ynl.do("sender-add", sender(
        run, {"ifindex": ETH1, "count": 1000, "worker": workers}))
    ynl.do("run-start", {"id": run})
    reach(ynl, run, "ended")
    streams = ynl.dump("stream-get", {"run": run})
    for s in streams:
        assert (s["engine"], s["end"], s["frames"], s["bytes"]) == \
            ("pool", "count", 500, 30000), s
        assert 0 < s["pool-bytes"] <= ynl.consts["max-pool-bytes"]["value"], s
    assert [s["cpu"] for s in streams] == [0, 1], streams
    other.check_ntf()
    states = [event["msg"]["state"] for event in other.async_msg_queue]
    assert states == ["sending", "ended"], states
    ynl.do("run-del", {"id": run})
    assert not ynl.dump("run-get", {})


def check_stop_ends_only_the_part_that_is_named(ynl, other):
    run = new_run(ynl)
    ynl.do("receiver-add", {"run": run, "ifindex": A1})
    ynl.do("sender-add", sender(run, {"ifindex": A0, "count": 1}))
    ynl.do("run-start", {"id": run})
    reach(ynl, run, "listening")
    other.do("run-stop", {"id": run, "part": "senders"})
    time.sleep(0.2)
    state = ynl.dump("run-get", {"id": run})[0]
    assert (state["state"], state["end"]) == ("listening", "none"), state
    other.do("run-stop", {"id": run, "part": "receivers"})
    reach(ynl, run, "ended")


def check_receiver_crosses_the_sequence_wrap(ynl, other):
    run = new_run(ynl)
    ynl.do("receiver-add", {"run": run, "ifindex": A1, "tracks": 4})
    ynl.do("sender-add", sender(run, {
        "ifindex": A0, "count": 10, "stamp": STAMP | {"first-seq": U32 - 4}}))
    ynl.do("run-start", {"id": run})
    reach(ynl, run, "listening")
    track, = ynl.dump("track-get", {"run": run, "histogram": True})
    assert (track["stream"], track["frames"], track["reordered"]) == (5, 10, 0)
    assert track["lowest"] & U32 == U32 - 4, track
    assert track["highest"] - track["lowest"] == 9, track
    assert sum(track["bucket"]) == 10, track
    assert ynl.dump("receiver-get", {"run": run})[0]["ifname"] == "a1"


def check_bad_senders_change_nothing(ynl, other):
    run = new_run(ynl)
    faults = []
    for change in BAD_SENDERS:
        try:
            refused(ynl, "sender-add", sender(run, change))
            assert not ynl.dump("stream-get", {"run": run})
        except AssertionError as fault:
            faults.append(f"{str(change)[:160]}: {str(fault)[:60]}")
            ynl.do("run-del", {"id": run})
            run = new_run(ynl)
    assert not faults, "\n".join(faults)
    ynl.do("sender-add", sender(run, {}))


def check_bad_runs_and_frames(ynl, other):
    for request in ({"time-ns": 0}, {"frames": 2**24 + 1, "bytes": 60},
                    {"frames": 1, "bytes": 2**30 + 1}, {"id": 1}):
        refused(ynl, "run-new", request)
    run = ynl.do("run-new", {"frames": 2, "bytes": 120})["id"]
    for frames in ([{"data": FRAME[:59]}], [{"data": bytes(121)}], [{}],
                   [{"data": bytes(16381)}], [{"data": FRAME}] * 3):
        refused(ynl, "frames-add", {"id": run, "frame": frames})
    refused(ynl, "sender-add", sender(run, {}))
    refused(ynl, "sender-add", sender(new_run(ynl, FRAME.ljust(1515)), {}),
            errno.EMSGSIZE)
    for change in ({"ifindex": 9999}, {"ifindex": LO}, {"tracks": 0},
                   {"tracks": 8193}, {"first-mac": 2**48, "last-mac": 2**48}):
        refused(ynl, "receiver-add",
                {"run": run, "ifindex": A1, "tracks": 1} | change)


def check_runs_are_limited(ynl, other):
    for _ in range(ynl.consts["max-runs"]["value"]):
        ynl.do("run-new", {})
    refused(ynl, "run-new", {}, errno.ENOSPC)


def check_only_the_owner_configures(ynl, other):
    run = new_run(ynl)
    request = sender(run, {"millipps": 10000})
    refused(other, "sender-add", request)
    ynl.do("sender-add", request)
    refused(other, "sender-add", request | {"run": new_run(other)}, errno.EBUSY)
    refused(other, "run-start", {"id": run})
    ynl.do("run-start", {"id": run})
    refused(ynl, "run-start", {"id": run})
    refused(ynl, "sender-add", request)
    refused(other, "run-del", {"id": run})
    assert other.dump("run-get", {"id": run})[0]["pid"] == os.getpid()
    other.do("run-stop", {"id": run})
    reach(ynl, run, "ended")
    assert ynl.dump("run-get", {"id": run})[0]["end"] == "stopped"


def check_changes_need_privilege(ynl, other):
    run = new_run(ynl)
    os.seteuid(65534)
    try:
        for name, op in ynl.ops.items():
            if "do" in op.yaml:
                refused(ynl, name, {}, errno.EPERM)
        assert ynl.dump("run-get", {})[0]["id"] == run
    finally:
        os.seteuid(0)


def main():
    ynl, other = connect(), connect()
    failed = False
    for name, check in globals().items():
        if not name.startswith("check_"):
            continue
        try:
            check(ynl, other)
            print("passed:", name, flush=True)
        except Exception:
            traceback.print_exc()
            failed = True
        reopen(ynl)
        reopen(other)
        wait_until(lambda: not ynl.dump("run-get", {}))
    sys.exit(failed)


main()
