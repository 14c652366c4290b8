#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# 10 Gigabit Ethernet, through the ixgbe driver, on one queue.
. "$(dirname "$0")/lib.sh"
. "$(dirname "$0")/senders.sh"

FLOOR=481

heading "ixgbe, against tuned pktgen" pktgen
versus "64 B, stamped, 1024 flows" '>=3.3' "wirerate_cost $FLOWS" \
	"pktgen_unique 64 $PKTGEN_FLOWS"
versus "64 B, stamped" - "wirerate_cost" "pktgen_unique 64"
versus "1518 B, stamped" - "wirerate_cost -s 1518" "pktgen_unique 1518"
versus "64 B, identical" - "wirerate_cost --identical" "pktgen_identical 64"

# Each may cost this much more than a plain stamped frame: 1 / 1.25, 1 / 1.4.
heading "ixgbe, against a plain frame" plain
versus "tagged" '>=0.8' "wirerate_cost --vlan 5" wirerate_cost
versus "IPv6" '>=0.8' "wirerate_cost --ipv6" wirerate_cost
versus "IMIX" '>=0.8' "wirerate_cost --size imix" wirerate_cost
versus "capture of 1000 frames" '>=0.8' replay_cost wirerate_cost
versus "four varying fields" '>=0.7143' "wirerate_cost $FOUR_FIELDS" wirerate_cost
versus "four random fields" '>=0.7143' \
	"wirerate_cost $FOUR_FIELDS --random src,dst,src-port,dst-port" wirerate_cost

heading "ixgbe, against trafgen" trafgen
versus "64 B, 1024 flows" - "wirerate_cost $FLOWS" trafgen_cost

# From here on the wire takes 10 Gb/s and no more.
for port in 0 1; do
	setpci -s 01:00.$port f0.l="$(printf %x 10000)"
	reconfigure ip link set eth$port mtu 9000
done

heading "ixgbe, % of the line" ''
figure "1280 B, one port" 99.5..100.1 "line_percent eth0 -s 1280" 2
figure "4096 B, both ports" 99.5..100.1 "line_percent eth0 eth1 -s 4096" 2
