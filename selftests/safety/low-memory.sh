#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Large captures and many pools, on a machine with little memory.
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"

# Prints kibibytes.
available() {
	[[ $(</proc/meminfo) =~ MemAvailable:\ +([0-9]+) ]]
	echo "${BASH_REMATCH[1]}"
}

# capture_of FRACTION: of the memory that is available.
capture_of() {
	make_pcap large $(($(available) * 1024 * $1 / 1500)) 1484
}

test_capture_is_held_once_for_all_ports() {
	local port ports=()

	for port in d{2..7}; do
		add_link "$port" type dummy
		ports+=("$port")
	done
	capture_of 1/4
	capture_start eth0
	capture_start eth1
	expect_exit 0 wirerate send eth0 eth1 "${ports[@]}" --pcap "$TMP/large" -n 3 \
		--dst-mac=02:00:00:00:00:0{0..7} --json
	expect_port '.tx.bytes == 3 * 1488'
	for port in 0 1; do
		expect_equal "$(digest eth$port 'cut -c 1-44 | xargs' eth.{dst,src} data)" \
			"$(echo "02:00:00:00:00:0$port 02:00:00:00:00:01 0000000"{0,1,2})"
	done
}

test_capture_is_refused_before_memory_runs_short() {
	capture_of 2/3
	expect_refusal 'is available' wirerate send eth0 --pcap "$TMP/large"
	expect_refusal 'is available' wirerate send eth0 --pcap <(cat "$TMP/large")
}

# Each pool alone is far less than half of what is left when it is made.
test_pools_are_capped_together() {
	local each workers

	send eth0 -n 1 -s 1518
	each=$(json '.ports[0].workers[0].pool_bytes')
	workers=$(($(available) * 1024 * 3 / 4 / each))
	expect_exit 1 wirerate send eth0 --dst-mac "$MAC1" -n 1 -s 1518 \
		--profile <(printf '[s%s]\ncpus = 0,1,2,3\n' $(seq $((workers / 4))))
	expect_match 'over half of the free memory'
}
