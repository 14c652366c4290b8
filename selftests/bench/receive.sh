#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Receiving, driver and stack included, on the CPU that also sends.
. "$(dirname "$0")/lib.sh"
. "$(dirname "$0")/senders.sh"

# The time of a run over the cable, less what its frames cost into a sink.
receive_cost() {
	local sending

	setpci -s 01:00.0 f4.b=1
	sending=$(wirerate_cost --size 64) || return
	setpci -s 01:00.0 f4.b=0
	report ".ports[0] | (.tx.seconds * 1e9 - .tx.frames * $sending)
		/ .rx.frames" send eth0 --to eth1 --count $FRAMES \
		${RECEIVER:+"$RECEIVER"}
}

xdp_receive_cost() {
	RECEIVER=--xdp-recv receive_cost
}

# A handler that only counts and frees takes 1620; the rest is for the checks.
heading "ixgbe, receiving" ''
figure "64 B, stamped" '<=1750' receive_cost
figure "64 B, stamped, in XDP" '<=450' xdp_receive_cost
