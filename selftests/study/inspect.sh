#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What "inspect" reads from the machine: on e1000, and on the 82599 behind an
# IOMMU. Folders mounted over sysfs stand in for what QEMU lacks.
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"

# cover FOLDER: hides it under an empty one until the case ends.
cover() {
	mount -t tmpfs none "$1"
	defer umount "$1"
}

test_parallel_bus_is_read_from_the_adapter() {
	expect_exit 0 wirerate inspect eth0 --json
	expect_port '.iommu == "off" and (.bus | .mode == "pci" and
		.width_bits == 32 and (.clock_mhz | floor) == 33 and .errors == [])'
	install -m 755 "$(command -v wirerate)" /run/wirerate-for-all
	expect_exit 0 setpriv --reuid 65534 /run/wirerate-for-all inspect eth0 --json
	expect_port '.bus | .kind == "pci" and .mode == null and .clock_mhz == null'
}

test_settings_are_read() {
	local policy=/sys/devices/system/cpu/cpufreq/policy

	cover "${policy%/*}"
	mkdir "$policy"{0,1}
	echo performance >${policy}0/scaling_governor
	echo powersave >${policy}1/scaling_governor
	expect_exit 0 wirerate inspect eth0 --json
	expect_port '.iommu == "strict" and .cpu_governor == "powersave" and
		.bus.aspm == "off" and .bus.ports == 2 and
		(.moderation | .adaptive and .rx_usecs == null and .rx_mode == 1) and
		(.counters | .rx_overruns == 0 and .rx_crc_errors == 0) and
		["iommu-strict", "cpu-governor"] - [.findings[].id] == []'
}

test_virtual_function_is_no_port() {
	local second

	second=$(realpath /sys/bus/pci/devices/0000:01:00.1)
	cp "$second"/{class,config,device,vendor} "$TMP"
	cover "$second"
	cp "$TMP"/{class,config,device,vendor} "$second"
	ln -s ../0000:01:00.0 "$second/physfn"
	printf 'RxErr 2\nBadTLP 5\nTOTAL_ERR_COR 7\n' >"$second/aer_dev_correctable"
	expect_exit 0 wirerate inspect eth0 eth1 --json
	expect_json '[.ports[].bus | [.ports, .virtual_function]] ==
		[[1, false], [null, true]] and
		(.ports[1].bus | .aer.correctable == 7 and .aer.fatal == null and
		.payload_bytes == null)'
}

if [[ $LAB_NIC == e1000 ]]; then
	unset -f test_settings_are_read test_virtual_function_is_no_port
else
	unset -f test_parallel_bus_is_read_from_the_adapter
fi
