# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# More cases for safety/device-faults, for a receiver that has a queue of its own.

# Whatever the fault did to the steering, every frame was counted somewhere.
expect_all_counted() {
	expect_unharmed
	[[ $STATE == idle ]] || expect_port '.rx.lost <= .rx.nic.rx_overruns'
	expect_fresh_run
}

test_rss_table_rewritten() {
	local before

	defer ethtool -X eth0 default
	begin --ipv6 --size 128
	strike ethtool -X eth0 weight 0 1
	[[ $STATE != flood ]] || sleep 0.5
	expect_unharmed
	[[ $STATE != flood ]] || expect_port '.rx | .lost <= .nic.rx_overruns and
		(.hook_note | test("came through the driver"))'
	# The new table stands, and the one that we had kept has not come back.
	before=$(nic_counter eth0 rx_queue_0_packets)
	expect_exit 0 wirerate send eth1 --to eth0 -n 300 --src 198.18.16.0/24
	expect_equal "$(nic_counter eth0 rx_queue_0_packets)" "$before"
	expect_fresh_run
}

test_receive_mode_changed() {
	begin
	strike ip link set eth0 allmulticast on promisc on
	strike ip link set eth0 allmulticast off promisc off
	strike ip maddress add 01:00:5e:00:00:77 dev eth0
	strike ip maddress del 01:00:5e:00:00:77 dev eth0
	expect_all_counted
}

test_queues_taken_away() {
	defer ethtool -L eth0 combined 2
	begin
	strike ethtool -L eth0 combined 1
	expect_ended carrier-lost
	expect_fresh_run
}

test_cpu_of_the_receiver_offline() {
	allow_kernel_log 'NOHZ tick-stop error|no longer affine|IRQ ?[0-9]+: '
	defer eval 'echo 1 >/sys/devices/system/cpu/cpu1/online'
	begin --cpus 0
	expect_match 'wirerate/rx1' "$(threads)"
	strike eval 'echo 0 >/sys/devices/system/cpu/cpu1/online'
	expect_ended cpu-offline
	expect_fresh_run
}

# Under the IOMMU, the model would notice if the memory were freed.
test_queue_that_does_not_stop_keeps_its_memory() {
	local top=$((LAB_NIC == 82598 ? 15 : 63))

	make_device
	allow_kernel_log 'TXDCTL.ENABLE'
	plant eth0 stuck 1
	model_mark
	expect_fresh_receivers
	has_logged "queue $top was not seen to stop"
	expect_equal "$(model_count eth0 stuck)" 1
	expect_fresh_receivers
	has_logged "queue $((top - 1)) was not seen to stop"
	plant eth0 stuck 0
	reopen
	has_logged "queue $top has stopped"
	expect_fresh_run
}
