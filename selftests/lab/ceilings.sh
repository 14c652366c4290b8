#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The 10GbE model's ceilings and its counts of them, in instruction-counted time.
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"
. "$SELFTESTS/common/flood.sh"

# The wire is five times as fast as the ceiling.
test_receive_ceiling_pauses_or_misses() {
	set_wire 300
	plant eth1 rx-max-pps 5000
	mark
	flood 800
	wait_for has_risen eth1.rx_packets 800
	(($(rise eth1.tx_flow_control_xoff) > 0))
	expect_equal "$(rise eth1.rx_missed_errors) $(counts_hit eth1)" "0 rx-max-pps"
	expect_equal "$(model_count eth1 rx-max-pps)" 799

	pause_off eth1 tx
	mark
	flood 800
	wait_for has_risen eth0.tx_pkts_nic 800
	# A fifth of them were stored while the rest were sent.
	expect_between "$(rise eth1.rx_missed_errors)" $((635 - FIFO)) $((640 - FIFO))
	wait_for has_risen eth1.rx_packets $((800 - $(rise eth1.rx_missed_errors)))
	expect_equal "$(model_count eth1 rx-max-pps-missed)" "$(rise eth1.rx_missed_errors)"
	expect_equal "$(model_count eth1 ring-missed) $(rise eth1.rx_no_buffer_count)" "0 0"
}

# The first frame finds the port idle, and the others queue behind it.
test_send_ceiling_counts_the_frames_that_it_held() {
	plant eth0 max-pps 2000
	mark
	flood 20
	wait_for has_risen eth1.rx_packets 20
	expect_equal "$(counts_hit eth0)" "sent doorbells max-pps"
	expect_equal "$(model_count eth0 max-pps)" 19
}

test_planted_pauses_are_counted() {
	plant eth0 pause-percent 90
	mark
	flood 100
	wait_for has_risen eth1.rx_packets 100
	expect_between "$(model_count eth0 pause-percent)" 1 100
	expect_equal "$(model_count eth0 pause-percent)" "$(rise eth0.rx_flow_control_xoff)"
}

test_bus_counts_the_frames_that_it_held() {
	plant eth0 bus-mbps 30
	mark
	flood 20
	wait_for has_risen eth1.rx_packets 20
	expect_equal "$(counts_hit eth0)/$(counts_hit eth1)" "sent doorbells bus-mbps/"
	expect_equal "$(model_count eth0 bus-mbps)" 19

	# Each frame now waits to be stored until its own fetch has left the bus.
	plant eth1 rx-bus 1
	flood 20
	wait_for has_risen eth1.rx_packets 40
	expect_equal "$(counts_hit eth1) $(model_count eth1 rx-bus)" "rx-bus 20"
}
