#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# TCP figures that arithmetic can predict, so the guest must count instructions.
# The model's wire runs at 200 Mb/s.
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"
. "$SELFTESTS/common/veth.sh"

SHAPED='(. - 95.64e6 | fabs) < 0.5e6'

# far_server PORT COMMAND...
far_server() {
	make_far_host
	ip netns exec far "${@:2}" >/dev/null 2>&1 &
	wait_for far_listens "$1"
}

serve() {
	far_server 5301 wirerate serve
}

tcp() {
	expect_exit 0 wirerate tcp "$FAR" --time "${TIME:-1}" --json "$@"
}

# 100 Mbit and 20 ms.
slow_path() {
	serve
	shape
	defer unshape
	tc -n far qdisc replace dev far0 root netem delay 20ms
}

test_shaper_against_serve() {
	serve
	shape
	defer unshape
	tcp --link 100M
	expect_json ".tcp | (.goodput_bps | $SHAPED) and
		(.ceiling_bps - 94.148e6 | fabs) < 0.01e6 and
		.near.sent_bytes > .bytes and .near.socket.mss_bytes == 1448"
	expect_json '.warnings[0] | test("not a real limit")'
	expect_json '.tcp | .near.port.dev == "near0" and .far.port.tx_pps > 0 and
		.far.port.dev == null and .far.port.driver == null and
		.near.port.ignores_pause'
	TIME=0.5 tcp --pattern reverse --flows 4
	expect_json ".tcp.goodput_bps | $SHAPED"
}

test_shaper_against_iperf3() {
	far_server 5201 iperf3 -s
	shape
	defer unshape
	tcp --iperf3
	expect_json ".tcp.goodput_bps | $SHAPED"
	TIME=0.5 tcp --iperf3 --pattern reverse
	expect_json ".tcp.goodput_bps | $SHAPED"
}

test_cable_between_two_ports() {
	local sent received looped

	sent=$(nic_counter eth0 tx_bytes_nic)
	received=$(nic_counter eth1 rx_bytes_nic)
	looped=$(counter lo tx_bytes)
	expect_exit 0 wirerate tcp eth0 --to eth1 --time 0.3 --link 200M --json
	expect_json ".tcp | .goodput_bps > 170e6 and .cable.crossed and
		.ceiling_percent > 97 and .ceiling_percent <= 100 and
		.bytes < $(nic_counter eth0 tx_bytes_nic) - $sent and
		.bytes < $(nic_counter eth1 rx_bytes_nic) - $received and
		(.near.port.tx_pps / (200e6 / 8 / 1538) - 1 | fabs) < 0.05 and
		.far.port.interrupts_per_second > 0"
	expect_equal "$(counter lo tx_bytes)" "$looped"
}

# When a lost segment is resent, the reader gets at once all that it held up.
# The last test shows that some span did begin in between.
test_no_span_has_more_than_its_segments_carried() {
	setpci -s 01:00.0 ec.l=7d0
	defer setpci -s 01:00.0 ec.l=0
	expect_exit 0 wirerate tcp eth0 --to eth1 --flows 4 --link 200M \
		--warmup 0.1 --time 0.4 --interval 0.02 --json
	expect_json '.tcp | def room: 1448 * .far.socket.data_segments_in;
		.ceiling_percent > 90 and
		all(., .intervals[] | ., .flows[]; .bytes <= room) and
		any(.intervals[]; .far.received_bytes > room)'
}

# The model hands over a TSO burst as it begins, which would shorten each turn.
test_ping_pong_fills_the_link_by_turns() {
	local port

	for port in eth0 eth1; do
		ethtool -K $port tso off
		defer ethtool -K $port tso on
	done
	expect_exit 0 wirerate tcp eth0 --to eth1 --pattern rr --nodelay \
		--size 1MiB --link 200M --time 0.3 --save "$TMP/result"
	expect_match 'in turn .*ping-pong'
	expect_json '.verdict.limit == "link" and (.tcp |
		.ceiling_percent > 97 and .ceiling_percent <= 100 and
		(.ping_pong_bps / 188.3e6 - 1 | fabs) < 0.01)' "$TMP/result"
}

