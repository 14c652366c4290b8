#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The guard refuses a port that something depends on, and no other.
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"
. "$SELFTESTS/common/veth.sh"
. "$SELFTESTS/common/ssh.sh"

# guarded PORT REGEX
guarded() {
	expect_refusal "$1.*$2.*--force" wirerate send "$1" --dst-mac "$MAC1" -n 1
}

add_port() {
	add_veth a
	sysctl -qw net.ipv6.conf.a0.disable_ipv6=0
	ip address add 10.9.0.1/24 dev a0
}

add_namespace() {
	ip netns add guest
	defer ip netns del guest
}

test_routes_that_amount_to_a_default() {
	add_port
	printf 'route add %s dev a0\n' {16,48}.0.0.0/8 224.0.0.0/4 fc00::/7 2001:2::/48 | ip -batch -
	send a0 -n 1
	ip route add 2000::/3 dev a0
	guarded a0 'default route'
	ip route del 2000::/3
	printf 'route add %s dev a0\n' {0,128}.0.0.0/1 | ip -batch -
	guarded a0 'default route'
}

test_many_routes_in_another_table() {
	add_port
	add_link upper link a0 type vlan id 7
	printf 'route add %s.0.0.0/8 dev upper table 9\n' {11..126} | ip -batch -
	guarded a0 'upper.*default route'
}

# The shell's connections are also open in wirerate, which inherits them.
test_another_programs_connection() {
	local fd

	make_far_host
	far wirerate serve &
	wait_for far_listens 5301
	exec {fd}<>"/dev/udp/$FAR6/53"
	guarded near0 'UDP.*2001:db8::2'
	exec {fd}>&-
	send near0 -n 1
	exec {fd}<>"/dev/tcp/$FAR/5301"
	guarded near0 "TCP.*$FAR:5301"
}

test_own_connections_and_local_ones_do_not_count() {
	local fd

	make_far_host
	ip netns exec far wirerate serve --port 5302 &
	wait_for far_listens 5302
	exec {fd}<>"/dev/udp/$NEAR/53"
	start_tcp "$FAR" --port 5302 --pattern rr
	send near0 -n 1
	expect_exit 0 far wirerate send far0 --dst-mac "$MAC1" -n 1
}

test_tunnels() {
	local kind

	add_port
	for kind in 'vxlan id 5 dstport 4789' gre ipip 'geneve id 5'; do
		# shellcheck disable=SC2086 # several words
		add_link tunnel0 type $kind remote 10.9.0.2
		ip route add default dev tunnel0
		guarded a0 'tunnel0.*default route'
		remove_link tunnel0
	done
	add_link tunnel0 type vxlan id 5 dstport 4789
	send a0 -n 1
	bridge fdb append 00:00:00:00:00:00 dev tunnel0 dst 10.9.0.2
	send a0 -n 1
	send tunnel0 -n 1
	ip route add default dev tunnel0
	guarded a0 'tunnel0.*default route'
	ip route replace default dev a0
	guarded tunnel0 'a0.*default route'
}

test_external_tunnel() {
	add_port
	add_link tunnel0 type gre external
	send a0 -n 1
	ip route add default encap ip id 5 dst 10.9.0.2 dev tunnel0
	guarded a0 'tunnel0.*default route'
}

# The kernel's own socket: no process holds it.
test_connection_without_a_process() {
	make_far_host
	modprobe l2tp_netlink
	ip l2tp add tunnel tunnel_id 1 peer_tunnel_id 1 encap udp \
		local "$NEAR" remote "$FAR" udp_sport 1701 udp_dport 1701
	defer ip l2tp del tunnel tunnel_id 1
	guarded near0 "a UDP connection with $FAR:1701"
}

test_devices_in_another_namespace() {
	add_port
	add_namespace
	ip link add link a0 name inner netns guest type macvlan
	send a0 -n 1
	ip -n guest link set inner up
	guarded a0 'inner.*guest'
	ip route add default dev a0
	expect_refusal 'a0.*default route' ip netns exec guest \
		wirerate send inner --dst-mac "$MAC1" -n 1
}

test_container_behind_a_bridge() {
	add_veth a
	add_namespace
	add_link outer type veth peer name inner netns guest
	add_bridge bridge0 a0 outer
	ip -n guest link set inner up
	send a0 -n 1
	ip -n guest route add default dev inner
	guarded a0 'inner.*default route'
}

# A tap has a carrier while a program holds it open, as a virtual machine does.
hold_tap() {
	python3 -c 'import fcntl, os, struct, sys
tun = open("/dev/net/tun", "rb")
fcntl.ioctl(tun, 0x400454CA, struct.pack("16sH22x", sys.argv[1].encode(), 0x1002))
while True: os.read(tun.fileno(), 2000)' "$1" &
	wait_for has "$1" carrier 1
}

test_virtual_machine_behind_a_bridge() {
	add_veth a
	modprobe tun
	ip tuntap add vm0 mode tap
	defer ip link del vm0
	ip link set vm0 up
	add_bridge bridge0 a0 vm0
	send a0 -n 1
	hold_tap vm0
	guarded a0 'bridge0.*tap vm0'
	guarded bridge0 'tap vm0'
	send vm0 -n 1
}

test_virtual_machine_on_a_macvtap() {
	add_veth a
	add_link vm0 link a0 type macvtap
	guarded a0 'tap vm0'
	ip link set vm0 down
	send a0 -n 1
}

if [[ $LAB_NIC == igb ]]; then
	test_virtual_function_in_use() {
		local device=/sys/class/net/eth0/device vf

		modprobe igbvf
		echo 1 >$device/sriov_numvfs
		wait_for is_up eth0
		wait_for is_up eth1
		vf=$(ls $device/virtfn0/net)
		send eth0 -n 1
		add_namespace
		ip link set "$vf" netns guest
		guarded eth0 'virtual function'
	}
fi

QUICK=(routes_that_amount_to_a_default another_programs_connection)
