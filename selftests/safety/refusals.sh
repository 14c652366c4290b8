#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What is refused before any frame leaves. All links lie within the guest.
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"

# refused REGEX ARGUMENT...
refused() {
	expect_refusal "$1" wirerate send "${@:2}" --count 1
}

# guarded PORT REGEX
guarded() {
	refused "$2.*--force" "$1" --dst-mac "$MAC1"
}

# add_default_route LINK
add_default_route() {
	ip route add default dev "$1"
	defer ip route flush exact 0/0
}

expect_silence() {
	capture_stop eth0
	expect_equal "$(fields eth0 frame.len)" ""
}

test_default_route() {
	add_default_route eth0
	capture_start eth0
	guarded eth0 'eth0.*default route'
	refused eth0 eth1 eth0 --dst-mac "$MAC1"
	refused 'eth0.*--force' eth1 --to eth0 --duplex
	expect_silence
	send eth1 -n 1
	capture_start eth0
	send eth0 -n 1 --force
	expect_sound eth0 1
}

test_ipv6_default_route() {
	add_veth a
	echo 0 >/proc/sys/net/ipv6/conf/a0/disable_ipv6
	ip -6 route add default dev a0
	guarded a0 'default route'
}

test_links_under_the_default_route() {
	add_veth a
	add_veth b
	add_bond bond9 a0
	add_link vlan0 link bond9 type vlan id 5
	add_bridge bridge0 vlan0 b0
	add_default_route bridge0
	guarded b0 bridge0
	guarded bond9 bridge0
	guarded a0 bridge0
	expect_equal "$(counter a0 tx_packets) $(counter b0 tx_packets)" "0 0"
}

test_what_the_port_cannot_do() {
	capture_start eth0
	refused '--dst' eth0
	refused '9018.*15(00|18)|15(00|18).*9018' eth0 --dst-mac "$MAC1" -s 9018
	refused 1519 eth0 --dst-mac "$MAC1" -s 1519
	refused 63 eth0 --dst-mac "$MAC1" --cpus 63
	refused 'queue.*7|7.*queue' eth0 --dst-mac "$MAC1" --queues 7
	refused eth0 eth0 eth0 --dst-mac "$MAC1"
	refused '--dst-mac' eth0 --dst-mac "$MAC1" --dst-mac "$MAC0"
	refused '--to' eth0 --dst-mac "$MAC1" --duplex
	refused '--to' eth0 --dst-mac "$MAC1" --max-loss 1%
	refused eth9 eth0 --to eth9
	refused 'lo.*Ethernet' lo --dst-mac "$MAC1"
	refused /no/such eth0 --dst-mac "$MAC1" --save /no/such/file
	expect_silence
}

test_pool_needs_a_reviewed_driver() {
	add_veth a
	refused pool a0 --dst-mac "$MAC1" --engine pool
}

# The state of the machine may be called bad input or a failure.
# fails REGEX COMMAND...
fails() {
	run "${@:2}"
	expect_between "$STATUS" 1 2
	expect_match "$1"
}

test_port_without_carrier() {
	add_veth a
	ip link set a1 down
	fails 'a0.*carrier' wirerate send a0 --dst-mac "$MAC1"
	fails 'ip link set.*a1 up' wirerate send a1 --dst-mac "$MAC1"
}

test_port_in_use() {
	start_sending eth0 --rate 10pps
	fails 'eth0.*wirerate (status|stop)' wirerate send eth0 --dst-mac "$MAC1"
	send eth1 -n 1
	is_sending
}

test_missing_privilege() {
	local nobody=(setpriv --reuid 65534 --regid 65534 --clear-groups)

	fails 'sudo|root|CAP_NET_ADMIN' "${nobody[@]}" wirerate send eth0 \
		--dst-mac "$MAC1"
	fails 'sudo|root|CAP_NET_ADMIN' "${nobody[@]}" wirerate recv eth0
}

test_missing_module() {
	wait_for is_idle
	rmmod wirerate
	defer insmod "$WIRERATE_MODULE"
	fails 'insmod|modprobe' wirerate send eth0 --dst-mac "$MAC1"
	fails 'insmod|modprobe' wirerate status --json
	expect_json '.ok == false'
}

QUICK=(default_route port_in_use missing_privilege)
