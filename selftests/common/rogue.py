#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""The other side of the control protocol, on loopback, written apart from ctl/.

rogue.py ask PORT JSON...   says hello, sends each request, prints each reply
rogue.py raw PORT HEX       sends the bytes, and waits to be dropped
rogue.py answer HEX|JSON    prints a port, and answers one client with this
rogue.py probe PORT         asks for a reflector, and prints what each probe gets
"""
import json
import socket
import struct
import sys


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


def converse(sock, *requests):
    replies = sock.makefile("rb")
    for request in ('{"op":"hello","protocol":1}', *requests):
        sock.sendall(frame(request))
        (length,) = struct.unpack("!I", replies.read(4))
        yield replies.read(length).decode()


def ask(port, *requests):
    for reply in converse(connect(port), *requests):
        print(reply)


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
    *_, reply = converse(sock, '{"op":"tcp-reflect"}')
    udp = json.loads(reply)["port"]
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


{"ask": ask, "raw": raw, "answer": answer, "probe": probe}[sys.argv[1]](*sys.argv[2:])
