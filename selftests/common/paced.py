# SPDX-License-Identifier: GPL-2.0
"""usage: paced.py WRITE-PAUSE READ-PAUSE

Copies blocks of 8 KiB over loopback for ten seconds, with these pauses in
seconds after each. Prints its port once the flow has settled.
"""
import _socket
import _thread
import sys
import time

BLOCK = bytes(8192)


def repeat(step, pause):
    while True:
        step()
        time.sleep(pause)


listener = _socket.socket()
listener.bind(("127.0.0.1", 0))
listener.listen()
writer = _socket.socket()
writer.connect(listener.getsockname())
reader = _socket.socket(fileno=listener._accept()[0])
for job in ((lambda: writer.sendall(BLOCK), float(sys.argv[1])),
            (lambda: reader.recv(len(BLOCK)), float(sys.argv[2]))):
    _thread.start_new_thread(repeat, job)
time.sleep(0.3)
print(listener.getsockname()[1], flush=True)
time.sleep(10)
