#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# TCP tests through a router that queues, filters or translates:
#
#   near0 192.0.2.1 ------ in [mid] out ------ far0 203.0.113.2, in "far"
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"

MID=192.0.2.254 FAR=203.0.113.2

inside() {
	ip netns exec "$@"
}

# Each case has a network of its own. Segments cross it one by one, as on a wire.
make_path() {
	ip -batch - <<-END
		netns add mid
		netns add far
		link add near0 up gso_max_segs 1 type veth peer name in netns mid
		address add 192.0.2.1/24 dev near0
		route add 203.0.113.0/24 via $MID
	END
	defer ip -all netns delete
	defer ip link del near0
	ip -n mid -batch - <<-END
		link add out up type veth peer name far0 gso_max_segs 1 netns far
		link set in up
		address add $MID/24 dev in
		address add 203.0.113.254/24 dev out
	END
	ip -n far -batch - <<-END
		link set lo up
		link set far0 up
		address add $FAR/24 dev far0
		route add default via 203.0.113.254
	END
	inside mid sysctl -qw net.ipv4.ip_forward=1
}

listens() {
	[[ $(inside far ss -Hltn "sport = $1") ]]
}

start_servers() {
	ip netns exec far wirerate serve 2>"$TMP/serve.log" &
	SERVER=$!
	ip netns exec far iperf3 -s >"$TMP/iperf3.log" &
	wait_for listens 5301
	wait_for listens 5201
}

# rules HOOK RULE...: of the router.
rules() {
	local type=filter

	[[ $1 == forward ]] || type=nat
	inside mid nft -f - <<-END
		table ip test {
			chain $1 {
				type $type hook $1 priority 0
				$(printf '%s\n' "${@:2}")
			}
		}
	END
}

tcp() {
	expect_exit 0 wirerate tcp "${HOST:-$FAR}" --json "$@"
}

# 1 Mbit of frames with no FCS carries 1448 / 1514 = 0.956 Mb/s. Once the queue
# overflows, some of that still waits behind a lost segment when the time is up.
through_a_full_queue() {
	make_path
	start_servers
	tc -n mid qdisc add dev "$1" root tbf rate 1mbit burst 4k latency 10s
	tcp -t 30 -P 8 "${@:2}"
	note "$(json '.tcp | "\(.goodput_bps) b/s by \(.counted_by)"')"
	expect_json '.tcp.goodput_bps | . > 0.8e6 and . < 0.97e6'
}

test_full_queue() {
	through_a_full_queue out
}

test_full_queue_on_the_way_back() {
	through_a_full_queue in --pattern reverse
}

test_full_queue_with_iperf3() {
	through_a_full_queue out --iperf3
}

test_full_queue_on_the_way_back_with_iperf3() {
	through_a_full_queue in --pattern reverse --iperf3
}

test_full_queue_of_our_own() {
	make_path
	start_servers
	tc qdisc add dev near0 root tbf rate 1mbit burst 4k latency 10s
	tcp -t 30 -P 8
	note "$(json '.tcp.goodput_bps') b/s"
	expect_json '.tcp.goodput_bps | . > 0.8e6 and . < 0.97e6'
}

shape() {
	tc -n mid qdisc add dev out root tbf rate 1mbit burst 4k latency 50ms
}

test_black_hole_for_large_segments() {
	make_path
	start_servers
	shape
	rules forward 'meta length > 700 drop'
	tcp -t 1 --mss 600
	expect_json '.tcp.bytes > 50000'
	tcp -t 1 --mss 600 --iperf3 -P 16
	expect_json '.tcp | .bytes > 50000 and .counted_by == "receiver"'
	expect_exit 1 wirerate tcp "$FAR" -t 2 --json
	expect_json '.verdict.limit == "path-mtu" and .tcp.far.received_bytes == 0'
}

forget_idle_flows() {
	rules forward 'ct state established accept' 'tcp flags == syn accept' drop
	inside mid sysctl -qw net.netfilter.nf_conntrack_tcp_{timeout_established=10,loose=0}
}

test_firewall_that_forgets_an_idle_control_connection() {
	make_path
	start_servers
	shape
	forget_idle_flows
	tcp -t 15 --iperf3
	expect_json '.tcp | .counted_by == "receiver" and .goodput_bps > 0.9e6'
}

