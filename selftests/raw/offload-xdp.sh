#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The offload and xdp engines and the XDP receiver, on the 10GbE model.
# shellcheck disable=SC2016 # jq and awk expand their own variables
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"

has_no_program() {
	[[ $(ip link show "$1") != *xdp* ]]
}

# Prints the frames with good checksums whose sequence number is their place.
sound_tcp() {
	capture_stop eth0
	on_host sh -c "tshark -n -r '$TMP/eth0.pcap' -o ip.check_checksum:TRUE \
		-o tcp.check_checksum:TRUE -o tcp.analyze_sequence_numbers:FALSE \
		-o tcp.desegment_tcp_streams:FALSE -T fields \
		-e tcp.checksum.status -e ip.checksum.status -e tcp.payload |
		awk '\$1 \$2 == 11 && substr(\$3, 5, 8) == sprintf(\"%08x\", NR - 1)' | wc -l"
}

# A slow rate makes short skbs, so that a few frames go round the pool often.
test_offload_of_tcp_shaped_frames() {
	capture_start eth0
	expect_exit 0 wirerate send eth0 --to eth1 --engine offload --proto tcp \
		--rate 100kpps --burst 5 -n 12003 --json
	expect_port '[.tx.nic_frames, .rx.frames, .rx.bytes / 64] == [12003, 12003, 12003]
		and .rx.duplicates + .rx.reordered == 0'
	expect_equal "$(sound_tcp)" 12003
}

test_offload_of_udp() {
	if [[ $LAB_NIC == 82598 ]]; then
		expect_refusal 'proto tcp' wirerate send eth0 --to eth1 --engine offload
		return
	fi
	capture_start eth0
	send eth0 --engine offload --rate 100kpps --burst 5 -n 12001
	send eth0 --engine offload --ipv6 --vlan 4 --size 201 -n 1001
	send eth0 --engine offload --size 1518 -n 65
	expect_sound eth0 13067
}

test_offload_fills_the_line() {
	local proto=udp

	[[ $LAB_NIC != 82598 ]] || proto=tcp
	setpci -s 01:00.0 f4.b=1
	defer setpci -s 01:00.0 f4.b=0
	send eth0 --engine offload --proto $proto --count 10000001
	expect_port '.tx | .nic_frames == 10000001 and
		.pps >= 0.995 * 14880952 and .pps <= 1.001 * 14880952'
}

test_offload_allows_for_the_hosts_own_frames() {
	echo 0 >/proc/sys/net/ipv6/conf/eth0/disable_ipv6
	defer eval 'echo 1 >/proc/sys/net/ipv6/conf/eth0/disable_ipv6'
	start send eth0 --dst-mac "$MAC1" --engine offload --proto tcp --rate 100pps --time 60 --json
	wait_for is_sending
	# The host checks that a new address is free, with frames of its own.
	ip address add 2001:2::77/64 dev eth0
	wait_for 90 is_gone "$PID"
	finish 0
	expect_port '.tx.nic_frames > .tx.frames and .tx.frames == 6000'
}

test_offload_refuses_what_it_cannot_do() {
	local options

	for options in '--src-port 1-9' '--size imix' '--mpls 16' \
		'--svlan 1 --vlan 2' '--identical --size 64 --vlan 1 --ipv6'; do
		# shellcheck disable=SC2086
		expect_refusal 'offload|size' wirerate send eth0 --dst-mac "$MAC1" \
			--engine offload --proto tcp $options
	done
}

test_xdp_engine() {
	capture_start eth0
	send eth0 --engine xdp -n 12000 --size 64-66 --dst-port 1-7
	expect_port '.engine == "xdp" and .tx.nic_frames == 12000'
	expect_sound eth0 12000 '.bytes == 12000 * 65'
	has_no_program eth0
	has eth0 carrier 1
}

test_xdp_is_refused_where_it_cannot_work() {
	add_veth a
	expect_refusal ixgbe wirerate send a0 --to a1 --engine xdp
	expect_refusal rxvlan wirerate send eth0 --to eth1 --xdp-recv --vlan 5
	set_mtu 9000 eth0 eth1
	expect_refusal 9000 wirerate send eth0 --to eth1 --engine xdp
	expect_refusal 9000 wirerate send eth0 --to eth1 --xdp-recv
	expect_exit 0 wirerate validate eth0 --to eth1 -s 9018 -t 10ms --tests latency \
		--ber 1e-7 --json
	expect_json '.trials[0].ports[0].rx.hook == "rx_handler" and
		any(.warnings[]; test("without XDP"))'
}

# veth gives XDP a long frame in several buffers.
test_xdp_leaves_jumbo_frames_to_the_module() {
	add_veth a
	ip link set a0 mtu 9000
	ip link set a1 mtu 9000
	expect_exit 0 wirerate send a0 --to a1 --xdp-recv --json -n 900 -r 10kpps \
		--size 64,1518,9018 --payload random --max-loss 0%
	expect_port '.rx.bytes == .tx.bytes and (.rx |
		[.hook, .frames, .corrupt, .reordered] == ["xdp", 900, 0, 0])'
}

test_refusal_of_xdp_names_a_jumbo_mtu() {
	add_link d0 type dummy
	expect_refusal 'has no XDP$' wirerate recv d0 --xdp-recv
	ip link set d0 mtu 9000
	expect_refusal 'MTU of 9000' wirerate recv d0 --xdp-recv
}

test_another_program_is_left_alone() {
	local before

	start_receiving eth0 --xdp-recv
	before=$(ip link show eth0)
	expect_refusal 'another XDP' wirerate recv eth0 --xdp-recv
	send eth0 --engine xdp -n 100
	expect_equal "$(ip link show eth0)" "$before"
	kill -9 "$PID"
	wait_for has_no_program eth0
}

# netem's seed needs a newer tc, so both receivers are held to the capture.
test_both_receivers_agree_with_the_capture() {
	local hook

	tc qdisc add dev eth0 root netem loss 3% duplicate 3% delay 1ms reorder 50%
	defer tc qdisc del dev eth0 root
	for hook in --xdp-recv --force; do
		capture_start eth0
		expect_exit 1 wirerate send eth0 --to eth1 --engine qdisc $hook \
			--rate 20kpps -n 2000 --json
		expect_capture eth0 '.duplicates > 0 and .reordered > 0 and
			[.frames, .bytes, .duplicates, .reordered, 2000 - .frames + .duplicates] ==
			($result.ports[0].rx | [.frames, .bytes, .duplicates, .reordered, .lost])'
	done
}

test_xdp_finds_stamps_behind_every_header() {
	printf '%s\n' 'count = 50' '[a]' '[b]' 'ipv6' 'mpls = 16,17' '[c]' 'proto = tcp' \
		'[d]' 'svlan = 7' >"$TMP/profile"
	expect_exit 0 wirerate send eth0 --to eth1 --xdp-recv --profile "$TMP/profile" --json
	expect_port '.rx.hook == "xdp" and .rx.bytes == .tx.bytes and
		all(.streams[]; .rx.frames == 50 and .rx.latency_ns.max > 0)'
}
