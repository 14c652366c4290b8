#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Receiving on a queue of our own, on one CPU of the instruction-counted clock.
# raw/every-byte has the kinds of damage, and safety/device-faults the faults.
# shellcheck disable=SC2016 # jq expands its own variables
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"

# receive COUNT OPTION...: all must arrive, and the adapter must agree.
receive() {
	expect_exit 0 wirerate send eth0 --to "${TO:-eth1}" --direct-recv --json -n "$@"
	expect_port ".rx | .hook == \"direct\" and
		([.frames, .checked, .nic.rx_frames - .other] | unique) == [$1] and
		[.lost, .corrupt, .duplicates, .reordered] == [0, 0, 0, 0]"
	expect_port '.rx.bytes == .tx.bytes'
}

receive_in_bulk() {
	receive "$@"
	expect_port '.rx | .bulk_frames == .frames and .hook_note == null'
}

test_smallest_frames_arrive_at_the_line_rate() {
	receive_in_bulk 200001 --engine direct --src-port 1024-2047
	expect_port '.rx.line_percent >= 99.5 and .verdict.limit == "link" and
		.rx.latency_ns.max < 500000 and .rx.nic.tx_pause == 0'
	expect_equal "$(queues_enabled eth1)" 1
}

test_damage_is_counted_among_frames_that_match() {
	plant eth0 seed 1
	plant eth0 corrupt-mend 1
	plant eth0 corrupt-kind mac
	plant eth0 corrupt-ppm 2000
	plant eth0 loss-ppm 2000
	model_mark
	expect_exit 1 wirerate send eth0 --to eth1 --direct-recv --engine direct --json \
		-n 20000 --size imix --rate 5% --wait 0.1
	expect_between "$(model_count eth0 corrupt-ppm)" 20 80
	expect_port ".rx | .corrupt == $(model_count eth0 corrupt-ppm) and
		.lost == .corrupt + $(model_count eth0 loss-ppm) and .bulk_frames == .frames"
}

test_refusals_say_what_would_help() {
	add_veth a
	expect_refusal '82598 or 82599.*veth.*--xdp-recv' wirerate send a0 --to a1 --direct-recv
	expect_refusal 'needs --to' wirerate send eth0 --direct-recv
	expect_refusal 'cannot go with --xdp-recv' wirerate recv eth1 --direct-recv --xdp-recv
	expect_refusal 'cannot go with --keep-going' wirerate recv eth1 --direct-recv --keep-going
	expect_refusal 'bypass the XDP program.*--engine direct' wirerate send eth0 --to eth1 \
		--direct-recv --duplex --engine xdp
}

