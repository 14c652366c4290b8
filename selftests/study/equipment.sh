#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What a saved run says of its ports, against lspci and ip. Of the lab's cards
# only the e1000e has a serial number.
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
		expect_match "Serial Number $(json "$port.adapter.serial" "$TMP/saved")" "$pci"
		expect_match "Physical Slot: $(json "$port.bus.label" "$TMP/saved")"$'\n' "$pci"
	done
	expect_match ": $(json .host.cpu_model "$TMP/saved")"$'\n' "$(</proc/cpuinfo)"
	expect_match '>serial<' "$(<"$TMP/page")"
}

test_send_names_each_port_once() {
	expect_ports send eth0 --to eth1 --duplex -n 10
}

test_tcp_names_its_ports() {
	expect_ports tcp eth0 --to eth1 --time 0.2
}
