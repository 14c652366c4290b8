#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The rules of evidence of docs/verdicts.md at a true 10 Gb/s, where runs are too
# short to show a CPU's load. On one CPU of the instruction-counted clock.
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"
. "$SELFTESTS/common/plants.sh"
. "$SELFTESTS/common/verdicts.sh"

TIME=20ms BER=1e-8

test_receiver_on_the_core_of_the_sender() {
	SIZE=64 TIME=0.25 flood --engine direct --xdp-recv
	expect_limit receiver-cpu
}

# Each of the two pause frames can have cost 3.4 ms at most.
test_stray_pause_frames_leave_the_receiver_out() {
	plant both trace-ms 1000
	plant eth0 max-pps 50000
	TIME=50ms flood
	expect_suspect adapter '.suspects == ["bus", "adapter"]'
	expect_port '.rx.nic | .tx_pause == 2 and .rx_missed == 1'
}

test_table_of_queues_on_one_cpu() {
	expect_exit 0 wirerate validate eth0 --to eth1 --one-way --size 64 --time 10ms \
		--tests queues --json
	keep_truth sender-cpu
	expect_json '[.queues[].limit] | length > 0 and all(. == "sender-cpu")'
}

# With that many instructions a nanosecond, the CPU is not the limit.
if ((LAB_SPEED > 1)); then
	# shellcheck disable=SC2046 # one name a word
	unset -f $(compgen -A function test_)

	test_bus_that_drops_what_it_receives() {
		local port

		for port in eth0 eth1; do
			ethtool -A $port autoneg off rx off tx off
		done
		wait_for is_up eth0
		wait_for is_up eth1
		plant_model both bus-mbps 13000 rx-bus 1
		flood
		expect_not_wrong bus
		validate --one-way
		expect_not_wrong bus
	}
fi
