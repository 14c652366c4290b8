#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Rates on GbE, timed from captures on the instruction-counted clock.
# shellcheck disable=SC2016 # jq expands its own variables
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"

# near FILTER VALUE: a jq condition, true within 0.1%.
near() {
	echo "(($1) / ($2) - 1 | fabs) < 0.001"
}

test_both_ports_fill_the_line() {
	local port

	for port in eth0 eth1; do
		ethtool -G $port tx 4096
		wait_for has $port carrier 1
		capture_start $port
	done
	send eth0 eth1 --size 256 --rate 100% --count 20000
	expect_port '.tx | .nic_frames == 20000 and
		.line_percent >= 99.5 and .line_percent <= 100.1'
	for port in eth0 eth1; do
		expect_sound $port 20000 \
			'.wire_bps >= 995e6 and .wire_bps <= 1001e6'
	done
}

# The run must be long beside the wait for its last completion interrupt.
test_small_frames_cost_84_bytes() {
	local percent=100

	# There the driver alone takes more than this CPU has for such a frame.
	[[ $LAB_KERNEL != newest ]] || percent=50
	send eth0 --rate $((1488095 * percent / 100))pps --count 400000
	expect_port "$(near .tx.line_percent $percent) and
		$(near .tx.wire_bps '.tx.pps * 84 * 8')"
}

# This emulated wire has no speed limit.
test_beyond_the_line_is_flagged() {
	send eth0 --size 1518 --count 5000
	expect_json '.ports[0].tx.line_percent > 100 and (.warnings | length) > 0'
}

test_reported_rate_is_the_captured_rate() {
	capture_start eth0
	# The last frame is reported up to 0.4 ms late, which must be well within 2%.
	send eth0 --count 60000
	expect_sound eth0 60000 \
		'(.pps / $result.ports[0].tx.pps - 1 | fabs) < 0.02'
}

test_bit_rates_count_the_wire() {
	local options

	for options in "--rate 1M --size 105" "--size 105 --rate 0.1%"; do
		capture_start eth0
		# shellcheck disable=SC2086 # four words
		send eth0 $options --count 500
		expect_sound eth0 500 "$(near .wire_bps 1e6) and $(near .pps 1000)"
	done
}

test_time_gives_an_exact_count() {
	capture_start eth0
	send eth0 --rate 5000pps --time 2
	expect_port ".end == \"time\" and $(near .tx.seconds 2)"
	expect_sound eth0 10000 "$(near .pps 5000) and .max_gap < 0.002"
}

test_one_frame_a_second() {
	capture_start eth0
	send eth0 --rate 1pps --time 10
	expect_port "$(near .tx.pps 1)"
	expect_sound eth0 10 "$(near .seconds 9)"
}

test_default_time_and_the_first_limit() {
	send eth0 --rate 10pps
	expect_port '[.end, .tx.frames] == ["time", 100]'
	send eth0 --rate 10pps --count 150
	expect_port '[.end, .tx.frames] == ["count", 150]'
	send eth0 --rate 10pps --count 10000000000 --time 1
	expect_port '[.end, .tx.frames] == ["time", 10]'
}

# 32 bursts start 32 ms apart.
test_bursts_keep_the_mean_rate() {
	capture_start eth0
	send eth0 --rate 1000pps --burst 32 --count 1024
	expect_port "$(near .tx.pps 1000)"
	expect_sound eth0 1024 "$(near .seconds 0.992) and .max_gap > 0.031"
}

# Prints the hundredths of a second for which the CPU has been busy.
busy_time() {
	local user nice system irq softirq

	read -r _ user nice system _ _ irq softirq _ </proc/stat
	echo $((user + nice + system + irq + softirq))
}

test_long_gaps_sleep() {
	local before

	before=$(busy_time)
	send eth0 --rate 100pps --time 20
	expect_between $(($(busy_time) - before)) 0 100
}

test_missed_rate_is_a_failure() {
	expect_exit 1 wirerate send eth0 --dst-mac "$MAC1" --engine copy \
		--rate 100% --time 50ms --json
	expect_json '.ok == false and .ports[0].tx.line_percent < 99'
}

# A real-time process keeps the worker off the only CPU for half a second, of
# which it may make up a tenth of a second.
test_catching_up_is_bounded() {
	# Fetching the program from the host could take the whole run.
	chrt --fifo 1 true
	capture_start eth0
	start send eth0 --dst-mac "$MAC1" --rate 1000pps --time 2 --json
	wait_for is_sending
	chrt --fifo 1 bash -c 'end=$((${EPOCHREALTIME/./} + 500000))
		while ((${EPOCHREALTIME/./} < end)); do :; done'
	finish 1
	expect_capture eth0 '.max_gap > 0.2 and
		.frames == $result.ports[0].tx.frames and .frames < 1900'
}

slab_allocations() {
	: >/sys/kernel/tracing/trace
	echo kmem_cache_alloc kmalloc >/sys/kernel/tracing/set_event
	send eth0 "$@"
	: >/sys/kernel/tracing/set_event
	[[ $(head -n 3 /sys/kernel/tracing/trace) =~ [0-9]+/([0-9]+) ]]
	echo "${BASH_REMATCH[1]}"
}

# The copy engine shows that the trace would notice.
test_pool_allocates_nothing_per_frame() {
	local few

	mount -t tracefs tracefs /sys/kernel/tracing
	few=$(slab_allocations --count 20000)
	expect_between "$(slab_allocations --count 120000)" 1 $((few + 2000))
	expect_between "$(slab_allocations --count 20000 --engine copy)" \
		20000 1000000
}
