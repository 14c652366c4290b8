#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Our frames stop at the receiver, on a host that would pass them on:
#
#   a0 ------ a1 [stacked devices, forwarding] out0 ------ out1
#
# The witness is the count of what out0 sends.
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"

add_forwarding_host() {
	sysctl -qw net.ipv{4,6}.conf.all.forwarding=1
	defer sysctl -qw net.ipv{4,6}.conf.all.forwarding=0
	add_veth a
	add_veth out
	ip -batch - <<-END
		link set a1 address $MAC1
		link set out0 arp off multicast off addrgenmode none
		address add 192.0.2.1/24 dev out0
		route add default dev out0
	END
}

# The link sends a few reports of its groups at first, so count only large frames.
add_ipv6() {
	sysctl -qw net.ipv6.conf.{out0,"$1"}.disable_ipv6=0
	ip -6 route add default dev out0
}

expect_contained() {
	expect_between "$(counter out0 tx_bytes)" 0 999
}

# arrives OPTION...: 20 large frames are all counted, and none goes further.
arrives() {
	expect_exit 0 wirerate send a0 --to a1 -n 20 -s 1000 --json "$@"
	expect_match '"rx": *\{[^}]*"frames": *20,'
	expect_contained
}

test_under_a_vlan_macvlan_or_bridge() {
	add_forwarding_host
	add_link upper link a1 type vlan id 7
	arrives --vlan 7
	remove_link upper
	add_link upper link a1 type macvlan
	arrives
	remove_link upper
	add_bridge upper a1 out1
	arrives --dst-mac ff:ff:ff:ff:ff:ff
	expect_between "$(counter out1 tx_bytes)" 0 999
}

test_every_kind_of_frame_under_a_stack() {
	add_forwarding_host
	add_bond bond9 a1
	add_bridge bridge0 bond9
	ip link set bridge0 address "$MAC1"
	add_link upper link bridge0 type vlan id 7
	add_ipv6 upper
	arrives --vlan 7 --ipv6
	arrives --vlan 7 --stamp pktgen --cpus 0
	arrives --vlan 7 --identical --dst-mac "$MAC1"
}

test_unstamped_frames_to_the_ports_own_address() {
	add_forwarding_host
	arrives --identical --dst-mac "$MAC1"
	ip address add 198.19.0.1/24 dev a1
	arrives --identical --dst-mac "$MAC1"
	expect_equal "$(nstat -asz IcmpOutDestUnreachs | awk '/Icmp/ { print $2 }')" 0
}

test_vlan_added_during_the_run() {
	add_forwarding_host
	start_receiving a1
	add_link upper link a1 type vlan id 7
	send a0 -n 20 -s 1000 --vlan 7
	stop_receiving
	expect_port '.rx.frames == 20'
	expect_contained
}

queue_is_empty() {
	[[ $(tc -s qdisc show dev "$1") == *'backlog 0b'* ]]
}

test_frames_that_outlast_their_run() {
	add_forwarding_host
	add_veth b
	add_bridge bridge0 b1 a0
	tc qdisc add dev a0 root netem delay 2s
	expect_exit 1 wirerate send b0 --to a1 -n 20 -s 1000 --wait 0.05
	wait_for queue_is_empty a0
	expect_contained
	# A later run may cross the host on purpose.
	tc qdisc del dev a0 root
	expect_exit 0 wirerate send b0 --to out1 --dst-mac "$MAC1" -n 20 --max-loss 0%
}

# In turn: a sound frame, a damaged magic, and a damaged protocol under a sound checksum.
test_damaged_frames() {
	local head="eth(da=$MAC1), ipv4(sa=198.18.0.1, da=198.19.0.1"
	local rest='c16(7), c32(1), fill(0, 1000)'

	add_forwarding_host
	cat >/run/frames <<-END
		{ $head), udp(sp=9, dp=9), c32(0xf7a5c300), $rest }
		{ $head), udp(sp=9, dp=9), c32(0xf7a4c300), $rest }
		{ $head, proto=19), fill(0, 8), c32(0xf7a5c300), $rest }
	END
	start_receiving a1
	trafgen --dev a0 --cpus 1 --num 3 --gap 0 --no-sock-mem --notouch-irq --in /run/frames
	stop_receiving
	expect_contained
}

test_the_hosts_own_traffic_flows() {
	add_veth a
	ip netns add peer
	defer ip netns del peer
	ip link set a1 address "$MAC1"
	add_link upper link a1 type vlan id 7
	ip address add 10.7.0.1/24 dev upper
	ip link add link a0 name peer0 netns peer type vlan id 7
	ip -n peer -batch - <<<$'link set peer0 up\naddress add 10.7.0.2/24 dev peer0'
	start_receiving a1 --dst-mac "$MAC1"
	ip netns exec peer /run/lab/busybox ping -c 1 -W 10 10.7.0.1
	stop_receiving
}

QUICK=(under_a_vlan_macvlan_or_bridge)
