#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Every way in which a run ends, on the 10GbE model with two CPUs.
# shellcheck disable=SC2016 # jq expands its own variables
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"

# expect_end REASON: the run ended early, kept its counts and left nothing.
expect_end() {
	finish 1
	expect_json ".ok == false and (.error.message | length) > 0 and
		(.ports[0] | .end == \"$1\" and .tx.frames > 0)"
	wait_for is_idle
}

test_interrupt_prints_the_partial_result() {
	capture_start eth0
	start_sending eth0 --rate 1000pps
	kill -INT "$PID"
	expect_end interrupted
	expect_capture eth0 '.frames == $result.ports[0].tx.frames'

	start send eth0 --dst-mac "$MAC1" --rate 1000pps --time 10m
	wait_for is_sending
	kill -TERM "$PID"
	finish 1
	expect_match 'eth0.*pps' "$OUT"
}

test_interrupt_after_the_last_frame() {
	start send eth0 --dst-mac "$MAC1" --rate 0.001pps --time 100 --json
	wait_for is_sending
	kill -INT "$PID"
	expect_end interrupted
}

# Frames that are still on their way must not be called lost.
test_stop_while_waiting_for_stragglers() {
	add_veth a
	tc qdisc add dev a0 root netem delay 100s
	start send a0 --to a1 --engine qdisc -n 5 --wait 1m --json
	wait_for eval '[[ $(wirerate status) == *listening* ]]'
	[[ $(wirerate status) =~ run\ ([0-9]+) ]]
	wirerate stop "${BASH_REMATCH[1]}"
	expect_end stopped
	expect_port '.rx.lost == null'
}

test_killed_owner_takes_its_run_along() {
	local before

	start_sending eth0 eth1 --cpus 0,1
	kill -9 "$PID"
	wait_for is_idle
	expect_exit 0 wirerate status --json
	expect_json '.runs == []'
	before=$(nic_counter eth0 tx_pkts_nic)
	send eth0 -n 7
	expect_equal "$(nic_counter eth0 tx_pkts_nic)" $((before + 7))
}

test_kernel_keeps_time_without_the_controller() {
	start send eth0 --dst-mac "$MAC1" --rate 100pps --time 2 --json
	wait_for is_sending
	kill -STOP "$PID"
	wait_for eval '[[ -z $(threads) ]]'
	kill -CONT "$PID"
	wait "$PID" || true
	expect_json '.ports[0] | .end == "time" and .tx.frames <= 200' \
		"$TMP/started.out"
}

test_status_and_stop() {
	local id

	start_sending eth0 --rate 1000pps
	expect_exit 0 wirerate status --json
	expect_json "[.runs[] | .pid, .state, .seconds > 0, .ports[].dev] ==
		[$PID, \"sending\", true, \"eth0\"]"
	id=$(json '.runs[0].id')
	expect_exit 0 wirerate status
	expect_match "$id.*eth0"

	# Another namespace neither sees the run nor ends it.
	expect_exit 0 unshare --net wirerate status --json
	expect_json '.runs == []'
	run unshare --net wirerate stop "$id"
	expect_between "$STATUS" 1 2
	expect_match "$id"
	expect_exit 1 rmmod wirerate
	is_sending

	expect_exit 0 wirerate stop "$id"
	expect_end stopped
}

test_fault_ends_the_wait_for_the_start() {
	add_veth a
	start send a0 --to a1 --start-at $((EPOCHSECONDS + 3600)) --json
	wait_for eval '[[ $(wirerate status) == *a1* ]]'
	ip link del a1
	finish 1
	expect_port '[.rx.end, .tx.frames] == ["device-removed", 0]'
}

test_link_down_ends_the_other_port_too() {
	add_link null0 type dummy
	restore_later eth0
	start_sending eth0 null0 --rate 1000pps
	ip link set eth0 down
	expect_end link-down
	expect_json '.ports[1].end == "other-port"'
}

test_carrier_lost() {
	start_sending eth0
	restore_later eth0
	defer set_cable eth0 on
	allow_kernel_log 'ixgbe.*(Reset adapter|initiating reset)'
	set_cable eth0 off
	expect_end carrier-lost
	expect_json '.error.message | test("eth0.*carrier|carrier.*eth0")'
}

# With its interrupts masked the driver completes nothing, and the ring fills.
test_stalled_queue() {
	start_sending eth0 --rate 10kpps
	restore_later eth0
	defer setpci -s 01:00.0 CAP_MSIX+2.w=0:4000
	allow_kernel_log 'ixgbe|NETDEV WATCHDOG'
	setpci -s 01:00.0 CAP_MSIX+2.w=4000:4000
	expect_end stalled
	expect_port '.tx.held > 0'
}

test_queue_removed() {
	start_sending eth0 --queues 1
	restore_later eth0
	defer ethtool -L eth0 combined 2
	ethtool -L eth0 combined 1
	expect_end queue-removed
}

test_mtu_lowered() {
	start_sending eth0 --size 1518
	restore_later eth0
	ip link set eth0 mtu 1000
	expect_end mtu-lowered
}

test_cpu_offline() {
	start_sending eth0 --cpus 1 --rate 1000pps
	defer eval 'echo 1 >/sys/devices/system/cpu/cpu1/online'
	echo 0 >/sys/devices/system/cpu/cpu1/online
	expect_end cpu-offline
}

# The test mode goes as far as freezing processes, and comes back.
test_suspend() {
	echo freezer >/sys/power/pm_test
	echo 0 >/sys/module/suspend/parameters/pm_test_delay
	start_sending eth0 --rate 1000pps
	echo freeze >/sys/power/state
	expect_end suspend
}

test_device_moved() {
	add_veth a
	ip netns add elsewhere
	defer ip netns del elsewhere
	start_sending a0 --rate 1000pps
	ip link set a0 netns elsewhere
	expect_end device-moved
	remove_link a1
}

test_receiving_device_removed() {
	add_veth a
	start_receiving a1
	send a0 -n 5
	ip link del a0
	finish 1
	expect_port '.rx.frames == 5'
	wait_for is_idle
}

# This takes eth0 away for good.
test_driver_unbound_under_a_flood() {
	start_sending eth0 --cpus 0,1
	echo 0000:01:00.0 >/sys/bus/pci/drivers/ixgbe/unbind
	expect_end device-removed
	expect_port '.dev == "eth0"'
	rmmod wirerate
	insmod "$WIRERATE_MODULE"
}
