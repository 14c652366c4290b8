#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The direct engine on the 10GbE model, on the instruction-counted clock.
# shellcheck disable=SC2016 # jq expands its own variables
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"

DIRECT=(--engine direct)
QUEUES=$((LAB_NIC == 82598 ? 32 : 64))

# expect_full_line COUNT
expect_full_line() {
	expect_port ".engine == \"direct\" and (.tx | .frames == $1 and
		.nic_frames == $1 and .line_percent >= 99.5 and .line_percent <= 100.1)"
}

# Eight times round a ring of 1,024, at the wire's speed, so that it is full.
test_frames_stay_sound_as_the_ring_goes_round() {
	into_a_sink
	capture_start eth0
	send eth0 "${DIRECT[@]}" --src-port 61000-62023 -n 8193
	expect_port "[.tx.nic_frames, .tx.held, .workers[0].hardware_queue] ==
		[8193, 0, $QUEUES - 1] and .tx.direct_possible == false"
	expect_sound eth0 8193 '.wire_bps >= 9.95e9 and .wire_bps <= 10.01e9'
	expect_equal "$(queues_enabled eth0)" 1
}

test_smallest_frames_fill_the_line() {
	into_a_sink
	send eth0 "${DIRECT[@]}" --src-port 1024-2047 -n 500001
	expect_full_line 500001
}

test_both_ports_fill_the_line() {
	into_a_sink
	send eth0 eth1 "${DIRECT[@]}" --size 128 --rate 100% -n 300000
	expect_full_line 300000
}

# Stopped by the ring's resizing, with frames in its queue.
test_reset_by_the_driver_ends_the_run() {
	into_a_sink
	set_wire 10
	defer wait_for is_up eth0
	defer ethtool -G eth0 tx 512
	start_sending eth0 "${DIRECT[@]}" --size 1518
	ethtool -G eth0 tx 256
	finish 1
	expect_port '.end == "carrier-lost" and .tx.held > 0'
	expect_equal "$(queues_enabled eth0)" 1
}

