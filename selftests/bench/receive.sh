#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Receiving, driver and stack included, on the CPU that also sends.
. "$(dirname "$0")/lib.sh"
. "$(dirname "$0")/senders.sh"
. "$(dirname "$0")/receivers.sh"

# As validate sends them.
SOURCES="--src 198.18.0.1-198.18.7.224"

# The time of a run over the cable, less what its frames cost into a sink.
# It counts only if every frame that arrived was compared with what was sent.
# receive_cost OPTION...
receive_cost() {
	local sending

	setpci -s 01:00.0 f4.b=1
	sending=$(wirerate_cost "$@") || return
	setpci -s 01:00.0 f4.b=0
	report ".ports[0] | select(.rx | .checked_by == \"comparison\" and
		.checked == .frames and .corrupt == 0)
		| (.tx.seconds * 1e9 - .tx.frames * $sending) / .rx.frames" \
		send eth0 --to eth1 --count "$FRAMES" "$@" ${RECEIVER:+"$RECEIVER"}
}

xdp_receive_cost() {
	RECEIVER=--xdp-recv receive_cost "$@"
}

direct_receive_cost() {
	RECEIVER=--direct-recv receive_cost --engine direct "$@"
}

# The share of the line that arrives, in the slower way, if nothing is lost.
arriving_percent() {
	report 'select(all(.ports[]; .rx.lost == 0)) | [.ports[].rx.line_percent] | min' \
		send eth0 --to eth1 --engine direct --direct-recv --count 1000000 "$@"
}

if [[ $(</proc/cpuinfo) == *avx2* ]]; then
	vectors=AVX2 most=28
else
	vectors=SSE2 most=35
fi
heading "$LAB_NIC, --direct-recv with $vectors" ''
figure "direct, 64 B" "<=$most" "direct_receive_cost --size 64" 1
figure "direct, 64 B, 1024 flows" "<=$most" "direct_receive_cost --size 64 $FLOWS" 1
figure "direct, 64 B, random flows" - "direct_receive_cost --size 64 $FLOWS --random src-port" 1
figure "direct, 128 B" '<=55' "direct_receive_cost --size 128 --payload random" 1
figure "direct, IMIX" '<=114' "direct_receive_cost --size imix --payload random" 1
figure "direct, 512 B" - "direct_receive_cost --size 512 --payload random" 1
figure "direct, 1518 B" '<=420' "direct_receive_cost --size 1518 --payload random" 1

if [[ $LAB_NIC == 82599 && $vectors == SSE2 ]]; then
	heading "ixgbe, every byte checked" ''
	figure "64 B" '<=1450' "receive_cost --size 64"
	figure "1518 B" '<=2400' "receive_cost --size 1518 --payload random"
	figure "64 B, 2016 flows" - "receive_cost --size 64 $SOURCES --payload random"
	figure "64 B, random flows" - "receive_cost --size 64 $FLOWS --random src-port"
	figure "64 B, in XDP" '<=330' "xdp_receive_cost --size 64"
	figure "64 B, 2016 flows, in XDP" - "xdp_receive_cost --size 64 $SOURCES --payload random"
	figure "64 B, random flows, in XDP" - "xdp_receive_cost --size 64 $FLOWS --random src-port"
	figure "128 B, in XDP" - "xdp_receive_cost --size 128 --payload random"
	figure "1518 B, in XDP" - "xdp_receive_cost --size 1518 --payload random"
fi

for peer in 'XDP_DROP:socket_receive_cost drop 600' AF_XDP:xsk_receive_cost \
	'DPDK:with_dpdk eth1 testpmd_receiving'; do
	[[ $LAB_NIC == 82599 && $vectors == SSE2 ]] || break
	heading "64 B, beside one that checks nothing" "${peer%%:*}"
	versus "direct, ${peer%%:*}" '>=2' "direct_receive_cost --size 64" "${peer#*:}"
	versus "XDP, ${peer%%:*}" - "xdp_receive_cost --size 64" "${peer#*:}"
	versus "rx_handler, ${peer%%:*}" - "receive_cost --size 64" "${peer#*:}"
done

# From here on the wire takes 10 Gb/s and no more.
setpci -s 01: f0.l="$(printf %x 10000)"
heading "$LAB_NIC, % of the line, sent and received" ''
figure "direct, one way" 99.5..100.1 arriving_percent 2
figure "direct, both ways" "$([[ $vectors == AVX2 ]] && echo '>=80' || echo -)" \
	"arriving_percent --duplex" 2
