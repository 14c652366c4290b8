#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Every engine beside pktgen, AF_XDP and DPDK, on one 10GbE card.
. "$(dirname "$0")/lib.sh"
. "$(dirname "$0")/senders.sh"

direct_cost() {
	FRAMES=$MANY wirerate_cost --engine direct "$@"
}

# Runs validate on a cable, and then sends the frames of its first trial into the sink.
# validate_cost OPTION...
validate_cost() {
	local options

	setpci -s 01: f4.b=0
	options=$(report '.trials[0].ports[0].streams[0].options |
		del(.engine, .["dst-mac"], .rate, .count, .cpus, .queues) |
		to_entries | map("--\(.key)=\(.value)" | rtrimstr("=yes")) | join(" ")' \
		validate eth0 --to eth1 --engine direct --one-way --no-xdp-recv \
		--time 10ms --tests latency "$@")
	setpci -s 01: f4.b=1
	# shellcheck disable=SC2086 # several words
	[[ $options ]] && direct_cost ${options//\"/}
}

# against PEER-COMMAND DIRECT-TARGET
against() {
	versus "pool" - wirerate_cost "$1"
	versus "copy" - "wirerate_cost --engine copy" "$1"
	versus "xdp" - "with_xdp wirerate_cost --engine xdp" "$1"
	versus "offload, TCP" - "FRAMES=$MANY wirerate_cost --engine offload --proto tcp" "$1"
	versus "direct" "$2" direct_cost "$1"
}

heading "$LAB_NIC, the direct engine" ''
figure "direct" '<=50' direct_cost 1
figure "direct, 1024 flows" '<=50' "direct_cost $FLOWS" 1
figure "direct, IMIX" '<=50' "direct_cost --size imix" 1
figure "direct, validate's frames" '<=15' "validate_cost --size 64" 1
figure "direct, validate's, 1518 B" '<=15' "validate_cost --size 1518" 1
figure "direct, validate's, IPv6" '<=15' "validate_cost --size 128 --ipv6" 1
figure "direct, validate's, IMIX" '<=15' "validate_cost --size imix" 1
# A study's sources behind a gateway, in a /24.
figure "direct, 253 sources" '<=15' \
	"direct_cost --src 198.18.0.1-198.18.0.253 --payload random" 1
figure "direct, 4095 flows" - "direct_cost --src-port 1-4095" 1
figure "direct, four varying fields" - "direct_cost $FOUR_FIELDS" 1
figure "direct, identical" - "direct_cost --identical" 1

heading "$LAB_NIC, against one flow" one
versus "pool, 1024 flows" 0.99..1.01 "wirerate_cost $FLOWS" wirerate_cost

heading "$LAB_NIC, against tuned pktgen" pktgen
against "pktgen_unique 64" '>=44'
heading "$LAB_NIC, against AF_XDP" AF_XDP
against xsk_cost -
heading "$LAB_NIC, against DPDK" testpmd
against dpdk_cost '>=3.3'

# From here on the wire takes 10 Gb/s and no more.
setpci -s 01: f0.l="$(printf %x 10000)"
heading "$LAB_NIC, % of the line" ''
figure "direct, 64 B, 1024 flows" 99.5..100.1 \
	"LINE_FRAMES=10000001 line_percent eth0 --engine direct $FLOWS" 2
figure "direct, 128 B, both ports" 99.5..100.1 \
	"LINE_FRAMES=2000000 line_percent eth0 eth1 --engine direct -s 128" 2
