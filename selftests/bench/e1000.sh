#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Gigabit Ethernet, through the e1000 driver.
. "$(dirname "$0")/lib.sh"
. "$(dirname "$0")/senders.sh"

FLOOR=575

# With the default ring, a sender would be waiting for the next interrupt.
reconfigure ethtool -G eth0 tx 4096
reconfigure ethtool -G eth1 tx 4096

heading "e1000, against tuned pktgen" pktgen
versus "64 B, stamped" '>=3.0' "wirerate_cost" "pktgen_unique 64"
versus "1518 B, stamped" '>=3.5' "wirerate_cost -s 1518" "pktgen_unique 1518"
versus "64 B, identical" '>=0.97' "wirerate_cost --identical" \
	"pktgen_identical 64"
versus "64 B, stamped, copy engine" - "wirerate_cost --engine copy" \
	"pktgen_unique 64"

heading "e1000, against trafgen" trafgen
versus "64 B, 1024 flows" - "wirerate_cost $FLOWS" trafgen_cost

heading "e1000, % of the line" ''
figure "256 B, both ports" 99.5..100.1 "line_percent eth0 eth1 -s 256" 2

# This comes last, since the port returns from DPDK with its default ring.
heading "e1000, against DPDK" testpmd
versus "64 B, stamped" - wirerate_cost dpdk_cost
