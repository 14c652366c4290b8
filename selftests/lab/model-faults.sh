#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The 10GbE model's faults that come and go, as packet sockets and the driver
# see them. The link runs at 100 Mb/s, and the clock counts instructions.
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"
. "$SELFTESTS/common/flood.sh"

ALL=1000000

# fates COUNT GAP_MS [duplex]: sets $OUT, and $HIT to the number of frames in it.
fates() {
	local words

	mark
	expect_exit 0 /usr/bin/python3 -IS "$SELFTESTS/lab/fates.py" "$@"
	read -ra words <<<"$OUT"
	HIT=$((${#words[@]} ? ${#words[@]} - 1 : 0))
	read_counters
}

# expect_fates TEXT COUNT: the last fates, which that count of the model's agrees with.
expect_fates() {
	expect_equal "$OUT" "$1"
	expect_equal "$(model_count eth0 "$2")" "$HIT"
}

test_each_change_reaches_memory() {
	local kind

	plant eth0 corrupt-ppm "$ALL"
	plant eth0 only-port 1002
	for kind in blocks words mac {truncate,lengthen,stale}-bad-sum; do
		plant eth0 corrupt-kind "${kind%%-*}"
		fates 12 0
		expect_fates "$kind 2 6 10" corrupt-ppm
		expect_equal "$(rise eth1.rx_crc_errors) $(rise eth1.rx_csum_offload_errors)" "0 0"
	done
	plant eth0 corrupt-mend 1
	for kind in byte truncate lengthen stale; do
		plant eth0 corrupt-kind $kind
		fates 12 0
		expect_fates "$kind 2 6 10" corrupt-ppm
	done
}

test_frames_arrive_twice() {
	plant eth0 duplicate-ppm "$ALL"
	fates 3 0
	expect_fates "twice 0 1 2" duplicate-ppm
}

# The gaps keep the frames of two queues in their order.
test_seed_repeats_the_bursts() {
	local first

	plant eth0 loss-ppm 20000
	plant eth0 burst-frames 10
	plant eth0 seed 1
	fates 300 1
	first=$OUT
	expect_between "$HIT" 10 150
	# Each run of lost frames is whole bursts, but for one that the end cuts short.
	awk '{ for (i = 2; i <= NF; i++) if ($(i + 1) != $i + 1 && $i != 299 && (i - 1) % 10) exit 1 }' \
		<<<"$OUT"
	plant eth0 seed 2
	fates 300 1
	[[ $OUT != "$first" ]]
	plant eth0 seed 1
	fates 300 1
	expect_fates "$first" loss-ppm
}

test_blackouts_keep_their_times() {
	plant eth0 loss-ppm "$ALL"
	plant eth0 offset-ms 30
	plant eth0 window-ms 40
	fates 15 20
	expect_fates "lost 2 3" loss-ppm
	plant eth0 period-ms 100
	fates 15 20
	expect_fates "lost 2 3 7 8 12 13" loss-ppm
}

test_contents_choose_the_frames() {
	plant eth0 crc-ppm "$ALL"
	plant eth0 only-zeros 100
	fates 8 0
	expect_fates "lost 3" crc-ppm
	expect_equal "$(rise eth1.rx_crc_errors)" 1
	plant eth0 only-zeros 0
	plant eth0 only-ones 100
	fates 8 0
	expect_fates "lost 5" crc-ppm
	plant eth0 only-ones 0
	plant eth0 only-flow 2
	fates 40 0
	expect_fates "lost 1 17 33" crc-ppm
}

test_one_queue_is_dead() {
	plant eth0 loss-ppm "$ALL"
	plant eth0 only-tx-queues 2
	# Each CPU sends on its own queue.
	taskset -p 1 $BASHPID
	fates 4 0
	expect_fates "" loss-ppm
	taskset -p 2 $BASHPID
	fates 4 0
	expect_fates "lost 0 1 2 3" loss-ppm
	expect_equal "$(rise eth0.tx_queue_1_packets)" 4
	plant eth0 only-tx-queues 0
	plant eth0 only-rx-queues 1
	fates 64 0
	expect_between "$HIT" 1 63
	expect_equal "$(rise eth1.rx_queue_0_packets) $(model_count eth0 loss-ppm)" "0 $HIT"
}

test_loss_needs_the_other_direction() {
	plant eth0 loss-ppm "$ALL"
	plant eth0 only-duplex 1
	fates 6 10 duplex
	expect_fates "lost 3 4 5" loss-ppm
}

# The line carries 8,202 of these frames a second, so 820 in 100 ms.
test_heat_slows_the_port_until_it_rests() {
	plant eth0 heat-ms 100
	plant eth0 heat-percent 50
	plant eth0 cool-ms 200
	hits_start eth0
	mark
	flood 1640
	wait_for has_risen eth1.rx_packets 1640
	expect_between "$(model_count eth0 heat-ms)" 810 825
	sleep 0.3
	flood 800
	wait_for has_risen eth1.rx_packets 2440
	hits_stop eth0
	run on_host jq -sc 'map([.frames, (.ns / 1e7 | round), .heat > 0])' "$TMP/eth0.hits"
	expect_equal "$OUT" '[[1640,30,true],[800,10,false]]'
}

test_heat_drops() {
	plant eth0 heat-ms 100
	plant eth0 heat-percent 50
	plant eth0 heat-drops 1
	mark
	flood 1640
	sleep 0.1
	read_counters
	expect_between "$(rise eth1.rx_pkts_nic)" 1230 1255
	expect_equal "$(model_count eth0 heat-ms)" $((1640 - $(rise eth1.rx_pkts_nic)))
	plant eth0 heat-percent 0
	plant eth0 heat-ms 5
	plant eth0 rest-ms 20
	plant eth0 only-hot 1
	plant eth0 loss-ppm "$ALL"
	fates 3 10
	expect_fates "lost 1 2" loss-ppm
}

test_hop_wanders() {
	local arrived=()

	plant eth0 hop-pps 4101
	plant eth0 hop-frames 4
	plant eth0 hop-wander-percent 20
	plant eth0 seed 1
	hits_start eth0
	for _ in {1..5}; do
		mark
		flood 400
		sleep 0.1
		read_counters
		arrived+=("$(rise eth1.rx_pkts_nic)")
		expect_between "${arrived[-1]}" 160 246
		expect_equal "$(model_count eth0 hop-pps)" $((400 - arrived[-1]))
	done
	hits_stop eth0
	run on_host jq -s . "$TMP/eth0.hits"
	expect_json 'length == 5 and all(.pps > 8100 and .pps < 8300) and (map(.hop) | max - min > 10)'
}

test_unsent_frames_are_not_counted() {
	plant eth0 unsent-ppm "$ALL"
	plant eth0 only-port 1000
	fates 8 0
	expect_fates "lost 0 4" unsent-ppm
	expect_equal "$(rise eth0.tx_packets) $(rise eth0.tx_pkts_nic)" "8 6"
}

test_pcie_error_is_flagged() {
	plant eth0 pcie-error-ppm "$ALL"
	expect_equal "$(setpci -s 01:00.0 CAP_EXP+a.w)" 0000
	mark
	flood 1
	expect_equal "$(setpci -s 01:00.0 CAP_EXP+a.w) $(model_count eth0 pcie-error-ppm)" "0002 1"
	plant eth0 pcie-status 5
	setpci -s 01:00.0 CAP_EXP+a.w=1
	expect_equal "$(setpci -s 01:00.0 CAP_EXP+a.w)" 0004
}

test_slow_link_advertises_10g() {
	expect_exit 0 ethtool eth0
	expect_match 'Advertised link modes: +10000base'
	expect_match 'Speed: 100Mb/s'
}

test_link_falls_under_load() {
	defer wait_for has eth1 speed 100
	plant both link 1000 100
	wait_for has eth1 speed 1000
	plant eth0 fall-ms 30
	fates 2 20
	has eth0 speed 1000
	flood 1
	wait_for has eth0 speed 100
	wait_for has eth1 speed 100
	expect_equal "$(model_count eth0 fall-ms)" 1
}
