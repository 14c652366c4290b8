#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Three senders into one receiver, started by ClusterShell over ssh.
#
#   host1 .. host3, each a namespace:  eth2 --- bridge "switch" --- rx1  rx0
#                                      ssh0 --- bridge "control", 192.0.2.9
# shellcheck disable=SC2016 # jq expands its own variables
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"

add_host() {
	ip -batch - <<-END
		netns add host$1
		link add data$1 up master switch type veth peer name eth2 netns host$1
		link add ssh$1 up master control type veth peer name ssh0 netns host$1
	END
	ip netns exec "host$1" sh -c "
		echo 1 >/proc/sys/net/ipv6/conf/all/disable_ipv6
		ip link set eth2 up && ip link set ssh0 up
		ip address add 192.0.2.$1/24 dev ssh0"
	ip netns exec "host$1" /usr/sbin/sshd -f /dev/null -h /run/key \
		-o PidFile=none -o AuthorizedKeysFile=/run/key.pub -o StrictModes=no \
		-o UsePAM=no -o KexAlgorithms=curve25519-sha256 -o "SetEnv=PATH=$PATH HOME=/run"
}

on_senders() {
	clush -w '192.0.2.[1-3]' -S -o "-F none -i /run/key \
		-o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null" "$@"
}

test_three_senders_start_together() {
	local host began start

	mkdir -p /run/sshd
	ssh-keygen -q -t ed25519 -N '' -f /run/key
	add_veth rx
	add_bridge switch rx1
	add_bridge control
	ip address add 192.0.2.9/24 dev control
	for host in 1 2 3; do add_host $host; done

	start_receiving rx0
	# A first round shows how long the hosts take to reach.
	began=$EPOCHSECONDS
	on_senders wirerate status
	start=$((EPOCHSECONDS + 3 * (EPOCHSECONDS - began) + 20))
	on_senders --outdir "$TMP/results" wirerate send eth2 --dst-mac "$MAC1" \
		--count 1000 --rate 100pps --start-at $start --json '2>/dev/null'
	stop_receiving
	expect_port '.rx | .frames == 3000 and .lost == 0 and (.streams | length) == 3'
	expect_exit 0 wirerate report --merge "$TMP"/results/* --json
	expect_match '"frames": 3000'
	for host in "$TMP"/results/*; do
		expect_json ".start_unix_ns >= $start * 1e9" "$host"
	done
}

test_hardware_check_writes_a_report() {
	TRIAL=100ms expect_exit 0 scripts/check-hardware eth0 eth1 "$TMP/check"
	expect_no_match 'SKIP|not ok'
	expect_match check/validate.html "$(tar -tf "$TMP/check.tar.gz")"
}
