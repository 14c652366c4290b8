#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The addresses that tests take behind a gateway are nobody else's.
# shellcheck disable=SC2119 # add_router needs no options here
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"
. "$SELFTESTS/common/router.sh"
. "$SELFTESTS/common/ssh.sh"

SEND=(send eth0 --to eth1 --rate 100pps --json)

# The router's address stays tentative for two seconds, as after a link comes up.
test_routers_address_is_never_probed() {
	add_router
	set_dut net.ipv6.conf.near.accept_dad 1 0
	set_dut net.ipv6.conf.near.dad_transmits 2 1
	capture_start eth0
	in_dut ip 'address del 2001:2::fe/64 dev near' 'address add 2001:2::1/64 dev near'
	run wirerate "${SEND[@]}" -n 1 --gateway 2001:2::1,2001:2:0:1::fe
	expect_no_match dadfailed "$(ip -n dut address show dev near)"
	expect_equal "$STATUS" 0
	in_dut ip 'address add 198.18.0.2/24 dev near'
	expect_exit 0 wirerate "${SEND[@]}" -n 1 --gateway 198.18.0.2,198.19.0.254
	expect_equal "$(digest eth0 "grep -c '^0.0.0.0.198.18.0.2$' || :" \
		arp.src.proto_ipv4 arp.dst.proto_ipv4)" 0
}

# What the router takes for the address of its neighbour.
neighbour() {
	ip -n dut neigh show "$1" | awk '{ print $5 }'
}

test_send_beside_tcp() {
	local mac

	add_router
	start_tcp eth0 --to eth1 "${V4[@]}" --pattern rr
	mac=$(neighbour 198.19.0.1)
	expect_exit 0 wirerate "${SEND[@]}" "${V4[@]}" -n 5 --max-loss 0%
	expect_equal "$(neighbour 198.19.0.1)" "$mac"
	expect_json '[.gateways[].address] == ["198.18.0.2", "198.19.0.2"]'
	expect_refusal '198.19.0.1 is in use by another wirerate' \
		wirerate "${SEND[@]}" "${V4[@]}" --dst 198.19.0.1
	expect_equal "$(neighbour 198.19.0.1)" "$mac"
}

test_tcp_beside_tcp() {
	add_router
	start_tcp eth0 --to eth1 "${V6[@]}" --pattern rr
	expect_exit 0 wirerate tcp eth0 --to eth1 "${V6[@]}" --pattern rr -t 0.2 --json
	expect_json '.tcp.remote == "2001:2:0:1::2"'
}

# A receiver holds a bare port's one handler, which TCP's macvlan needs too.
test_tcp_beside_send() {
	add_router
	start "${SEND[@]}" "${V4[@]}" --time 10m
	wait_for is_sending
	expect_exit 1 wirerate tcp eth0 --to eth1 "${V4[@]}" -t 0.2
	expect_match 'eth1 is in use by another run'
	expect_equal "$(neighbour 198.19.0.1)" "$(</sys/class/net/eth1/address)"
}

# A second host on the far side, in the namespace "late".
add_late_host() {
	ip netns add late
	defer ip netns del late
	ip -n dut link add link far name late0 netns late type macvlan mode bridge
	defer ip -n late link del late0
	ip -n late link set late0 up
}

# expect_conflict ADDRESS
expect_conflict() {
	finish 1
	expect_json ".outcome == \"inconclusive\" and (.error.message | test(\"$1\")) and
		all(.gateways[1]; .conflict | test(\"$1\"))"
}

test_ipv4_host_comes_up_with_our_address() {
	add_router
	add_late_host
	start "${SEND[@]}" "${V4[@]}" --time 10m --max-loss 0%
	wait_for is_sending
	ip -n late address add 198.19.0.1/24 dev late0
	ip -n late neigh add 198.19.0.254 dev late0 use
	expect_conflict 198.19.0.1
	expect_port '.rx.lost == null'
}

test_ipv6_host_keeps_the_address_that_it_probes_for() {
	add_router
	add_late_host
	start "${SEND[@]}" "${V6[@]}" --time 10m
	wait_for is_sending
	ip -n late address add 2001:2:0:1::1/64 dev late0
	expect_conflict 2001:2:0:1::1
	expect_no_match dadfailed "$(ip -n late address)"
}

test_host_comes_up_during_tcp() {
	add_router
	add_late_host
	start_tcp eth0 --to eth1 "${V4[@]}" --pattern rr
	ip -n late address add 198.19.0.1/24 dev late0
	ip -n late neigh add 198.19.0.254 dev late0 use
	expect_conflict 198.19.0.1
}

QUICK=(ipv4_host_comes_up_with_our_address)
