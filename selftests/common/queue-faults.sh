# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# More cases for safety/device-faults, which matter to a sender or a receiver that
# has a hardware queue of its own.

# What ixgbe says of an adapter that was reset or removed behind its back.
allow_a_baffled_driver() {
	allow_kernel_log 'ixgbe|NETDEV WATCHDOG|Tx Queue|TDH, TDT|next_to_|tx_buffer_info|time_stamp|jiffies'
	allow_kernel_log pcieport
}

reopen() {
	ip link set eth0 down
	ip link set eth0 up
}

# plug_in_again COMMAND...: which runs while the kernel has forgotten the card.
plug_in_again() {
	echo 1 | tee /sys/bus/pci/devices/0000:01:00.[01]/remove
	"$@"
	echo 1 >/proc/sys/net/ipv6/conf/default/disable_ipv6
	echo 1 >/sys/bus/pci/rescan
	ip link set eth0 up
	ip link set eth1 up
}

test_xdp_attached() {
	make_xdp_program
	begin
	strike ip link set eth0 xdpdrv object "$TMP/pass.o" section xdp
	wait_for 60 is_gone "$PID"
	ip link set eth0 xdpdrv off
	expect_ended carrier-lost
	expect_fresh_run
}

test_queues_added() {
	ethtool -L eth0 combined 1
	wait_for is_up eth0
	begin
	strike ethtool -L eth0 combined 2
	expect_ended carrier-lost
	expect_fresh_run
}

# The 82598 cannot reset one function.
if [[ $LAB_NIC == 82599 ]]; then
	test_pci_reset() {
		allow_a_baffled_driver
		begin
		strike eval "echo 1 >/sys/bus/pci/devices/0000:01:00.0/reset"
		expect_ended carrier-lost
		reopen
		expect_fresh_run
	}
fi

# The debug kernel has no error recovery.
if [[ $LAB_KERNEL != debug ]]; then
	test_bus_error_that_is_recovered_from() {
		allow_a_baffled_driver
		begin
		strike monitor pcie_aer_inject_error bridge POISON_TLP
		expect_ended carrier-lost
		expect_fresh_run
	}

	# QEMU's bridge does not report its link after a reset, so recovery fails.
	# The adapter may not be touched then, and so is never seen to stop.
	test_bus_error_that_is_fatal() {
		allow_a_baffled_driver
		allow_kernel_log 'are leaked'
		begin
		strike monitor pcie_aer_inject_error bridge DLP
		expect_ended carrier-lost device-removed
		plug_in_again true
		expect_fresh_run
	}
fi

test_surprise_removal() {
	allow_a_baffled_driver
	begin
	strike monitor qom-set nic0 slot out
	expect_ended device-removed carrier-lost
	plug_in_again monitor qom-set nic0 slot in
	expect_fresh_run
}

test_suspend() {
	echo freezer >/sys/power/pm_test
	echo 0 >/sys/module/suspend/parameters/pm_test_delay
	begin
	strike eval 'echo freeze >/sys/power/state'
	expect_ended suspend
	expect_fresh_run
}

has_logged() {
	[[ $(/run/lab/busybox dmesg) =~ $1 ]]
}

if [[ $ENGINE == directrecv ]]; then
	. "$SELFTESTS/common/steering-faults.sh"
	return
fi

# The wire is too slow for the queue to empty, so it is stopped with work in hand.
test_owner_killed_with_a_full_ring() {
	set_wire 1
	STATE=flood begin --size 1518
	kill -9 "$PID"
	wait "$PID" || true
	expect_nothing_left
	set_wire 10000
	expect_fresh_run
}

# Under the IOMMU, the model would notice if the memory were freed.
test_queue_that_does_not_stop_keeps_its_memory() {
	local first

	# The driver's own queues are stuck too.
	allow_kernel_log 'TXDCTL.ENABLE'
	plant eth0 stuck 1
	model_mark
	send eth0 -n 10 --engine direct
	first=$(json '.ports[0].workers[0].hardware_queue')
	has_logged "queue $first was not seen to stop"
	expect_equal "$(model_count eth0 stuck)" 1
	send eth0 -n 10 --engine direct
	expect_port ".workers[0].hardware_queue == $first - 1"
	reopen
	has_logged "queue $first has stopped"
	wait_for is_up eth0

	# One that stops with no event is found by the next run, which is stuck too.
	send eth0 -n 10 --engine direct
	plant eth0 stuck 0
	plant eth0 stuck 1
	send eth0 -n 10 --engine direct
	expect_port ".workers[0].hardware_queue == $first"
	# The debug kernel would rightly report the leak, when the driver next unloads.
	if [[ $LAB_KERNEL == debug ]]; then
		plant eth0 stuck 0
		expect_nothing_left
		return
	fi
	allow_kernel_log 'are leaked'
	expect_nothing_left
	has_logged "queue $first may still be running, so its [0-9]+ KiB are leaked"
	plant eth0 stuck 0
	expect_fresh_run eth0
}