test_firewall_that_forgets_data_connections_before_the_start() {
	make_path
	start_servers
	shape
	forget_idle_flows
	tcp -t 2 --start-at $((EPOCHSECONDS + 20))
	expect_json '.tcp.goodput_bps > 0.8e6'
}

test_full_queue_behind_a_firewall_that_forgets() {
	make_path
	start_servers
	forget_idle_flows
	tc -n mid qdisc add dev out root tbf rate 1mbit burst 4k latency 10s
	tc -n mid qdisc add dev in root tbf rate 1mbit burst 4k latency 3s
	tcp -t 30 -P 8 --pattern duplex
	expect_json '.tcp | .goodput_bps > 0.3e6 and .reverse_goodput_bps > 0.1e6'
}

every_pattern() {
	local pattern

	for pattern in stream reverse rr crr; do
		tcp -t 0.05 -P 4 --pattern $pattern "$@"
		expect_json '.tcp | .bytes > 0 and .counted_by == "receiver"'
	done
}

test_port_forward_that_changes_the_numbers() {
	make_path
	start_servers
	rules prerouting "tcp dport 15301 dnat to $FAR:5301" "tcp dport 15302 dnat to $FAR:5302"
	HOST=$MID every_pattern --port 15301
	HOST=$MID tcp -t 0.05 --port 15301 --data-port 15302
	expect_json '.tcp.bytes > 0 and (.warnings[0] | test("own port"))'
}

test_probes_through_a_port_forward() {
	make_path
	start_servers
	rules prerouting "meta l4proto { tcp, udp } th dport 5301-5302 dnat to $FAR"
	HOST=$MID tcp -t 0.05 --pattern rr --probe --data-port 5302
	expect_json '.probe.loaded | .sent > 0 and .lost == 0'
	HOST=$MID tcp -t 0.05 --pattern rr --probe
	expect_json '.tcp.bytes > 0 and .probe.loaded == null and
		any(.warnings[]; test("no probe was answered.*--data-port"))'
}

test_client_behind_a_nat_pool() {
	make_path
	start_servers
	rules postrouting 'oifname out snat to numgen inc mod 3 map { 0 : 10.0.0.1, 1 : 10.0.0.2, 2 : 10.0.0.3 }'
	every_pattern
}

test_firewall_that_opens_only_the_servers_port() {
	make_path
	start_servers
	rules forward 'iifname in tcp dport != 5301 drop'
	tcp -t 0.05 --sweep flows=1,2
	expect_json '(.sweep.points | length == 2 and .[1].setup_seconds < 1) and
		(.warnings[0] | test("own port"))'
}

test_server_in_a_vrf() {
	make_path
	ip -n far -batch - <<-END
		link add blue up type vrf table 7
		link set far0 master blue
		route add default via 203.0.113.254 table 7
	END
	inside far sysctl -qw net.ipv4.tcp_l3mdev_accept=1
	start_servers
	every_pattern
	expect_json '.warnings == null and .tcp.far.port.link_bps == 1e10'
}

# expect_death_noticed OPTION...: once the far host has dropped off the network.
expect_death_noticed() {
	local died

	start tcp "$FAR" --time 10m --json "$@"
	sleep 12
	rules forward drop
	died=$SECONDS
	wait "$PID" || true
	note "noticed after $((SECONDS - died)) s"
	expect_between $((SECONDS - died)) 10 30
	finish 1
	expect_json '(.error.message | test("went silent")) and .tcp.bytes > 0'
}

test_dead_host_is_noticed_at_both_ends() {
	make_path
	start_servers
	shape
	expect_death_noticed
	wait_for 5 grep -q 'went silent' "$TMP/serve.log"
	expect_equal "$(<"/proc/$SERVER/task/$SERVER/children")" ''
}

test_dead_host_is_noticed_behind_a_full_queue() {
	make_path
	start_servers
	tc -n mid qdisc add dev in root tbf rate 1mbit burst 4k latency 10s
	expect_death_noticed --pattern reverse -P 8
}

test_dead_iperf3_host_is_noticed() {
	make_path
	start_servers
	shape
	expect_death_noticed --iperf3
}
