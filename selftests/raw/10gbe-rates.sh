#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Rates on the 10GbE model, on the instruction-counted clock.
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"

# expect_full_line PORT COUNT
expect_full_line() {
	expect_capture "$1" ".frames == $2 and .stamped == $2 and
		.duplicates == 0 and .wire_bps >= 9.95e9 and .wire_bps <= 10.01e9"
	expect_port ".engine == \"pool\" and .link_bps == 1e10 and (.tx |
		.frames == $2 and .nic_frames == $2 and
		.line_percent >= 99.5 and .line_percent <= 100.1)"
}

test_one_port_fills_the_line() {
	into_a_sink
	capture_start eth0 64
	send eth0 --size 1280 --rate 100% --count 40000
	expect_full_line eth0 40000
}

test_both_ports_fill_the_line() {
	set_mtu 9000 eth0 eth1
	into_a_sink
	capture_start eth0 64
	capture_start eth1 64
	send eth0 eth1 --size 4096 --rate 100% --count 20000
	expect_full_line eth0 20000
	expect_full_line eth1 20000
}

test_jumbo_frames_arrive() {
	set_mtu 9000 eth0 eth1
	capture_start eth0
	expect_exit 0 wirerate send eth0 --to eth1 -s mtu -n 600 -r 10% --json
	expect_port '.rx | [.frames, .bytes, .lost] == [600, 600 * 9018, 0]'
	expect_sound eth0 600 '.bytes == 600 * 9018'
}

test_duplex_loses_nothing() {
	expect_exit 0 wirerate send eth0 --to eth1 --duplex --rate 50kpps \
		--time 500ms --max-loss 0% --json
	expect_json '[.ports[] | .dev, .rx.dev] == ["eth0", "eth1", "eth1", "eth0"]'
	expect_port '.tx.frames == 25000 and .tx.nic_frames == 25000 and (.rx |
		[.frames, .lost, .reordered, .duplicates] == [25000, 0, 0, 0])'
	# An interrupt comes well within a millisecond.
	expect_port '.rx.latency_ns | [.min, .p50, .p99, .p999, .max] |
		. == sort and .[0] > 0 and .[2] < 1e6'
}

# The smallest ring and the adapter's buffer overflow between two slow
# interrupts. A few of the frames that it counts may be for teaching a switch.
test_flood_is_accounted_for() {
	local before received

	defer ethtool -A eth1 tx on
	ethtool -A eth1 tx off
	ethtool -G eth1 rx 64
	ethtool -C eth1 rx-usecs 1000
	wait_for has eth1 carrier 1
	wait_for has eth0 carrier 1
	defer ethtool -G eth1 rx 512
	before=$(nic_counter eth1 rx_pkts_nic)
	expect_exit 0 wirerate send eth0 --to eth1 -s 1518 -n 20000 --json
	received=$(json '.ports[0].rx.frames')
	expect_between $(($(nic_counter eth1 rx_pkts_nic) - before)) \
		"$received" $((received + 10))
	expect_port '.rx | .lost > 0 and .frames + .lost == 20000 and
		.nic.rx_missed == .lost and .nic.rx_frames - .frames <= .other'

	# The adapter's old total of misses is not held against the next run.
	expect_exit 0 wirerate send eth0 --to eth1 -n 10 -r 1kpps --json
	expect_port '.rx | .lost == 0 and .nic.rx_missed == 0'
}

QUICK=(both_ports_fill_the_line duplex_loses_nothing)
