#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What a saved run says of its ports, against lspci and ip. Of the lab's cards
# only the e1000e has a serial number, and only the 10GbE model a labelled slot.
. "$(dirname "$0")/../lib.sh"

# expect_ports COMMAND...
expect_ports() {
	local i port pci

	expect_exit 0 wirerate "$@" --save "$TMP/saved" --html "$TMP/page"
	expect_json '[.inspection.ports[].dev] == ["eth0", "eth1"]' "$TMP/saved"
	for i in 0 1; do
		port=".inspection.ports[$i]"
		expect_equal "$(json "$port.mac" "$TMP/saved")" "$(<"/sys/class/net/eth$i/address")"
		pci=$(lspci -vs "$(json "$port.bus.address" "$TMP/saved")")
		expect_equal "$(json "$port.adapter.serial // \"\"" "$TMP/saved")" \
			"$(sed -n 's/.*Serial Number //p' <<<"$pci")"
		expect_equal "$(json "$port.bus.label // \"\"" "$TMP/saved")" \
			"$(sed -n 's/.*Physical Slot: //p' <<<"$pci")"
	done
	expect_equal "$(json .host.cpu_model "$TMP/saved")" \
		"$(sed -n '/^model name/{s/[^:]*: //p;q}' /proc/cpuinfo)"
	expect_match "$([[ $LAB_NIC == e1000e ]] && echo '>serial<' || echo '>0, at 0000:01')" "$(<"$TMP/page")"
}

test_send_names_each_port_once() {
	expect_ports send eth0 --to eth1 --duplex -n 10
}

test_tcp_names_its_ports() {
	# Linux says this of the emulated e1000e under a load of TCP.
	allow_kernel_log 'suspect GRO'
	expect_ports tcp eth0 --to eth1 --time 0.2
}
