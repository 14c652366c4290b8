#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The usual ways of writing to pktgen. It sets eth0 up, and starts nothing.
pgset() {
	echo "$1" >"$PGDEV"
}

PGDEV=/proc/net/pktgen/kpktgend_0; pgset rem_device_all; pgset "add_device eth0"
export PGDEV=/proc/net/pktgen/eth0
SIZE="pkt_size 1024"
pgset "$SIZE"
echo "count 500" > $PGDEV
echo "ratep 1000" > /proc/net/pktgen/eth0 2>/dev/null
echo "dst 10.0.0.1" | sudo tee $PGDEV >/dev/null
printf 'vlan_id %d\n' 7 >>"${PGDEV}" && pgset 'vlan_p 3'
sudo sh -c "echo 'tos 28' > $PGDEV"
tee $PGDEV <<<"udp_dst_min 53" >&2
cat >$PGDEV <<END
udp_dst_max ${LAST_PORT:-60}
END
cat <<END
count 77
END
cd /proc/net/pktgen || exit
/bin/echo -n dst_mac \
	02:00:00:00:00:07 >eth0
