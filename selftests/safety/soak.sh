#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Many runs, many loads, and faults in pairs.
# shellcheck disable=SC2016 # expanded later
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"
. "$SELFTESTS/common/faults.sh"

# Only segmentation offload gets that far in minutes, on the test driver.
if [[ $LAB_KERNEL == 6.12 ]]; then
	test_counts_stay_exact_past_32_bits() {
		local count=$((2 ** 32 + 12345))

		load_test_driver
		send wt0 --engine offload --proto tcp --identical --count $count
		expect_port "[.tx.frames, .tx.bytes] == [$count, $count * .tx.size_bytes]"
		expect_equal "$(counter wt0 tx_packets)" $count
	}
fi

test_unload_races_a_start() {
	local i

	for ((i = 0; i < 20; i++)); do
		wirerate send eth0 --dst-mac "$MAC1" -n 1000 &
		sleep "0.$((RANDOM % 5))"
		rmmod wirerate && insmod "$WIRERATE_MODULE"
		wait $! || (($? == 1))
	done
	expect_fresh_run eth0
}

FAULTS=(
	'ip link set eth0 down' 'ip link set eth1 down' 'ip link set eth0 mtu 1000'
	'ethtool -L eth0 combined 1' 'ethtool -G eth0 tx 128' 'set_cable eth0 off'
	'echo 0 >/sys/devices/system/cpu/cpu1/online' 'kill -9 $PID' 'kill -INT $PID'
	'rmmod wirerate' 'rmmod ixgbe' 'ip link set eth1 name other'
)

repair() {
	echo 1 >/sys/devices/system/cpu/cpu1/online
	set_cable eth0 on
	rmmod ixgbe 2>/dev/null || true
	modprobe ixgbe
	ip link set eth0 up
	ip link set eth1 up
	[[ -d /sys/module/wirerate ]] || insmod "$WIRERATE_MODULE"
	wait_for is_up eth0
	wait_for is_up eth1
}

test_faults_in_pairs() {
	local engines=(pool copy qdisc xdp direct) i first second

	# A CPU may go down with the adapter's softirq pending.
	allow_kernel_log 'no longer affine|IRQ ?[0-9]+: |NOHZ tick-stop error'
	echo 1 >/proc/sys/net/ipv6/conf/default/disable_ipv6
	RANDOM=${SEED:-1}
	for ((i = 0; i < ${PAIRS:-15}; i++)); do
		first=${FAULTS[RANDOM % ${#FAULTS[@]}]}
		second=${FAULTS[RANDOM % ${#FAULTS[@]}]}
		echo "pair $i: $first; $second"
		start send eth0 --to eth1 --duplex --size 1200 --cpus 0,1 --json \
			--engine "${engines[i % 5]}" --time 10m
		wait_for 60 is_sending
		(taskset -p 1 $BASHPID && eval "$first") &
		(eval "$second") || true
		wait $! || true
		kill -INT "$PID" 2>/dev/null || true
		wait_for 60 is_gone "$PID"
		wait "$PID" || (($? == 137)) || expect_json \
			'.ok == false and .ports[0].tx.frames >= 0' "$TMP/started.out"
		repair
		expect_nothing_left
		expect_fresh_run eth0
	done
}

# KiB that only the kernel can give back.
kernel_memory() {
	sleep 3
	echo 3 >/proc/sys/vm/drop_caches
	awk '/^(SUnreclaim|VmallocUsed|KernelStack|Percpu):/ { n += $2 } END { print n }' /proc/meminfo
}

cycle() {
	local i

	expect_exit 0 abuse repeat $((10 * $1))
	expect_match ' 0 refused'
	for ((i = 0; i < $1; i++)); do
		rmmod wirerate
		insmod "$WIRERATE_MODULE"
	done
}

# A run has over 40 KiB, so a leak of any part of one would show. This comes
# late, because guests have stalled soon after it dropped their caches.
if [[ $LAB_KERNEL != debug ]]; then
	test_memory_stays_flat() {
		local before gained

		cycle 10
		before=$(kernel_memory)
		cycle 100
		gained=$(($(kernel_memory) - before))
		note "1000 runs and 100 loads gained $gained KiB"
		expect_between "$gained" -100000 500
	}
fi

test_memory_is_sound() {
	expect_sound_memory
}
