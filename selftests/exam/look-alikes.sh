#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Causes that a trace of something else, or a counter that fits two, could pass
# for another. On the model at 100 Mb/s, and on the instruction-counted clock.
# shellcheck disable=SC2119 # the helpers take options
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"
. "$SELFTESTS/common/plants.sh"
. "$SELFTESTS/common/verdicts.sh"

test_bus_with_a_trace_of_loss() {
	plant both bus-mbps 60
	plant eth0 loss-ppm 100
	tcp
	expect_suspect bus
	compare
	expect_limit bus
	expect_json '[.tcp_runs[].verdict.limit] | unique == ["bus"]'
	expect_match 'Both ways at once.*TCP, 1 flow .* bus.    the way back .*account .*bus costs' \
		"$(wirerate report "$TMP/stdout")"
}

test_bus_with_a_trace_of_pause() {
	plant both bus-mbps 50
	plant both pause-percent 2
	flood
	expect_suspect bus
	tcp
	expect_suspect bus
	compare --one-way
	expect_limit bus 'any(.evidence[]; test("with frames of 379 bytes"))'
	validate
	expect_limit bus '.causes[0].percent - 51.3 | fabs < 1'
}

test_loss_with_a_trace_of_pause() {
	plant eth0 loss-ppm 50000
	plant eth0 pause-percent 3
	tcp
	expect_suspect loss
	compare
	expect_limit loss '.direction == "forward"'
}

test_loss_on_the_way_back() {
	plant eth1 loss-ppm 50000
	compare
	expect_limit loss '.direction == "reverse"'
	expect_json '.rfc6349.base_rtt_ns < 2e6'
}

test_adapter_of_the_far_port() {
	plant eth1 max-pps 4000
	compare
	expect_limit adapter '.direction == "reverse" and
		(.advice | join(" ") | test("eth1") and (test("eth0") | not))'
	expect_json '[.trials[].varied // empty] == ["size"]'
}

test_other_traffic() {
	plant_traffic eth0 2438
	compare
	expect_limit other-traffic '.direction == "forward"'
	BER=3e-8 validate
	expect_limit other-traffic '.causes[0].percent - 30 | fabs < 2'
	expect_json '.error_test.pps / 8127 - 0.7 | fabs < 0.02'
}

test_hop_with_a_deep_buffer() {
	add_hop
	plant_qdisc h0 tbf rate 50mbit burst 8k latency 500ms
	flood
	expect_limit slower-hop '.delivered_percent - 50.8 | fabs < 1'
	compare
	expect_limit slower-hop '.delivered_percent - 50.8 | fabs < 3'
}

test_hop_that_drops() {
	add_hop
	plant_filter h0 egress matchall action police rate 50mbit burst 32k \
		conform-exceed drop/ok
	flood
	expect_suspect slower-hop
	compare --one-way
	expect_limit slower-hop
	expect_json '[.trials[].varied // empty] | unique == ["rate"]'
}

test_shaper_on_the_sending_port() {
	plant_qdisc eth0 tbf rate 40mbit burst 16k latency 50ms
	tcp
	expect_limit host-settings '.advice[0] | test("tc -s qdisc show dev eth0")'
}

test_small_mtu_on_the_way() {
	set_mtu 9000 eth0 eth1
	add_hop
	ip link set h1 mtu 9000
	tcp
	expect_limit path-mtu
	compare --one-way
	expect_limit path-mtu 'any(.evidence[]; test("the largest that do have 1522"))'
	expect_equal "$STATUS" 1
}

test_reordering_with_nothing_lost() {
	add_hop
	plant_qdisc h0 netem delay 20ms reorder 25% limit 10000
	tcp
	expect_limit reordering
	compare --one-way
	expect_limit reordering
}

test_loss_that_bbr_rides_out() {
	modprobe tcp_bbr
	plant_sysctl tcp_congestion_control bbr
	plant eth0 loss-ppm 110000
	compare --one-way
	expect_limit loss
	expect_json '.tcp.near.congestion == "bbr"'
}

test_idle_spinner_is_no_limit() {
	plant_hog eth0 0
	chrt --idle -p 0 "$(pgrep '^wrhog')"
	plant_hog eth0 100
	stage_delay eth1 10ms
	tcp --rcvbuf 32KiB
	expect_limit receive-window
	expect_json '.tcp.near.load.busiest.busy_percent > 95'
}

test_stopped_controller() {
	expect_exit 1 held_up near 2 tcp eth0 --to eth1 --time 5
	expect_limit sender-application '.causes[0].percent | . > 25 and . < 41'
	expect_match 'the test itself was held up' "$(json .error.message)"
}

# That is a bit error ratio of 1.6e-8. With that seed the first trial loses a frame.
test_rare_loss_at_every_rate() {
	plant eth0 loss-ppm 200
	plant eth0 seed 1
	TIME=1 BER=2e-9 validate --one-way
	expect_limit loss '(.advice | join(" ") | test("cable") and (test("--link") | not)) and
		any(.evidence[]; test("does not depend on the rate"))'
}

test_sound_link_is_full_on_every_row() {
	local runs=${RUNS:-1}

	while ((runs--)); do
		FLOWS=4 compare
		keep_truth link
		expect_json '[., .raw, .raw_reverse, .raw_both_ways, .tcp_runs[]] |
			map(.verdict.limit) | length == 10 and unique == ["link"]'
	done
}

test_stalled_receiver() {
	python3 -IS "$SELFTESTS/common/paced.py" 0 60 >"$TMP/port" &
	wait_for test -s "$TMP/port"
	expect_exit 0 wirerate sockets --port "$(<"$TMP/port")" --time 0.5 --json
	keep_truth receiver-application
	expect_json '[.sockets[].verdict.limit] == ["receiver-application", "receiver-application"]'
}

test_frames_that_the_receiver_filters() {
	plant_filter eth1 ingress matchall action pass random determ drop 4
	flood --max-loss 0%
	expect_equal "$(json .outcome)" inconclusive
	expect_limit host-settings '(.causes[0].percent - 25 | fabs) < 1 and
		(.advice[0] | test("tc -s filter show dev eth1"))'
}

test_requests_that_fill_the_bus() {
	local burst

	at_speed 1000
	plant both bus-mbps 1200
	for burst in 7 64; do
		WARMUP=0.05 TIME=0.15 tcp --pattern rr --size 32KiB --burst $burst
		expect_suspect bus
	done
}

# Last, because it leaves the sending port slow.
test_small_ring_with_rare_interrupts() {
	ethtool -G eth0 tx 64
	ethtool -C eth0 rx-usecs 1000
	at_speed 1000
	TIME=0.1 compare --one-way
	expect_limit host-settings '.advice[0] | test("ethtool -G eth0")'
}

# Only this port has no speed, and can be told to be in half duplex.
if [[ $LAB_NIC == virtio-net ]]; then
	# shellcheck disable=SC2046 # one name a word
	unset -f $(compgen -A function test_)

	test_full_link_of_unknown_speed() {
		plant_qdisc eth0 netem rate 60mbit
		tcp
		expect_suspect link '.advice[0] | test("--link")'
	}

	test_half_duplex() {
		ethtool -s eth0 speed 100 duplex half
		plant_qdisc eth0 netem rate 60mbit
		tcp
		expect_limit host-settings '.advice[0] | test("ethtool -s eth0")'
		expect_json '.tcp | .ceiling_bps / 1e8 * (1538 + 90 *
			.near.socket.segments_in / .near.socket.data_segments_out) - 1448 | fabs < 1'
	}
fi
