#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What the receiver counts. Trouble is planted before eth0, which is captured.
# shellcheck disable=SC2016 # jq expands its own variables
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"

# expect_rx FRAMES LOST REORDERED DUPLICATES
expect_rx() {
	expect_equal "$(json '.ports[0].rx |
		"\(.frames) \(.lost) \(.reordered) \(.duplicates)"')" "$*"
}

# send_to PORT RECEIVER OPTION...
send_to() {
	expect_exit 0 wirerate send "$1" --to "${@:2}" --json
}

# Leads a0 through a bridge and netem to the cable, and so to eth1.
add_path() {
	add_veth a
	add_bridge bridge0 a1 eth0
	tc qdisc add dev eth0 root netem "$@"
	defer tc qdisc del dev eth0 root
}

# craft COUNT PAYLOAD...: UDP frames from trafgen on a0, the payloads in turn.
craft() {
	local header="eth(da=$MAC1), ipv4(da=198.19.0.1), udp(sp=9, dp=9${CHECKSUM-})"

	printf "{ $header, %s }\n" "${@:2}" >/run/frames
	trafgen --dev a0 --cpus 1 --num "$1" --gap 0 --no-sock-mem \
		--notouch-irq --in /run/frames
}

# craft_sequence NUMBER...
craft_sequence() {
	local number payloads=()

	for number; do
		payloads+=("c32(0xf7a5c300), c16(7), c32($number), fill(0, 8)")
	done
	craft $# "${payloads[@]}"
}

test_both_ends_count_the_same_bytes() {
	start_receiving eth1
	send eth0 -n 200 -s 64 --cpus 0
	send eth0 -n 200 -s 1518 --cpus 0
	stop_receiving
	expect_rx 400 0 0 0
	expect_port '.dev == "eth1" and (.rx | .hook == "rx_handler" and
		.bytes == 316400 and (.streams | length) == 2)'
}

test_filters_let_our_frames_in_for_the_run() {
	local flags

	flags=$(</sys/class/net/eth1/flags)
	start_receiving eth1
	expect_exit 0 wirerate send eth0 -n 50 --dst-mac 02:00:00:00:77:77
	add_link vlan0 link eth0 type vlan id 77
	send vlan0 -n 50
	stop_receiving
	expect_rx 100 0 0 0
	expect_port '.rx.bytes == 50 * 64 + 50 * 68'
	has eth1 flags "$flags"
}

test_other_traffic_passes() {
	local before

	add_veth a
	ip link set a1 address "$MAC1"
	ip address add 198.19.0.1/15 dev a1
	before=$(</proc/net/snmp)
	start_receiving a1
	send a0 -n 30
	expect_exit 0 wirerate send a0 -n 7 --identical --dst-mac ff:ff:ff:ff:ff:ff
	stop_receiving
	expect_port '.rx | .frames == 30 and .other >= 7'
	[[ $before =~ Udp:\ [0-9]+\ ([0-9]+) ]]
	expect_match "Udp: [0-9]+ $((BASH_REMATCH[1] + 7)) " "$(</proc/net/snmp)"
}

test_netem_agrees_with_the_capture() {
	add_path loss 5% duplicate 5% delay 5ms reorder 20% limit 5000
	capture_start eth0
	expect_exit 1 wirerate send a0 --to eth1 --count 400 --cpus 0 --json
	expect_json '.outcome == "fail" and (.error.message | test("arrived twice"))'
	expect_capture eth0 '$result.ports[0].rx as $rx |
		.duplicates > 0 and .reordered > 0 and $rx.lost > 0 and
		[$rx.lost, $rx.reordered, $rx.duplicates] ==
		[400 - .stamped + .duplicates, .reordered, .duplicates]'
	# Duplicates fail at any rate, where loss and reordering need not.
	tc qdisc replace dev eth0 root netem loss 5% duplicate 0% delay 5ms reorder 20% limit 5000
	expect_exit 1 wirerate send a0 --to eth1 -n 400 --max-loss 0.1%
	expect_match 'lost|loss'
	send_to a0 eth1 -n 400 --max-loss 50%
}

