#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""The other side of the control protocol, on loopback, written apart from ctl/.

rogue.py ask PORT JSON...   says hello, sends each request, prints each reply
rogue.py raw PORT HEX       sends the bytes, and waits to be dropped
rogue.py answer HEX|JSON    prints a port, and answers one client with this
rogue.py probe PORT         asks for a reflector, and prints what each probe gets
rogue.py forward PORT       prints a port, and relays it to this one of 127.0.0.2
rogue.py keys PORT JSON     opens a test twice, and tries keys on data connections
"""
import contextlib
import itertools
import json
import socket
import struct
import sys
import threading


def frame(text):
    return struct.pack("!I", len(text)) + text.encode()


def wait_for_close(sock):
    try:
        while sock.recv(65536):
            pass
    except ConnectionResetError:
        pass


def connect(port):
    return socket.create_connection(("127.0.0.1", int(port)), timeout=60)


def session(sock):
    replies = sock.makefile("rb")

    def call(request):
        sock.sendall(frame(request))
        (length,) = struct.unpack("!I", replies.read(4))
        return replies.read(length).decode()

    return call


HELLO = '{"op":"hello","protocol":2}'


def ask(port, *requests):
    call = session(connect(port))
    for request in (HELLO, *requests):
        print(call(request))


def keys(port, request):
    call = session(connect(port))
    call(HELLO)
    stale, own = (json.loads(call(request))["key"] for _ in range(2))
    for name, key in ("altered", own[:-1] + "0"), ("stale", stale):
        sock = connect(port)
        sock.sendall(key.encode() + bytes(4))
        wait_for_close(sock)
        print(f"{name}: closed")
    sock = connect(port)
    sock.sendall(own.encode() + bytes(4))
    if json.loads(call('{"op":"tcp-accept","count":1}'))["ok"]:
        print("own: taken")


def pump(source, sink):
    with contextlib.suppress(OSError):
        while data := source.recv(65536):
            sink.sendall(data)
    with contextlib.suppress(OSError):
        sink.shutdown(socket.SHUT_WR)


def forward(port):
    listener = socket.create_server(("127.0.0.1", 0))
    print(listener.getsockname()[1], flush=True)
    for host in itertools.cycle(range(10, 250)):
        near, _ = listener.accept()
        far = socket.create_connection(("127.0.0.2", int(port)),
                                       source_address=(f"127.0.0.{host}", 0))
        for ends in (near, far), (far, near):
            ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=pump, args=ends, daemon=True).start()


def reflected(port, size, source="127.0.0.1", seconds=0.2):
    with socket.socket(type=socket.SOCK_DGRAM) as sock:
        sock.bind((source, 0))
        sock.settimeout(seconds)
        sock.sendto(bytes(size), ("127.0.0.1", port))
        try:
            return len(sock.recv(65536))
        except TimeoutError:
            return "none"


def probe(port):
    sock = connect(port)
    call = session(sock)
    call(HELLO)
    udp = json.loads(call('{"op":"tcp-reflect"}'))["port"]
    print("43:", reflected(udp, 43))
    for size in 44, 1000:
        print(f"{size}:", reflected(udp, size, seconds=10))
    print("another host:", reflected(udp, 44, "127.0.0.2"))
    sock.shutdown(socket.SHUT_WR)
    wait_for_close(sock)
    print("after the session:", reflected(udp, 44))


def raw(port, digits):
    sock = connect(port)
    sock.sendall(bytes.fromhex(digits))
    print("connected", flush=True)
    wait_for_close(sock)


def answer(reply):
    listener = socket.create_server(("127.0.0.1", 0))
    listener.settimeout(60)
    print(listener.getsockname()[1], flush=True)
    sock, _ = listener.accept()
    sock.sendall(frame(reply) if reply[:1] == "{" else bytes.fromhex(reply))
    wait_for_close(sock)


MODES = {"ask": ask, "raw": raw, "answer": answer, "forward": forward, "keys": keys,
         "probe": probe}
MODES[sys.argv[1]](*sys.argv[2:])