if [[ ${TEST_DEEP:-} ]]; then
	# Periods that no ring of descriptors matches, and one that no pool does.
	test_odd_periods_stay_sound() {
		local options

		into_a_sink
		for options in '--src-port 61000-61700 --size 64-66' \
			'--src 10.0.0.0/20' '--src 10.0.0.0/16 --size imix'; do
			capture_start eth0
			# shellcheck disable=SC2086
			send eth0 "${DIRECT[@]}" $options -n 20001
			expect_sound eth0 20001
			rm "$TMP/.capturing.eth0"
		done
	}

	test_reports_that_were_not_asked_for_do_no_harm() {
		into_a_sink
		plant eth0 report-all 1
		capture_start eth0
		send eth0 "${DIRECT[@]}" -n 5000
		expect_sound eth0 5000
		# It asks for a report at least every 32 frames.
		expect_between "$(model_count eth0 report-all)" 4000 $((5000 - 5000 / 32))
	}

	# Interrupts a flood that the wire is too slow to take, so reads stay open.
	# stop_with_timeout DEVCTL2
	stop_with_timeout() {
		into_a_sink
		set_wire 1
		defer setpci -s 01:00.0 CAP_EXP+28.w=0
		setpci -s 01:00.0 "CAP_EXP+28.w=$1"
		start_sending eth0 "${DIRECT[@]}" --size 1518
		kill -INT "$PID"
		finish 1
	}

	# A run gets the top queue only once the last one's has been freed.
	expect_top_queue() {
		set_wire 10000
		send eth0 "${DIRECT[@]}" -n 1
		expect_port ".workers[0].hardware_queue == $QUEUES - 1"
	}

	# The model reads the ring late, which the IOMMU refuses if it was freed.
	if [[ $LAB_IOMMU ]]; then
		test_memory_outlasts_a_read_of_one_second() {
			stop_with_timeout a
			sleep 2.5
			expect_equal "$(setpci -s 01:00.0 f7.b)" 00
			expect_top_queue
		}

		# Nobody waits for so long, so the queue is set aside for 8 s.
		test_memory_outlasts_a_read_of_four_seconds() {
			stop_with_timeout d
			sleep 5
			expect_equal "$(setpci -s 01:00.0 f7.b)" 00
			sleep 4
			expect_top_queue
			expect_match 'not seen to stop.*has stopped' "$(dmesg)"
		}
	fi

	# pktgen goes around the qdisc, so its frames are not known as the host's.
	test_run_fails_if_the_adapter_counts_otherwise() {
		into_a_sink
		modprobe pktgen
		start send eth0 "${DIRECT[@]}" --dst-mac "$MAC1" --rate 1000pps -n 60000 --verbose
		wait_for is_sending
		pktgen_send eth0 7
		wait_for 90 is_gone "$PID"
		finish 1
		expect_match 'queue '$((QUEUES - 1))'.*adapter counted 60,007 frames for our 60,000'
	}

	test_jumbo_frames_arrive() {
		set_mtu 9000 eth0 eth1
		capture_start eth0
		expect_exit 0 wirerate send eth0 --to eth1 "${DIRECT[@]}" -s mtu \
			-n 600 -r 10% --json
		expect_port '.rx | [.frames, .bytes, .lost] == [600, 600 * 9018, 0]'
		expect_sound eth0 600 '.bytes == 600 * 9018'
	}

	test_each_worker_has_a_queue_until_they_run_out() {
		local spare=$((QUEUES - 1)) cpus

		into_a_sink
		cpus=$(printf '0,%.0s' $(seq $spare))
		capture_start eth0
		send eth0 "${DIRECT[@]}" --cpus "${cpus%,}" -n 10000
		expect_port "[.workers[].hardware_queue] == [range($spare; 0; -1)]"
		expect_sound eth0 10000 ".streams == $spare"
		expect_refusal 'no spare.*ethtool -L eth0' wirerate send eth0 \
			--dst-mac "$MAC1" "${DIRECT[@]}" --cpus "${cpus}0"
		expect_equal "$(queues_enabled eth0)" 1
	}

	test_slow_link_gets_a_short_ring() {
		into_a_sink
		plant both link 1000 10000
		wait_for has eth0 speed 1000
		send eth0 "${DIRECT[@]}" --size 1518 --time 100ms
		# 64 slots, ten to a piece of 16 KiB.
		expect_port '.workers[0].pool_bytes == 64 * 1638 and .tx.seconds < 0.102 and
			.tx.line_percent >= 99.5 and .tx.nic_frames == .tx.frames'
	}

	test_other_layouts_are_refused() {
		send eth0 -n 1
		expect_port '.tx.direct_possible'
		restore_later eth0
		tc qdisc add dev eth0 root mqprio num_tc 8 map 0 1 2 3 4 5 6 7 hw 1
		defer tc qdisc del dev eth0 root
		wait_for is_up eth0
		expect_refusal 'laid out for.*DCB' wirerate send eth0 \
			--dst-mac "$MAC1" "${DIRECT[@]}"
		send eth0 -n 1
		expect_port '.tx.direct_possible == false'
	}

	test_other_devices_are_refused() {
		add_veth a
		expect_refusal '82598, 82599, X540 or X550.*veth' wirerate send a0 --to a1 "${DIRECT[@]}"
		expect_exit 0 wirerate send a0 --to a1 -n 1 --json
		expect_port '.tx.direct_possible == false'
	}

	# eth1's filter drops the frames, which are for another address.
	loss_probes() {
		nstat -asz TcpExtTCPLossProbes | awk '/^Tcp/ { print $2 }'
	}

	test_tcp_flows_beside_half_the_line() {
		local flaps probes

		ip netns add far
		defer ip netns del far
		ip link set eth1 netns far
		defer wait_for is_up eth1
		defer ip link set eth1 up
		defer ip -n far link set eth1 netns 1
		ip -n far address add 198.18.9.2/24 dev eth1
		ip -n far link set eth1 up
		ip address add 198.18.9.1/24 dev eth0
		defer ip address flush dev eth0
		ip netns exec far iperf3 --server --one-off >/dev/null &
		sleep 3
		wait_for is_up eth0
		flaps=$(</sys/class/net/eth0/carrier_changes)

		start send eth0 "${DIRECT[@]}" --dst-mac 02:00:00:00:00:02 \
			--size 1518 --rate 50% --time 10m --json
		wait_for is_sending
		# iperf3 stops counting when its last write returns, so little may wait then.
		probes=$(loss_probes)
		expect_exit 0 iperf3 --client 198.18.9.2 --bytes 4M --window 200K --json
		# An ACK that waits for the one CPU brings a tail loss probe, which is no loss.
		probes=$(($(loss_probes) - probes))
		note "$probes tail loss probes, $(json .end.sum_sent.retransmits) retransmits"
		expect_json ".end | .sum_received.bytes > 2e6 and .sum_sent.retransmits <= $probes"
		# The worker shared its CPU, and has a few milliseconds to make up.
		sleep 0.05
		kill -INT "$PID"
		finish 1
		expect_port '.end == "interrupted" and (.tx | .line_percent > 49.5 and
			.nic_frames - .frames > 1400 and
			.nic_frames - .frames == .nic.host_frames)'
		has eth0 carrier_changes "$flaps"
	}

	test_validate_runs_on_it() {
		plant both link 1000 10000
		sleep 3
		expect_exit 0 wirerate validate eth0 --to eth1 "${DIRECT[@]}" --size 1518 \
			--time 100ms --tests throughput --link 1G --ber 1e-7 --min-throughput 99% --json
		expect_json '.outcome == "pass" and .integrity[0].corrupt == 0'
	}
fi

QUICK=(frames_stay_sound_as_the_ring_goes_round smallest_frames_fill_the_line
	reset_by_the_driver_ends_the_run)
