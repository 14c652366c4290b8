#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Gaps between frames, from the model's capture, in instruction-counted time.
# shellcheck disable=SC2016 # jq and awk expand their own variables
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"

# The rate on the wire, in hundredths of a percent of 1 Gb/s.
SHARE='awk "{ bits += last; last = (\$2 + 24) * 8; t = \$1 }
	END { printf \"%d\", bits / t / 1e5 }"'

test_half_the_line_with_mixed_sizes() {
	capture_start eth0 64
	send eth0 --size 64:7,594:4,1518:1 --rate 50% --link 1G --count 6001
	expect_between "$(digest eth0 "$SHARE" frame.{time_relative,len})" 4975 5025

	make_pcap mix 7 60,1514,333
	capture_start eth0 64
	send eth0 --pcap "$TMP/mix" --rate 50% --link 1G --loops 600
	expect_between "$(digest eth0 "$SHARE" frame.{time_relative,len})" 4975 5025
}

# Exponential gaps have a deviation equal to their mean, and 63% are below it.
test_poisson_gaps() {
	local mean deviation below

	capture_start eth0 64
	send eth0 --timing poisson --rate 2000pps --count 4000
	read -r mean deviation below < <(digest eth0 'awk "{ us = \$1 * 1e6
		s += us; q += us * us; b += us < 500 } END { m = s / NR
		printf \"%d %d %d\n\", m, sqrt(q / NR - m * m), 100 * b / NR }"' \
		frame.time_delta)
	expect_between "$mean" 475 525
	expect_between "$deviation" 465 535
	expect_between "$below" 60 66
}

# From 1000 to 3000 a second in 2 s: 1500 frames in the first second, then 2500.
test_ramp() {
	capture_start eth0 64
	send eth0 --rate 1000pps --ramp 3000pps --time 2
	expect_port '.tx.frames == 4000'
	expect_between "$(digest eth0 'grep -c "^0"' frame.time_relative)" 1499 1501
}

test_recorded_timing_loops() {
	make_pcap gaps 4 60 1000,50000,3000000
	capture_start eth0 64
	send eth0 --pcap "$TMP/gaps" --timing recorded --loops 2
	expect_equal "$(digest eth0 'xargs printf "%.3f "' frame.time_delta)" \
		"0.000 0.001 0.050 3.000 1.017 0.001 0.050 3.000 "
}

# The first stream takes each place that opens on the slow wire. The direct
# engine's streams share no queue.
if [[ ${SENDER:-} != direct ]]; then
	test_a_stream_that_waits_its_turn_has_not_stalled() {
		set_wire 1
		printf '%s\n' 'queues = 0' 'size = mtu' '[first]' 'count = 500' \
			'[second]' 'count = 500' >"$TMP/profile"
		send eth0 --profile "$TMP/profile"
		expect_port '.tx.nic_frames == 1000'
	}
fi

vmalloc_kib() {
	[[ $(</proc/meminfo) =~ VmallocUsed:\ *([0-9]+) ]] && echo "${BASH_REMATCH[1]}"
}

# Prints the CPU's milliseconds to load a capture, and the kernel's KiB for it.
# Elapsed time will not do: it leaps while the guest waits for the host's files.
load_cost() {
	local TIMEFORMAT='%3U %3S' kib user system

	cp "$1" /run/capture
	{ time send eth0 --pcap /run/capture --count 1; } 2>"$TMP/time"
	read -r user system <"$TMP/time"
	kib=$(vmalloc_kib)
	start_sending eth0 --pcap /run/capture --rate 1pps
	echo "$((10#${user/./} + 10#${system/./})) $(($(vmalloc_kib) - kib))"
	kill -INT "$PID"
	finish 1
}

test_capture_costs_grow_with_its_size() {
	local small large

	make_pcap small 20000 240
	make_pcap large 200000 240
	# The first run also pays for fetching the program's libraries.
	send eth0 --count 1
	load_cost "$TMP/small" >"$TMP/cost"
	read -ra small <"$TMP/cost"
	load_cost "$TMP/large" >"$TMP/cost"
	read -ra large <"$TMP/cost"
	note "5 MB: ${small[*]}; 51 MB: ${large[*]} (emulated ms, KiB)"
	expect_between "${large[0]}" "${small[0]}" $((10 * small[0]))
	expect_between "${large[1]}" 49000 52000
	expect_between "${small[1]}" 4000 6500
}

# Even idle days would take the debug kernel hours.
if [[ ${TEST_DEEP:-} && $LAB_KERNEL != debug ]]; then
	test_counts_stay_exact_over_days() {
		add_veth a
		restore_later eth0
		defer ip link set eth1 up
		ip link set eth0 down
		ip link set eth1 down
		expect_exit 0 wirerate send a0 --to a1 --rate 0.01pps --time 2d \
			--interval 1d --json
		expect_port '[.tx.frames, .rx.frames, .tx.seconds] == [1728, 1728, 172800]'
	}
fi
