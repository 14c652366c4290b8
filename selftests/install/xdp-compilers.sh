#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Each clang rewrites the XDP program in its own way, and the kernel's verifier
# must still follow it. Debian 13 has clang 19 by default.
. "$(dirname "$0")/../lib.sh"

# Prints what libbpf says to loading the object: 0 if the verifier took it.
LOAD='import ctypes, sys
bpf = ctypes.CDLL("libbpf.so.1")
bpf.bpf_object__open.restype = bpf.bpf_object__find_map_by_name.restype = ctypes.c_void_p
program = ctypes.c_void_p(bpf.bpf_object__open(sys.argv[1].encode()))
bpf.bpf_map__set_max_entries(ctypes.c_void_p(bpf.bpf_object__find_map_by_name(program, b"queues")), 1)
print(bpf.bpf_object__load(program))'

test_clang_19() {
	on_host make -s CLANG=clang-19 BUILD="$TMP" "${TMP#"$ROOT"/}/receive.bpf.o"
	expect_exit 0 python3 -c "$LOAD" "$TMP/receive.bpf.o"
	expect_equal "$OUT" 0
}
