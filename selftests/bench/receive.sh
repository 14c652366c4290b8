#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Receiving, driver and stack included, on the CPU that also sends.
. "$(dirname "$0")/lib.sh"
. "$(dirname "$0")/senders.sh"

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
		send eth0 --to eth1 --count $FRAMES "$@" ${RECEIVER:+"$RECEIVER"}
}

xdp_receive_cost() {
	RECEIVER=--xdp-recv receive_cost "$@"
}

# A handler that only counts and frees takes 1620; the rest is for the checks.
heading "ixgbe, every byte checked" ''
figure "64 B" '<=1800' "receive_cost --size 64"
figure "1518 B" '<=2400' "receive_cost --size 1518 --payload random"
figure "64 B, 2016 flows" - "receive_cost --size 64 $SOURCES --payload random"
figure "64 B, random flows" - "receive_cost --size 64 $FLOWS --random src-port"
figure "64 B, in XDP" '<=400' "xdp_receive_cost --size 64"
figure "64 B, 2016 flows, in XDP" - "xdp_receive_cost --size 64 $SOURCES --payload random"
figure "64 B, random flows, in XDP" - "xdp_receive_cost --size 64 $FLOWS --random src-port"
figure "128 B, in XDP" - "xdp_receive_cost --size 128 --payload random"
figure "1518 B, in XDP" - "xdp_receive_cost --size 1518 --payload random"
