#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Placing workers on the queues of the 10GbE model, with 16 CPUs.
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"

# Prints the frames that the driver has completed on each of eth0's queues.
queue_counts() {
	ethtool -S eth0 | sed -n 's/.*tx_queue_[0-9]*_packets: //p' | head -n 16
}

test_every_queue_takes_its_share() {
	local n=16

	# With the detectors on, sixteen emulated CPUs can stall a small host.
	[[ $LAB_KERNEL != debug ]] || n=3
	capture_start eth0
	send eth0 --cpus 0-$((n - 1)) --count ${n}001
	expect_port ".tx.nic_frames == ${n}001 and
		[.workers[].cpu] == [range($n)] and
		([.workers[].queue] | unique | length == $n and all(IN(range(16))))"
	expect_sound eth0 ${n}001 ".streams == $n"
	expect_equal "$(queue_counts | grep -vx 0 | sort | uniq -c | xargs)" \
		"$((n - 1)) 1000 1 1001"
}

test_cpus_and_queues_pair_in_order() {
	local before after

	mapfile -t before < <(queue_counts)
	send eth0 --cpus 3,3,1 --queues 9,2,5 --count 300
	expect_port '[.workers[] | [.cpu, .queue, .frames]] ==
		[[3, 9, 100], [3, 2, 100], [1, 5, 100]]'
	mapfile -t after < <(queue_counts)
	expect_equal "$((after[9] - before[9])) $((after[2] - before[2]))" \
		"100 100"
	expect_refusal 16 wirerate send eth0 --dst-mac "$MAC1" --queues 16
}

test_slow_rate_takes_one_cpu() {
	send eth0 --rate 1pps --count 1
	expect_port '(.workers | length) == 1'
}

test_default_keeps_to_the_allowed_cpus() {
	expect_exit 0 taskset -c 4-6 wirerate send eth0 --dst-mac "$MAC1" \
		--count 1000 --json
	expect_port '.workers | length > 1 and all(.cpu >= 4 and .cpu <= 6) and
		(map(.queue) | unique | length) == length'
}

# RSS deals one stream's flows out to many queues, whose CPUs race.
test_spread_stream_is_not_blamed_on_the_path() {
	local used

	expect_exit 0 wirerate send eth0 --to eth1 --cpus 0 --count 400 \
		--src 198.18.0.1-198.18.0.200 --json
	expect_port '.rx | [.frames, .lost, .reordered, .duplicates] ==
		[400, 0, 0, 0]'
	used=$(ethtool -S eth1 | grep -Ec 'rx_queue_[0-9]+_packets: [1-9]')
	expect_between "$used" 8 16
}

test_flood_reaches_every_queue_unless_told_not_to() {
	expect_exit 0 wirerate send eth0 --to eth1 --count 5000 --json
	expect_port '.rx.queues == 16'
	expect_exit 0 wirerate send eth0 --to eth1 --count 5000 --src 198.18.0.1 --json
	expect_port '.rx.queues == 1'
}

# Every queue has an interrupt, but the table leads to only the first eight.
test_workers_avoid_only_the_cpus_that_receive() {
	local queue irq

	ethtool -X eth1 equal 8
	defer ethtool -X eth1 default
	for queue in {0..15}; do
		irq=$(sed -n "s/^ *\([0-9]*\):.* eth1-TxRx-$queue\$/\1/p" /proc/interrupts)
		echo "$queue" >"/proc/irq/$irq/smp_affinity_list"
	done
	expect_exit 0 wirerate send eth0 --to eth1 --count 400 --engine copy --json
	expect_port '[.workers[].cpu] | sort == [range(8; 16)]'
}

# With a ring for each CPU, XDP needs every queue that the 82598 has.
if [[ ${TEST_DEEP:-} && $LAB_NIC == 82598 && $(nproc) == 16 ]]; then
	test_driver_takes_the_direct_engines_queue() {
		make_xdp_program
		start_sending eth0 --engine direct --rate 1000pps
		ip link set eth0 xdpdrv object "$TMP/pass.o" section xdp
		defer ip link set eth0 xdpdrv off
		finish 1
		expect_port '.end == "carrier-lost" and .workers[0].hardware_queue == 31'
		wait_for is_up eth0
		expect_equal "$(queues_enabled eth0)" 32
		expect_refusal 'no spare' wirerate send eth0 --dst-mac "$MAC1" --engine direct
		send eth0 -n 1
		expect_port '.tx.direct_possible == false'
	}
fi
