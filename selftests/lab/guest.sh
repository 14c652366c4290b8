#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The lab itself. Frames come from pktgen, so the module plays no part.
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"

# The frames of a port's capture, as "count length captured-length".
captured() {
	on_host tshark -r "$TMP/$1.pcap" -T fields -e frame.len \
		-e frame.cap_len | uniq -c | xargs
}

test_guest_is_ready() {
	expect_equal "$(uname -r)" "$(<"$WIRERATE_CACHE/kernels/$LAB_KERNEL/release")"
	expect_equal "$PWD" "$ROOT"
	has eth0 carrier 1
	has eth1 carrier 1
	test -d /sys/module/wirerate -a -f "$WIRERATE_MODULE"
	type wirerate
	expect_no_match cx16 "$(</proc/cpuinfo)"
}

# cpu_list COUNT: as the kernel writes the first so many.
cpu_list() {
	if (($1 == 1)); then echo 0; else echo "0-$(($1 - 1))"; fi
}

test_cpus_are_as_asked() {
	expect_equal "$(</sys/devices/system/cpu/possible)" "$(cpu_list "$LAB_MAX_CPUS")"
	expect_equal "$(</sys/devices/system/cpu/online)" "$(cpu_list "$LAB_CPUS")"
}

test_ports_have_their_queues() {
	local queues=(/sys/class/net/eth1/queues/rx-*) want=1

	[[ $LAB_NIC != @(8259?|igb|vmxnet3) ]] || want=$(nproc)
	expect_equal ${#queues[@]} "$want"
}

test_cable_carries_frames() {
	local before

	before=$(</sys/class/net/eth1/statistics/rx_packets)
	pktgen_send eth0 10
	wait_for has eth1 statistics/rx_packets $((before + 10))
}

# The type is DMA-FQ where flushes are put off.
test_dma_is_translated_on_request() {
	if [[ $LAB_IOMMU ]]; then
		has eth0 device/iommu_group/type DMA
		has eth1 device/iommu_group/type DMA
	else
		test ! -e /sys/class/net/eth0/device/iommu_group
	fi
}

test_capture_holds_one_run_of_one_port() {
	capture_start eth0
	capture_start eth1
	pktgen_send eth0 5
	capture_stop eth0
	capture_stop eth1
	pktgen_send eth0 2
	expect_equal "$(captured eth0)" "5 100 100"
	expect_equal "$(captured eth1)" ""

	capture_start eth0 64
	pktgen_send eth0 3
	capture_stop eth0
	expect_equal "$(captured eth0)" "3 100 64"
}

test_cable_can_be_pulled() {
	set_cable eth0 off
	wait_for has eth0 carrier 0
	set_cable eth0 on
	wait_for has eth0 carrier 1
}

test_host_runs_commands() {
	expect_exit 7 on_host sh -c 'printf %s "$@"; echo c >&2; exit 7' - \
		"a 'a'" $'\nb'
	expect_equal "$OUT/$ERR" $'a \'a\'\nb/c'
	expect_match running "$(monitor info status)"
}

test_host_files_are_safe() {
	touch "$ROOT/written-in-a-guest"
	expect_exit 1 on_host test -e written-in-a-guest
}

test_kernel_warning_is_noticed() {
	echo '<4>planted warning' >/dev/kmsg
	expect_match 'planted warning' "$(kernel_complaints)"
}
