# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Ports on a Linux bridge, which is in the namespace "switch":
#
#   p0 ------ s0 [ sw ] s1 ------ p1, and so on

switch() {
	ip netns exec switch "$@"
}

# add_namespace NAME
add_namespace() {
	ip netns add "$1"
	defer ip netns delete "$1"
}

remove_ports() {
	ip link delete group 7
}

# add_switch PORTS [BRIDGE-OPTION...]
add_switch() {
	local i

	echo 1 >/proc/sys/net/ipv6/conf/default/disable_ipv6
	add_namespace switch
	switch sysctl -qw net.ipv6.conf.default.disable_ipv6=1
	ip -n switch link add sw up type bridge "${@:2}"
	for ((i = 0; i < $1; i++)); do
		echo "link add p$i up group 7 type veth peer name s$i netns switch"
	done | ip -batch -
	defer remove_ports
	for ((i = 0; i < $1; i++)); do
		echo "link set s$i up master sw"
	done | ip -n switch -batch -
	wait_for forwards "$1"
}

forwards() {
	(($(switch bridge link | grep -c 'state forwarding') >= $1))
}

# on_egress PORT FILTER...: of one of the switch's ports.
on_egress() {
	tc -n switch qdisc replace dev "$1" clsact
	tc -n switch filter add dev "$1" egress "${@:2}"
}

# What the filters of one of the switch's ports have dropped, by tc's own count.
dropped_on() {
	tc -n switch -s -j filter show dev "$1" egress | jq '[.. | .drops? | numbers] | add'
}

# watch PORT: captures what the switch sends there and gets, in $TMP/PORT.pcap, until watched.
watch() {
	ip netns exec switch tcpdump -Z root --immediate-mode -s 128 -B 8192 -i "$1" \
		-w "$TMP/$1.pcap" "${@:2}" 2>"$TMP/watch.err" &
	WATCHER=$!
	wait_for grep -q listening "$TMP/watch.err"
}

watched() {
	sleep 0.1
	kill "$WATCHER"
	wait "$WATCHER"
}

# documented INDEX STATUS OPTION...: one of the case's commands in the docs, on these ports.
documented() {
	local words

	read -ra words <<<"${COMMANDS[$1]//eth/p}"
	expect_exit "$2" "${words[@]/#1m/8s}" "${@:3}"
}
