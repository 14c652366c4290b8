#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Below the cost of an skb for each frame, on the 82599.
. "$(dirname "$0")/lib.sh"
. "$(dirname "$0")/senders.sh"

offload_cost() {
	FRAMES=$MANY wirerate_cost --engine offload
}

segment_cost() {
	ip address replace 198.18.0.1/24 dev eth0
	ip neighbour replace 198.18.0.2 lladdr "$PEER_MAC" dev eth0
	sends $MANY socket_peers segment $MANY
}

heading "82599, against tuned pktgen" pktgen
versus "offload" '>=33' offload_cost "pktgen_unique 64"
versus "xdp" '>=4.5' "with_xdp wirerate_cost --engine xdp" "pktgen_unique 64"

# 15% above the bare driver's 481, at the same batches of 256.
heading "82599, against the driver" ''
figure "pool" '<=553' wirerate_cost

heading "82599, against sockets" socket
versus "offload, UDP_SEGMENT" - offload_cost segment_cost
versus "offload, AF_XDP" - offload_cost xsk_cost
versus "xdp, AF_XDP" - "with_xdp wirerate_cost --engine xdp" xsk_cost
versus "pool, UDP_SEGMENT" - wirerate_cost segment_cost

setpci -s 01:00.0 f0.l="$(printf %x 10000)"
heading "82599, % of the line" ''
figure "offload, 64 B" 99.5..100.1 "report '.ports[0].tx |
	select(.nic_frames == 10000001).line_percent' \
	send eth0 --dst-mac $PEER_MAC --engine offload --count 10000001" 2
