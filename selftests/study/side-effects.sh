#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What validate and XDP do to a host with several CPUs, and to other runs.
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"

VALIDATE=(validate eth0 --to eth1 --link 20M --size 512 --time 100ms --json)

settings() {
	local port

	for port in eth0 eth1; do
		wait_for has $port carrier 1
		ethtool -a $port
		ethtool -k $port
		ethtool -g $port
	done
}

is_validating() {
	! is_gone "$PID" || fail "it ended: $(cat "$TMP"/started.*)"
	[[ $(<"$TMP/started.err") == *"step 1 "* ]]
}

test_every_queue_receives_and_settings_return() {
	local before least=4

	[[ $LAB_NIC != igb ]] || least=2
	before=$(settings)
	expect_exit 0 wirerate "${VALIDATE[@]}" --tests latency
	expect_equal "$(settings)" "$before"
	expect_json ".trials[].ports[].rx | .hook == \"xdp\" and .queues >= $least"
	# However low the search went. The error test takes every queue.
	expect_json '.trials | map(select(has("of_error_test") | not)) | group_by(.direction)[] |
		map([.ports[0].workers[] | [.cpu, .queue]]) | unique | length == 1'
}

# The reset at the end of XDP clears the driver's own counts.
test_queues_are_those_that_the_driver_counts() {
	local before used

	before=$(ethtool -S eth1 | grep 'rx_queue_.*_packets')
	expect_exit 0 wirerate send eth0 --to eth1 -n 256 -r 5kpps --json \
		--src 198.18.16.0/20
	used=$(ethtool -S eth1 | grep 'rx_queue_.*_packets' | grep -cvxF "$before")
	expect_port ".rx.queues == $used and $used > 1"
}

# lacks REGEX COMMAND...
lacks() {
	local printed

	printed=$("${@:2}") && [[ ! $printed =~ $1 ]]
}

test_flow_control_outlasts_xdp_and_a_kill() {
	start_receiving eth1 --xdp-recv
	expect_match 'RX:\s+on.*TX:\s+on' "$(ethtool -a eth1)"
	kill -KILL "$PID"
	wait "$PID" || true
	wait_for lacks xdp ip link show eth1
	expect_exit 0 wirerate status
	wait_for lacks 'X:\s+off' ethtool -a eth1
	wait_for has eth0 carrier 1
}

test_reset_is_refused_on_a_port_in_use() {
	local changes words

	wait_for has eth1 carrier 1
	start_sending eth0 --rate 100pps
	changes=$(</sys/class/net/eth0/carrier_changes)
	for words in "${VALIDATE[*]}" 'validate eth1 --to eth0' \
		'recv eth0 --xdp-recv' 'send eth1 --to eth0 --xdp-recv' \
		'send eth1 --to eth0 --engine xdp'; do
		# shellcheck disable=SC2086 # several words
		expect_exit 1 wirerate $words
		expect_match 'eth0 is in use by another run'
	done
	has eth0 carrier_changes "$changes"
	kill -INT "$PID"
	finish 1
	expect_port '.end == "interrupted"'
}

test_study_keeps_its_ports_and_the_cpus_awake() {
	start validate eth0 --to eth1 --no-xdp-recv --full --link 100k
	wait_for is_validating
	# Between two trials the module has no run that could refuse another.
	wait_for lacks eth0 wirerate status --json
	kill -STOP "$PID"
	expect_exit 1 wirerate recv eth0 --time 10ms
	expect_match 'eth0 is in use'
	expect_between "$(od -An -N4 -td4 /dev/cpu_dma_latency | xargs)" 0 10
	kill -INT "$PID"
	kill -CONT "$PID"
	finish 1
	expect_between "$(od -An -N4 -td4 /dev/cpu_dma_latency | xargs)" 11 2000000000
}

test_slow_link_is_waited_for() {
	plant both link-up-ms 8000
	plant both silent-ms 30000
	defer sleep 31
	expect_exit 0 wirerate "${VALIDATE[@]}" --tests latency --min-throughput 99%
	expect_match 'waiting for the link: no carrier.*no frame has yet reached eth1'
	expect_json '(.throughput[], .reverse_throughput[]).pps /
		(0.9998 * 20e6 / 8 / 532) - 1 | fabs < 1e-6'
	expect_json '.trials[].ports[].rx.lost == 0'
}

test_switch_does_not_forget_the_receiver() {
	add_veth a
	add_veth b
	add_veth c
	add_bridge bridge0 a1 b1 c1
	ip link set bridge0 type bridge ageing_time 1000
	expect_exit 0 wirerate send a0 --to b0 --rate 10pps --time 25s
	expect_between "$(counter c0 rx_packets)" 0 10
}

# Only the model has a slow link, and only it idles through the waiting.
[[ $LAB_NIC != igb ]] ||
	unset -f test_slow_link_is_waited_for test_switch_does_not_forget_the_receiver \
		test_flow_control_outlasts_xdp_and_a_kill
[[ ${TEST_DEEP:-} ]] ||
	unset -f test_switch_does_not_forget_the_receiver test_flow_control_outlasts_xdp_and_a_kill