# The path holds ten frames, past the sender's end, and drops the rest.
test_stragglers_count_and_the_tail_is_lost() {
	add_path delay 80ms limit 10
	capture_start eth0
	send_to a0 eth1 --count 60 --cpus 0
	expect_capture eth0 '$result.ports[0].rx as $rx | .stamped > 0 and
		[$rx.frames, $rx.lost] == [.stamped, 60 - .stamped] and
		$rx.lost > 0 and $rx.latency_ns.min >= 79e6'
}

test_switch_learns_the_receiver_first() {
	add_veth a
	add_veth b
	add_veth c
	add_bridge bridge0 a1 b1 c1
	send_to a0 b0 -n 500
	expect_rx 500 0 0 0
	expect_between "$(counter c0 rx_packets)" 0 20
}

test_frames_count_after_a_router_and_nat() {
	add_veth a
	ip link set a1 address "$MAC1"
	ip address add 198.18.0.254/16 dev a1
	ip route add 198.19.0.0/16 dev eth0
	defer ip route del 198.19.0.0/16
	ip neigh add 198.19.0.1 lladdr 02:00:00:00:00:77 dev eth0
	echo 1 >/proc/sys/net/ipv4/conf/a1/forwarding
	tc qdisc add dev eth0 clsact
	defer tc qdisc del dev eth0 clsact
	tc filter add dev eth0 egress matchall \
		action nat egress 198.18.0.1 198.18.99.99
	capture_start eth0
	start_receiving eth1
	send a0 -n 200 --cpus 0
	stop_receiving
	expect_rx 200 0 0 0
	expect_equal "$(fields eth0 ip.src ip.ttl | uniq)" "198.18.99.99 63"
}

test_taken_handler_falls_back_to_a_packet_hook() {
	local end

	add_veth a
	add_veth b
	add_bridge bridge0 a1
	add_bond bond9 b1
	for end in a b; do
		send_to ${end}0 ${end}1 -n 100
		expect_rx 100 0 0 0
		expect_port '.rx.hook == "packet"'
	done
}

test_pktgen_is_understood() {
	start_receiving eth1
	pktgen_send eth0 50
	stop_receiving
	expect_rx 50 0 0 0
}

test_sequence_numbers() {
	add_veth a
	start_receiving a1
	craft_sequence 1 2 4 3 5
	stop_receiving
	expect_rx 5 0 1 0
	# These frames come from no run of this host, so from another clock.
	expect_port '.rx.latency_ns == null'

	start_receiving a1
	craft_sequence 0xfffffff{b,c,d,e,f} 1 2 3 4
	stop_receiving
	expect_rx 9 1 0 0
}

# The driver pads such a frame again once the adapter has taken its tag off.
test_shortest_tagged_frame_keeps_its_size() {
	send_to eth0 eth1 -n 50 -s 64 --vlan 100
	expect_port '.rx.bytes == 50 * 64'
	send_to eth0 eth1 -n 50 -s 66 --vlan 100 --identical
	expect_port '.rx.bytes == 50 * 66'
}

test_short_frames_are_only_counted() {
	add_veth a
	start_receiving a1
	craft 30 "c32(0xf7a5c300)" "c32(0xf7a5c300), fill(0, 9)" "c32(0xbe9be955)"
	stop_receiving 1
	expect_port '.rx | .frames == 0 and .other == 30'
}

test_state_is_bounded() {
	add_veth a
	start_receiving a1
	CHECKSUM=", csum=0" craft 10000 "0xf7, 0xa5, 0xc3, drnd(15)"
	stop_receiving
	expect_port '.rx.streams | length > 0 and length <= 8192'
	expect_json '(.warnings | length) > 0'
}

test_unstamped_frames_have_no_order() {
	send_to eth0 eth1 -n 100 --identical
	expect_rx 100 0 null null
	expect_port '.rx.latency_ns == null'
}

test_summary_labels_its_latency() {
	expect_exit 0 wirerate send eth0 --to eth1 --duplex -n 100
	expect_match 'lost.*software|software.*lost' "$OUT"
	expect_no_match $'[^\n]{81}'
}

test_nothing_arriving_fails() {
	add_veth a
	expect_exit 1 wirerate send a0 --to eth1 -n 10 --json
	expect_rx 0 10 0 0
	expect_json '.error.message | test("eth1") and test("cable")'
	expect_exit 1 wirerate recv eth1 --time 100ms
}

QUICK=(both_ends_count_the_same_bytes netem_agrees_with_the_capture
	pktgen_is_understood sequence_numbers nothing_arriving_fails)