test_loss_on_the_way_back_shows_in_reverse() {
	local run=(wirerate tcp eth0 --to eth1 --pattern reverse --link 200M
		--congestion cubic --json)

	expect_exit 0 "${run[@]}" --flows 4 --warmup 0.02 --time 0.03
	expect_json '.tcp | .ceiling_percent > 50 and .ceiling_percent <= 100 and
		(.ceiling_bps - 188.3e6 | fabs) < 0.1e6'
	setpci -s 01:00.1 ec.l=186a0
	defer setpci -s 01:00.1 ec.l=0
	expect_exit 0 "${run[@]}" --time 1
	expect_json 'any(.verdict | .limit, .suspects[]?; . == "loss") and (.tcp |
		.ceiling_percent > 0 and .ceiling_percent < 90 and
		(100 * .goodput_bps / .ceiling_bps - .ceiling_percent | fabs) < 1e-6 and
		.bytes > 0 and .bytes <= .near.received_bytes and
		.retransmits > 0 and .retransmits == .far.socket.retransmits)'
}

test_round_trips_behind_delay() {
	slow_path
	tcp --pattern rr --burst 2 --nodelay
	expect_json '.tcp | (.transactions_per_second - 99 | fabs) < 2 and
		(.latency_ns.p50 / 20e6 - 1 | fabs) < 0.02 and
		(.near.socket.rtt_min_ns / 20e6 - 1 | fabs) < 0.02'
	tcp --pattern crr
	expect_json '.tcp.latency_ns.p50 / 40e6 - 1 | fabs < 0.02'
}

test_fit_finds_the_latency_and_the_bandwidth() {
	serve
	tc qdisc add dev near0 root netem delay 2ms rate 100mbit
	tc -n far qdisc add dev far0 root netem delay 2ms rate 100mbit
	defer unshape
	tcp --pattern rr --nodelay --sweep size=64,1KiB,4KiB,8KiB
	expect_json '.sweep | (.fit.latency_ns / 2e6 - 1 | fabs) < 0.05 and
		(.fit.bandwidth_bps / 95.64e6 - 1 | fabs) < 0.1 and
		all(.points[]; .dip == false)'
}

test_statistics_tell_the_buffers_apart() {
	slow_path
	TIME=0.5 tcp --rcvbuf 16KiB --warmup 0.3
	expect_json '.tcp | .near.socket.rwnd_limited_percent > 90 and
		.far.socket.unread_bytes < 4000 and .retransmits == 0'
	TIME=0.5 tcp --sndbuf 16KiB --nodelay --warmup 0.3
	expect_json '.tcp.near.socket | .rwnd_limited_percent < 10 and
		.sndbuf_full_percent > 80 and
		.app_limited_percent + .sndbuf_limited_percent > 50'
}

test_retransmits_are_the_kernels() {
	local before

	slow_path
	tc qdisc replace dev near0 root netem loss 5% rate 20mbit
	before=$(resent_segments)
	TIME=3 tcp
	expect_json ".tcp | .retransmits > 0 and .near.socket.resent_bytes > 0 and
		.retransmits <= $(resent_segments) - $before and
		.retransmits > ($(resent_segments) - $before) / 2"
}

resent_segments() {
	local fields

	read -ra fields < <(grep '^Tcp: [0-9]' /proc/net/snmp)
	echo "${fields[12]}"
}

test_idle_time_before_a_test_is_not_counted() {
	local cost

	serve
	sleep 1
	TIME=0.1 tcp --pattern rr
	cost=$(json .tcp.far.load.ns_per_transaction)
	sleep 30
	TIME=0.1 tcp --pattern rr
	expect_json ".tcp.far.load | .busiest.busy_percent > 90 and
		(.ns_per_transaction / $cost - 1 | fabs) < 0.1"
}

test_frames_before_the_start_are_not_counted() {
	serve
	pktgen_send near0 1
	start tcp "$FAR" --pattern rr --time 0.01 --json \
		--start-at $((EPOCHSECONDS + 60))
	sleep 30
	pktgen_send near0 1000
	wait_for 60 is_gone "$PID"
	finish 0
	expect_json '.tcp | .near.port.counters.tx_frames - .transactions < 100 and
		.far.port.counters.rx_frames - .transactions < 100'
}

test_ipv6_and_an_unreachable_host() {
	serve
	expect_exit 0 wirerate tcp "$FAR6" --time 0.02 --link 1G --json
	expect_json '.tcp | .near.socket.mss_bytes == 1428 and
		(.ceiling_bps - 1e9 * 1428 / 1538 | fabs) < 1e6'
	expect_exit 1 wirerate tcp 192.0.2.99
	expect_match '192.0.2.99 port 5301: No route to host'
}
