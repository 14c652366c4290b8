#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The literal ways of writing to pktgen. It sets eth0 up, and starts nothing.
pgset() {
	local answer

	echo "$1" >"$PGDEV"
	answer=$(grep "Result: OK" "$PGDEV")
	if [ "$answer" = "" ]; then
		grep Result: "$PGDEV"
	fi
}

modprobe pktgen
PGDEV=/proc/net/pktgen/kpktgend_0; pgset rem_device_all; pgset "add_device eth0"
export PGDEV=/proc/net/pktgen/eth0
echo "Setting up $PGDEV"
pgset "pkt_size 1024" # without the FCS
echo "count 500" > $PGDEV
echo "ratep 1000" > /proc/net/pktgen/eth0 2>/dev/null
echo "dst 10.0.0.1" | sudo tee $PGDEV >/dev/null
echo vlan_id 7 >>"${PGDEV}"; pgset 'vlan_p 3'
sudo sh -c "echo 'tos 28' > /proc/net/pktgen/eth0"
sh -c 'echo "udp_dst_min 53" >/proc/net/pktgen/eth0'
echo 'udp_dst_max 60' >"/proc/net/pktgen/eth0"
echo "count 77"
echo -n dst_mac 02:00:00:00:00:07 >/proc/net/pktgen/eth0