if [[ ${TEST_DEEP:-} ]]; then
	test_every_kind_of_frame_matches() {
		local options

		ethtool -K eth1 rxvlan off
		defer ethtool -K eth1 rxvlan on
		for options in '--size imix --payload mixed' '--size 64-200' '--size 128 --ipv6' \
			'--proto tcp --src 10.0.0.0/8 --random src' '--size 68 --vlan 5-9' \
			'--size 1518 --payload random --engine copy' '--cpus 0,0 --engine direct'; do
			# shellcheck disable=SC2086 # several words
			receive_in_bulk 5000 $options
		done
	}

	# The 82598 takes tags off for all queues or none.
	test_tags_that_the_adapter_takes_off() {
		receive 3000 --vlan 7 --size 100
	}

	test_frames_that_the_adapter_does_not_steer() {
		receive 3000 --mpls 100 --size 100
		expect_match '3,000 frames came through the driver' "$(json '.warnings | join(" ")')"
	}

	test_jumbo_frames_take_several_buffers() {
		set_mtu 9000 eth0 eth1
		receive_in_bulk 3000 --size 1000,3076,3077,9018 --random size --engine direct
		receive 1000 --size mtu --dst-mac 02:00:00:00:77:01
		expect_exit 0 wirerate send eth0 --to eth1 --direct-recv --json -n 1000 --size mtu --identical
		expect_port '.rx.hook == "direct" and .rx.frames == 1000 and .rx.bytes == .tx.bytes'
	}

	test_far_sender_has_a_shadow_too() {
		printf '#!/bin/sh\nshift; exec "$@"\n' >"$TMP/rsh"
		chmod +x "$TMP/rsh"
		TO=far:eth1 receive_in_bulk 5000 --rsh "$TMP/rsh" --size imix --payload random
	}

	test_lone_receiver_has_the_checksums() {
		start_receiving eth1 --direct-recv
		send eth0 -n 2000 --rate 100kpps
		stop_receiving
		expect_port '.rx | [.hook, .frames, .lost, .bulk_frames] == ["direct", 2000, 0, 0]'
	}

	test_timeline_has_an_outage() {
		plant eth0 loss-ppm 1000000
		plant eth0 offset-ms 300
		plant eth0 window-ms 100
		model_mark
		expect_exit 0 wirerate send eth0 --to eth1 --direct-recv --rate 10kpps \
			--time 0.8 --interval 0.2 --json
		expect_port "$(model_count eth0 loss-ppm) as \$lost | .rx.lost == \$lost and
			[.outages[].lost] == [\$lost] and ([.intervals[].lost] | add) == \$lost"
	}

	test_both_ways_at_once() {
		receive_in_bulk 300000 --engine direct --duplex
		note "$(json '[.ports[].rx.line_percent] | tojson')"
		[[ $(</proc/cpuinfo) != *avx2* ]] || expect_port '.rx.line_percent >= 80'
	}

	test_two_directions_share_the_adapters_counts() {
		printf '%s\n' 'count = 500' 'rate = 1Mpps' '[a]' 'to = eth1' '[b]' 'to = eth1,eth0' \
			'dst = 255.255.255.255' >"$TMP/profile"
		expect_exit 1 wirerate send eth0 --profile "$TMP/profile" --engine direct --direct-recv \
			--wait 0.1 --json
		expect_json '[.ports[].rx.frames] == [500, 500, 0] and (.error.message | test("arrived on eth0"))'
		expect_exit 0 wirerate send eth0 eth1 --mesh --engine direct --direct-recv -n 50000 --max-loss 0%
	}

	test_slow_receiver_is_advised_to_use_it() {
		expect_exit 0 wirerate send eth0 --to eth1 --engine direct --time 0.25 --json
		expect_json '.verdict | .limit == "receiver-cpu" and
			(.advice[0] | test("--direct-recv"))'
	}

	test_port_with_an_xdp_program_is_refused() {
		make_xdp_program
		ip link set eth1 xdpgeneric object "$TMP/pass.o" section xdp
		defer ip link set eth1 xdpgeneric off
		expect_refusal 'XDP program' wirerate send eth0 --to eth1 --direct-recv
	}

	# IPv6 is steered by the RSS table, which sends the host's own frames to us too.
	test_tcp_flows_beside_half_the_line() {
		local flaps

		flaps=$(</sys/class/net/eth1/carrier_changes)
		ip netns add far
		defer ip netns del far
		ip link add far0 link eth0 netns far type macvlan
		ip -n far address add 198.18.9.2/24 dev far0
		ip -n far link set far0 up
		ip address add 198.18.9.1/24 dev eth1
		defer ip address flush dev eth1
		ip netns exec far iperf3 --server --one-off >/dev/null &
		start send eth0 --to eth1 --engine direct --direct-recv --ipv6 --size 1518 \
			--rate 50% --time 10m --force --json
		wait_for is_sending
		expect_exit 0 iperf3 --client 198.18.9.2 --reverse --bytes 4M --window 200K --json
		expect_json '.end | .sum_received.bytes > 2e6 and .sum_sent.retransmits == 0'
		sleep 0.05
		kill -INT "$PID"
		finish 1
		expect_port '.rx | .lost == 0 and .line_percent > 49 and .other > 1400'
		has eth1 carrier_changes "$flaps"
	}

	test_validate_passes_at_all_sizes() {
		expect_exit 0 wirerate validate eth0 --to eth1 --engine direct --direct-recv \
			--min-throughput 99% --time 10ms --json
		expect_json '.outcome == "pass" and (.throughput | length) == 7'
	}
fi

QUICK=(smallest_frames_arrive_at_the_line_rate damage_is_counted_among_frames_that_match
	refusals_say_what_would_help)
