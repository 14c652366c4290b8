#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What can befall a device, a CPU or the controller during a run, for the
# engine, device and state that MATRIX names. docs/reliability.md lists them.
# shellcheck disable=SC2016 # jq expands its own variables
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"
. "$SELFTESTS/common/faults.sh"

[[ ${LAB_ICOUNT:-} ]] ||
	echo "# how soon runs end and commands return is judged only under --icount"

test_link_down() {
	begin
	strike ip link set "$DEV" down
	ip link set "$DEV" up
	expect_ended link-down
	expect_fresh_run
}

cable() {
	case $KIND in
	nic) set_cable eth0 "$1" ;;
	dummy) ip link set "$DEV" carrier "$1" ;;
	veth) ip link set "$PEER" "$([[ $1 == on ]] && echo up || echo down)" ;;
	esac
}

test_carrier_lost_and_then_absent() {
	# Without a link an 82598 cannot show that a queue has stopped.
	[[ $ENGINE$LAB_NIC != direct*82598 ]] || allow_kernel_log 'are leaked'
	begin
	cable off
	expect_ended carrier-lost
	expect_exit 1 wirerate send "$DEV" --dst-mac "$MAC1"
	expect_match carrier
	cable on
	expect_fresh_run
}

test_mtu_lowered() {
	begin --size 1400
	strike ip link set "$DEV" mtu 1300
	# A receiver has no frame size of its own; it sees only a reset.
	if [[ $ENGINE == *recv ]]; then
		[[ $STATE == idle ]] || kill -INT "$PID" || true
		expect_ended carrier-lost interrupted
	else
		expect_ended mtu-lowered
		expect_match '1300.*1400|1400.*1300'
	fi
	expect_fresh_run
}

test_rename() {
	begin --cpus 0,1 --queues 0
	# Before 6.2 a port that is up cannot be renamed.
	if ip link set "$DEV" name renamed; then
		defer ip link set renamed name "$DEV"
		DEV=renamed
	fi
	expect_unharmed
	expect_fresh_run
}

test_move_and_destroy_the_namespace() {
	ip netns add away
	begin
	strike ip link set "$DEV" netns away
	expect_ended device-moved
	ip -n away link set "$DEV" netns 1
	STATE=flood strike ip netns del away
	ip link set "$DEV" up
	expect_fresh_run
}

test_cpu_offline() {
	# A CPU may go down with the adapter's softirq pending, under pktgen too.
	allow_kernel_log 'NOHZ tick-stop error'
	defer eval 'echo 1 >/sys/devices/system/cpu/cpu1/online'
	allow_kernel_log 'no longer affine|IRQ ?[0-9]+: '
	begin --cpus 1
	strike eval 'echo 0 >/sys/devices/system/cpu/cpu1/online'
	if [[ $STATE == idle ]]; then
		finish 1
		expect_match offline
	else
		expect_ended cpu-offline
	fi
	echo 1 >/sys/devices/system/cpu/cpu1/online
	wait_for is_up "$DEV"
	send "$DEV" -n 100 --cpus 1
}

test_unload_second_controller_and_signals() {
	begin
	expect_exit 1 rmmod wirerate
	expect_exit 1 wirerate send "${TRAFFIC[0]}" --dst-mac "$MAC1"
	expect_match 'in use'
	kill -STOP "$PID"
	kill -WINCH "$PID"
	kill -CONT "$PID"
	expect_unharmed
	expect_fresh_run
}

test_owner_killed() {
	begin
	kill -9 "$PID"
	wait "$PID" || true
	expect_nothing_left
	expect_fresh_run
}

test_longest_burst_starves_nothing() {
	local was

	was=$(</proc/sys/kernel/watchdog_thresh)
	defer eval "echo $was >/proc/sys/kernel/watchdog_thresh"
	# In real time, a busy host looks like a lockup.
	[[ -z ${LAB_ICOUNT:-} ]] || echo 1 >/proc/sys/kernel/watchdog_thresh
	STATE=flood begin --rate 1Gpps --burst 1000000 --cpus 0
	sleep 2.5
	STATE=flood expect_unharmed
}

if [[ $KIND == nic && $LAB_NIC != virtio-net ]]; then
	test_ring_resized() {
		local was

		[[ $(ethtool -g eth0) =~ Current.*TX:[[:space:]]+([0-9]+) ]]
		was=${BASH_REMATCH[1]}
		defer ethtool -G eth0 tx "$was"
		begin
		strike ethtool -G eth0 tx $((was / 2))
		expect_ended carrier-lost link-down
		expect_fresh_run
	}
fi

if [[ $KIND == nic && $LAB_NIC == @(8259?|igb) && $ENGINE != *recv ]]; then
	test_queue_removed() {
		defer ethtool -L eth0 combined 2
		begin --queues 1
		strike ethtool -L eth0 combined 1
		expect_ended queue-removed
		expect_match 'queue 1'
		expect_fresh_run
	}
fi

if [[ $KIND == nic && $LAB_NIC == 8259? && $ENGINE != *recv ]]; then
	test_offload_turned_off() {
		defer ethtool -K eth0 tso on
		ENGINE=offload begin
		strike ethtool -K eth0 tso off
		expect_ended offload-disabled
		expect_fresh_run
	}
fi

if [[ $ENGINE == direct* ]]; then
	. "$SELFTESTS/common/queue-faults.sh"
fi

test_device_removed_after_a_rename() {
	local driver

	begin
	if ip link set "$DEV" name renamed; then DEV=renamed; fi
	if [[ $KIND == nic ]]; then
		driver=$(realpath "/sys/class/net/$DEV/device/driver/module")
		rmmod "${driver##*/}"
		modprobe "${driver##*/}"
		ip link set eth0 up
		ip link set eth1 up
	else
		strike ip link del "$DEV"
	fi
	expect_ended device-removed
	expect_fresh_run eth0
}

# The driver then frees a frame only when it is given another. This comes last:
# after any traffic in that mode, 6.12's virtio_net warns as it unloads.
if [[ $LAB_NIC == virtio-net ]]; then
	test_driver_has_no_completion_interrupt() {
		rmmod virtio_net
		modprobe virtio_net napi_tx=0
		ip link set eth0 up
		ip link set eth1 up
		expect_fresh_run eth0
		expect_nothing_left
	}
fi

test_memory_is_sound() {
	expect_sound_memory
}

QUICK=(link_down unload_second_controller_and_signals owner_killed
	device_removed_after_a_rename memory_is_sound)
