#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A broken link must never pass, and no figure may be false. On the model at
# 100 Mb/s, and on the instruction-counted clock. A hop is:
#
#   eth0 ------ eth1 [bridge] h0 ------ h1
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"

# validate STATUS OPTION...: to $TO. With a mark, the error test is short, and
# --deep takes the other defaults. study/signoff has the long error tests.
validate() {
	local quick=(--no-xdp-recv --time "${TIME:-100ms}" --tests "${TESTS:-both-ways}")

	if [[ $* == *--min-* ]]; then
		[[ -z ${TEST_DEEP:-} ]] || quick=()
		quick+=(--link 100M --ber "${BER:-1e-7}")
	fi
	expect_exit "$1" wirerate validate eth0 --to "${TO:-eth1}" --json \
		--size "${SIZES:-${TEST_DEEP:+512,}1518}" "${quick[@]}" "${@:2}"
}

# expect_outcome OUTCOME LIMIT DIRECTION
expect_outcome() {
	expect_equal "$(json '"\(.outcome) \(.verdict | "\(.limit) \(.direction)")"')" "$*"
}

# add_hop [QDISC...]
add_hop() {
	add_veth h
	add_bridge bridge0 eth1 h0
	(($# == 0)) || tc qdisc add dev h0 root "$@"
	TO=h1
}

test_sound_link_passes() {
	local runs=$((${TEST_DEEP:-0} ? 10 : 1))

	while ((runs--)); do
		validate 0 --min-throughput 99% --min-duplex 99%
		expect_outcome pass link forward
	done
	expect_json '(.throughput[], .reverse_throughput[]) |
		.line_percent > 99.9 and .line_percent < 100'
	expect_json '(.integrity[], .reverse_integrity[]) |
		.frames > 0 and .checked == .frames and .corrupt == 0'
	expect_json '.method.pause and any(.warnings[]; test("loss by rate is understated"))'
}

test_trials_vary_addresses_and_payloads() {
	capture_start eth1
	TIME=20ms SIZES=1518 validate 0
	expect_json '.outcome == null'
	capture_stop eth1
	digest_file "$TMP/eth1.pcap" \
		"awk '\$1 { n++; a[\$1]; p[substr(\$4, 29)]; same += \$2 == \$3 }
		END { for (i in a) as++; for (i in p) ps++
		print (as > 100), (ps >= 61), same }'" \
		ip.src udp.srcport udp.dstport udp.payload >"$TMP/seen"
	expect_equal "$(<"$TMP/seen")" "1 1 0"
}

test_loss_on_the_way_back_fails() {
	local ppm=$((${TEST_DEEP:-0} ? 1000 : 50000))

	plant eth1 loss-ppm $ppm
	BER=${TEST_DEEP:+1e-8} validate 1 --min-throughput 99%
	expect_outcome fail loss reverse
	expect_match 'eth1 to eth0' "$(json .error.message)"
	TESTS=latency validate 0 --min-throughput 99% --one-way
	expect_json '.outcome == "pass" and .reverse_throughput == null'
}

# That is a bit error ratio of 8e-8.
test_loss_on_the_way_out_fails() {
	plant eth0 loss-ppm 1000
	BER=1e-8 validate 1 --min-throughput 99%
	expect_outcome fail loss forward
}

# LLDP's type, which no protocol of the guest takes, so rx_dropped counts it.
send_foreign_frames() {
	exec /usr/bin/python3 -c 'if True:
		import socket, time
		port = socket.socket(socket.AF_PACKET, socket.SOCK_RAW)
		port.bind(("eth0", 0))
		while True:
			port.send(bytes.fromhex("020000009801 020000009800 88cc") + bytes(46))
			time.sleep(0.002)'
}

has_dropped() {
	(($(<"/sys/class/net/$1/statistics/rx_dropped") > $2))
}

test_foreign_frames_do_not_excuse_loss() {
	local before hook

	before=$(</sys/class/net/eth1/statistics/rx_dropped)
	send_foreign_frames &
	wait_for has_dropped eth1 $((before + 10))
	plant eth0 loss-ppm 50000
	for hook in --force ${TEST_DEEP:+--xdp-recv}; do
		expect_exit 1 wirerate send eth0 --to eth1 -n 2000 -r 10kpps \
			--max-loss 0% --json "$hook"
		expect_port '.rx | .lost > 50 and .nic.rx_dropped > .lost / 2'
		expect_outcome fail undetermined forward
		expect_json '.verdict.suspects == ["loss", "slower-hop"]'
	done
}

test_no_way_back_fails() {
	plant eth1 loss-ppm 1000000
	validate 1 --min-throughput 99%
	expect_outcome fail loss reverse
	expect_match 'give --one-way'
	expect_refusal 'need a way back' wirerate validate eth0 --to eth1 \
		--one-way --min-duplex 99%
}

# The bus charges 1,578 bytes for a frame of 1,518, so both ways get 58%.
test_bus_that_carries_one_way_at_a_time() {
	plant both bus-mbps 119
	SIZES=1518 validate 1 --min-throughput 99% --min-duplex 99%
	expect_outcome fail bus both
	expect_match 'min-duplex asks'
	expect_json '.both_ways[0].throughput_pps / (119e6 / 2 / 8 / 1578) - 1 |
		fabs < 0.01'
}

test_changed_byte_is_corruption() {
	local hook

	plant eth0 corrupt-ppm 1000000
	plant eth0 corrupt-offset 59
	for hook in --force --xdp-recv; do
		expect_exit 1 wirerate send eth0 --to eth1 -n 500 --json "$hook" \
			--size 64,65,300,1518 --max-loss 0%
		expect_port '.rx | [.frames, .corrupt, .lost, .checked, .crc_errors,
			.latency_ns] == [0, 500, 500, 0, 0, null]'
		expect_outcome fail corruption forward
	done
	validate 1
	expect_outcome fail corruption forward
	expect_json '.throughput[].pps == 0 and .reverse_throughput[].pps > 0'
}

test_hop_that_overwrites_the_payload() {
	add_hop
	tc qdisc add dev h0 clsact
	tc filter add dev h0 egress protocol ip matchall \
		action pedit munge offset 100 u32 set 0x12345678
	validate 1 --min-throughput 99%
	expect_outcome fail corruption forward
}

# Some flips hit the Ethernet header or the magic, and make no corrupt frame.
test_corrupt_frames_feed_neither_order_nor_latency() {
	add_hop netem corrupt 10%
	expect_exit 1 wirerate send eth0 --to h1 -n 3000 -r 20kpps --json
	expect_port '.rx | .corrupt > 150 and .corrupt <= .lost and .lost < 400 and
		.checked == .frames and .reordered == 0 and .duplicates == 0 and
		.latency_ns.max < 1e7 and (.streams | length) == 1'
}

test_xdp_checks_every_frame() {
	expect_exit 0 wirerate send eth0 --to eth1 -n 2000 -s 128 --ipv6 \
		--burst 100 -r 50% --xdp-recv --json
	expect_port '.rx | [.frames, .checked, .corrupt] == [2000, 2000, 0]'
	expect_exit 0 wirerate send eth0 --to eth1 -n 2000 -s 129-300 --payload random \
		--engine qdisc --burst 100 -r 50% --xdp-recv --json
	expect_port '.rx | [.frames, .checked, .corrupt] == [2000, 2000, 0]'
}

test_crc_errors_have_their_own_count() {
	local before

	before=$(nic_counter eth1 rx_crc_errors)
	plant eth0 crc-ppm 20000
	expect_exit 1 wirerate send eth0 --to eth1 -n 2000 --max-loss 0% --json
	expect_outcome fail loss forward
	expect_port ".rx | .lost > 0 and .corrupt == 0 and .crc_errors == .lost and
		.lost == $(($(nic_counter eth1 rx_crc_errors) - before))"
}

# tbf counts 1,514 bytes for a frame that takes 1,538 on the wire.
test_queue_that_grows_is_no_throughput() {
	local mbit

	add_hop
	for mbit in 50 ${TEST_DEEP:+90}; do
		tc qdisc replace dev h0 root tbf rate "${mbit}mbit" burst 8k \
			latency 500ms
		TIME=300ms validate 1 --min-throughput 99%
		expect_outcome fail slower-hop forward
		expect_json ".throughput[-1].line_percent - $mbit * 1538 / 1514 |
			fabs < 0.6"
	done
}

test_constant_delay_is_fine() {
	add_hop netem delay 250ms 1ms limit 20000
	validate 0 --min-throughput 99%
	expect_outcome pass link forward
}

test_both_ways_table_has_what_arrived() {
	add_hop tbf rate 30mbit burst 4k limit 4k
	SIZES=1518 validate 0
	expect_json '.both_ways[0] | (.pps / (30e6 / 8 / 1514) - 1 | fabs) < 0.02 and
		(.one_way_pps / .pps - 1 | fabs) < 0.02 and .reverse_pps > 8000'
}

test_missed_mark_by_the_hosts_fault_is_inconclusive() {
	while :; do :; done &
	SIZES=64 TIME=50ms TESTS=latency validate 1 --one-way --min-throughput 99%
	expect_outcome inconclusive sender-cpu forward
}

test_uneven_timing_can_miss_its_rate() {
	local timing

	plant eth0 max-pps 4000
	for timing in '--timing poisson -t 200ms' '--timing poisson -n 600' \
		'--ramp 8kpps -t 200ms'; do
		# shellcheck disable=SC2086 # several words
		expect_exit 1 wirerate send eth0 --to eth1 -r 7kpps $timing --json
		expect_json '(.error.message | test("missed the rate")) and
			.verdict.limit != "requested-rate"'
	done
	expect_exit 0 wirerate send eth0 --to eth1 -r 3kpps --timing poisson \
		-t 200ms --json
	expect_json '.verdict.limit == "requested-rate"'
}

test_few_frames_are_not_above_the_line() {
	local count

	for count in 1 10 500; do
		expect_exit 0 wirerate send eth0 --to eth1 -n $count --json
		expect_json '.warnings == null and .verdict.limit == "undetermined" and
			(.ports[0] | (.tx, .rx).line_percent | . > 0 and . <= 100.001)'
	done
}

test_path_is_as_fast_as_its_slower_port() {
	add_veth h
	add_bridge bridge0 eth0 h0
	expect_exit 0 wirerate send h1 --to eth1 -r 50% -s 1518 -n 100 --json
	expect_port '.link_bps == 1e8 and (.tx.wire_bps / 5e7 - 1 | fabs) < 0.01'
}

QUICK=(sound_link_passes loss_on_the_way_back_fails changed_byte_is_corruption
	queue_that_grows_is_no_throughput foreign_frames_do_not_excuse_loss)
