#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# TCP over veth, against netperf and iperf3. With two CPUs, each tool has its
# client on the first and its server on the second.
. "$(dirname "$0")/lib.sh"
. "$(dirname "$0")/../common/veth.sh"

PATH+=:$WIRERATE_CACHE/netperf/usr/bin
CPUS=$(nproc) FAR_CPU=$((CPUS - 1))

# tcp FILTER OPTION...
tcp() {
	report ".tcp | $1" tcp $FAR "${@:2}"
}

# our_cost WORK OPTION...: instructions for each unit of the jq filter WORK.
our_cost() {
	tcp "1e9 / ($1)" --time 0.15 --cpus 0 --peer-cpus $FAR_CPU "${@:2}"
}

# peer FILTER COMMAND...: in a pipe, jq's start would slow the peer down.
peer() {
	local result

	result=$("${@:2}") && jq -e "$1" <<<"$result"
}

# netperf_cost TEST COUNT OPTION...
netperf_cost() {
	peer '1e9 / .' netperf -P0 -v0 -H $FAR -t "$1" -l "-$2" "${@:3}"
}

# iperf3_cost SIZE BYTES: instructions a KiB.
iperf3_cost() {
	peer '8192e9 / .end.sum_received.bits_per_second' \
		iperf3 -J -c $FAR -A 0,$FAR_CPU -l "$1" -n "$2"
}

shaped() {
	shape
	tcp '.goodput_bps / 1e6' --time 2 "$@"
	unshape
}

# growth MEASURE FEW MANY: what a flow costs among many, over among few.
growth() {
	local few many

	few=$("$1" "$2") && many=$("$1" "$3") &&
		calculate "($many / $3) / ($few / $2)"
}

setup_us() {
	tcp '.setup_seconds * 1e6' --pattern rr --time 0.05 --flows "$1"
}

# Of the client, which holds both ends' figures.
peak_kib() {
	/usr/bin/time -f %M wirerate tcp $FAR --pattern rr --time 0.05 \
		--flows "$1" 2>&1 >/dev/null | tail -n1
}

make_far_host
far wirerate serve >/dev/null 2>&1 &
far iperf3 -s >/dev/null 2>&1 &
far netserver -D >/dev/null 2>&1 &
for port in 5301 5201 12865; do
	for _ in {1..100}; do
		far_listens $port && break
		sleep 0.05
	done
done

heading "TCP, $CPUS CPU, a transaction" netperf
versus "rr, 1 byte" '>=0.95' \
	'our_cost .transactions_per_second --pattern rr' \
	"netperf_cost TCP_RR 5000 -T 0,$FAR_CPU"
versus "rr, as each places it" '>=0.95' \
	"tcp '1e9 / .transactions_per_second' --pattern rr --time 0.15" \
	'netperf_cost TCP_RR 5000'
versus "crr, 1 byte" '>=0.97' \
	'our_cost .transactions_per_second --pattern crr' \
	"netperf_cost TCP_CRR 1000 -T 0,$FAR_CPU"

heading "TCP, $CPUS CPU, a KiB" iperf3
for row in 131072:200M 1448:20M; do
	size=${row%:*}
	versus "stream, $size B writes" '>=0.95' \
		"our_cost '.goodput_bps / 8192' --size $size" \
		"iperf3_cost $size ${row#*:}"
done
((CPUS == 1)) || exit 0

heading "TCP through 100 Mbit, Mb/s" ''
for pattern in stream reverse; do
	figure "$pattern, serve" 94.68..96.60 "shaped --pattern $pattern" 2
	figure "$pattern, iperf3 -s" 94.68..96.60 \
		"shaped --pattern $pattern --iperf3" 2
done

heading "TCP, many flows" ''
for what in setup_us peak_kib; do
	for flows in 10 100 1000; do
		figure "$what, $flows flows" - "$what $flows"
	done
	figure "$what a flow, 100 / 10" '<=1' "growth $what 10 100" 2
	figure "$what a flow, 1000 / 100" '<=1' "growth $what 100 1000" 2
done
