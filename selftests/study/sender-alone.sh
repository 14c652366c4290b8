#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What validate can show of a 10GbE card on a host that is too slow to receive.
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"

validate() {
	expect_exit 1 wirerate validate eth0 --to eth1 --size 64 --time 20ms --ber 1e-6 \
		--tests back-to-back --min-throughput 99% --engine "${ENGINE:-direct}" --json "$@"
}

# expect_alone ROWS PPS LIMIT
expect_alone() {
	expect_json "$1[0] | (.pps / ($2) - 1 | fabs) < 0.01 and .verdict.limit == \"$3\""
}

test_slow_adapter_fails() {
	plant eth1 max-pps 5000000
	validate
	expect_json '.outcome == "fail" and .verdict.limit == "adapter" and
		.verdict.direction == "reverse" and
		[.checks[] | select(.mark == "min-throughput").outcome] ==
			["inconclusive", "fail"] and
		(.reverse_throughput[0] | .pps < 3e6 and .verdict.limit == "receiver-cpu")'
	expect_alone .sender_alone 14.88e6 link
	expect_alone .reverse_sender_alone 5e6 adapter
}

# So long a trial meets the interrupts of the driver's watchdog.
test_slow_adapter_fails_with_the_default_time() {
	plant eth0 max-pps 5000000
	expect_exit 1 wirerate validate eth0 --to eth1 --size 64 --one-way --ber 1e-6 \
		--tests back-to-back --min-throughput 99% --engine direct --json
	expect_json '.outcome == "fail" and .verdict.limit == "adapter"'
}

test_sound_card_neither_fails_nor_passes() {
	validate
	expect_json '.outcome == "inconclusive" and .verdict.limit == "receiver-cpu"'
	expect_alone .sender_alone 14.88e6 link
	# The far adapter took none of those frames, and the ports are as they were.
	expect_json '.trials[.sender_alone[0].first_trial].ports[0] | has("rx") and .rx == null'
	expect_no_match 'promiscuity [1-9]' "$(ip -d link show)"
}

# A frame of 64 bytes costs that bus 124.
test_slow_bus_fails() {
	plant eth0 bus-mbps 6000
	validate --one-way
	expect_json '.outcome == "fail" and .verdict.limit == "bus"'
	expect_alone .sender_alone '6e9 / 8 / 124' bus
}

test_default_engine_shows_a_slower_adapter() {
	plant eth0 max-pps 1400000
	ENGINE=auto validate --one-way
	expect_json '.outcome == "fail" and .verdict.limit == "adapter"'
	expect_alone .sender_alone 1.4e6 adapter
}

test_promiscuous_receiver_is_no_sender_alone() {
	ip link set eth1 promisc on
	defer ip link set eth1 promisc off
	validate --one-way
	expect_json '.outcome == "inconclusive" and (has("sender_alone") | not) and
		any(.warnings[]; test("eth1 takes frames"))'
}

test_bus_ceiling_is_that_of_limits() {
	local low high

	expect_exit 0 wirerate limits --link 10G --pcie 2.5x8 --json
	read -r low high < <(json '.bus.both.pps | "\(.low) \(.high)"')
	validate --one-way
	expect_json ".throughput[0].bus_ceiling_pps | [.low, .high] == [$low, $high]"
}

test_compare_takes_the_engine_and_xdp() {
	expect_exit 0 wirerate compare eth0 --to eth1 --engine direct --xdp-recv \
		--time 20ms --one-way --flows 2 --json
	expect_json '.raw.ports[0] | .engine == "direct" and .rx.hook == "xdp"'
	expect_json '.tcp.goodput_bps > 0'
	expect_no_match xdp "$(ip link show)"
}

QUICK=(slow_adapter_fails compare_takes_the_engine_and_xdp)
