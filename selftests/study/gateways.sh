#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Gateways as people have them: they move, boot late, are link-local, answer for
# every address, filter and rewrite. On the instruction-counted clock.
#
#   p0 ------ [ sw ] ------ near [ r1, r2 ] far ------ [ sw2 ] ------ p1
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"
. "$SELFTESTS/common/switch.sh"
. "$SELFTESTS/common/docs.sh"

V4=(--gateway '198.18.0.254,198.19.0.254')
FEW=(--count 50 --rate 1kpps --max-loss 0% --wait 0.1)

# add_host NAME [LINK:BRIDGE...]
add_host() {
	local link

	add_namespace "$1"
	ip netns exec "$1" sysctl -qw net.ipv4.ip_forward=1 \
		net.ipv6.conf.{all.forwarding=1,default.accept_dad=0}
	for link in "${@:2}"; do
		ip -n "$1" link add "${link%:*}" up type veth peer name "$1${link%:*}" netns switch
		ip -n switch link set "$1${link%:*}" up master "${link#*:}"
	done
}

add_network() {
	add_switch 2
	ip -n switch -batch - <<<$'link add sw2 up type bridge mcast_query_response_interval 10\nlink set s1 master sw2'
	add_host r1 near:sw far:sw2
	wait_for forwards 4
}

# give_addresses HOST NEAR FAR
give_addresses() {
	ip -n "$1" -batch - <<<"address add $2 dev near"$'\n'"address add $3 dev far"
}

add_router() {
	add_network
	give_addresses r1 198.18.0.254/24 198.19.0.254/24
}

rules() {
	ip netns exec r1 nft -f - <<<"table ip t { $* ; }"
}

# start_vrrp HOST NUMBER PRIORITY
start_vrrp() {
	local side

	give_addresses "$1" "198.18.0.$2/24" "198.19.0.$2/24"
	{
		printf '%s\n' 'vrrp_sync_group both {' 'group {' near far '}' '}'
		for side in near:18 far:19; do
			printf '%s\n' "vrrp_instance ${side%:*} {" "interface ${side%:*}" "priority $3" \
				"virtual_router_id ${side#*:}" 'virtual_ipaddress {' \
				"198.${side#*:}.0.254/24" '}' '}'
		done
	} >"$TMP/$1.conf"
	ip netns exec "$1" keepalived -nlP -f "$TMP/$1.conf" -p "$TMP/$1.pid" -r "$TMP/$1.vrrp" \
		-c "$TMP/$1.checkers" -b "$TMP/$1.bfd" >"$TMP/$1.log" 2>&1 &
	defer kill $!
}

is_master() {
	[[ $(ip -n "$1" address) == *.254/24*.254/24* ]]
}

has_sent() {
	[[ $(wirerate status --json) =~ \"frames\":\ *[1-9] ]]
}

fail_over() {
	wait_for has_sent
	sleep 1
	ip -n switch -batch - <<<$'link set r1near nomaster\nlink set r1far nomaster'
}

test_failover_is_timed_as_ping_sees_it() {
	local pinger ms

	take_commands
	add_network
	add_host r2 near:sw far:sw2
	add_host a near:sw
	add_host b far:sw2
	ip -n a -batch - <<<$'address add 198.18.0.200/24 dev near\nroute add default via 198.18.0.254'
	ip -n b -batch - <<<$'address add 198.19.0.200/24 dev far\nroute add default via 198.19.0.254'
	start_vrrp r1 251 200
	start_vrrp r2 252 100
	sleep 4
	wait_for is_master r1
	ip netns exec a ping -nDi 0.01 -w 14 198.19.0.200 >"$TMP/ping" &
	pinger=$!
	fail_over &
	documented 0 0 --probe --json
	wait "$pinger" || true
	ms=$(awk -F'[][]' '/bytes from/ { if (t && $2 - t > most) most = $2 - t; t = $2 }
		END { printf "%d", most * 1000 }' "$TMP/ping")
	note "ping saw $ms ms, and wirerate $(json '[.ports[0].outages[].seconds] | tojson') s"
	expect_between "$ms" 2000 4500
	expect_port "(.outages | length) == 1 and (.outages[0].seconds * 1000 / $ms - 1 | fabs) < 0.05 and
		.rx.corrupt == 0"
	expect_json ".gateways[0].moved_to == \"$(ip netns exec r2 cat /sys/class/net/near/address)\" and
		.probe.loaded.lost_percent < 55"
}

test_gateway_that_boots_late() {
	add_network
	(sleep 9 && give_addresses r1 198.18.0.254/24 198.19.0.254/24) &
	expect_exit 0 wirerate send p0 --to p1 "${V4[@]}" "${FEW[@]}"
	expect_match 'waiting for the gateway'
}

test_link_local_gateways() {
	add_network
	give_addresses r1 fe80::1/64 fe80::1/64
	ip -n r1 -batch - <<<$'route add 2001:db8:a::/64 dev near\nroute add 2001:db8:b::/64 dev far'
	set -- --gateway fe80::1,fe80::1 --src 2001:db8:a::7 --dst 2001:db8:b::7
	expect_exit 0 wirerate send p0 --to p1 "$@" "${FEW[@]}" --duplex
	expect_exit 0 wirerate tcp p0 --to p1 "$@" --time 0.1 --rate 10M
	expect_exit 0 wirerate send p0 --to p1 "${FEW[@]}" --duplex \
		--gateway fe80::1@2001:db8:a::/64,fe80::1@2001:db8:b::/64
}

# Such a switch passes the router's solicitations only to those who have joined.
test_ipv6_behind_a_snooping_switch() {
	add_network
	give_addresses r1 2001:2::fe/64 2001:2:0:1::fe/64
	switch bridge link set dev s1 mcast_flood off
	switch sysctl -qw net.ipv6.conf.sw2.{accept_dad=0,disable_ipv6=0}
	ip -n switch link set sw2 type bridge mcast_querier 1
	sleep 0.3
	(wait_for has_sent && ip -n r1 neighbour flush all) &
	expect_exit 0 wirerate send p0 --to p1 --gateway 2001:2::fe,2001:2:0:1::fe --time 1 \
		--rate 100pps --max-loss 0%
}

test_gateway_with_proxy_arp() {
	add_router
	ip netns exec r1 sysctl -qw net.ipv4.conf.{near,far}.proxy_arp{,_pvlan}=1 \
		net.ipv4.neigh.{near,far}.proxy_delay=0
	expect_exit 0 wirerate send p0 --to p1 "${V4[@]}" "${FEW[@]}" --duplex
	expect_exit 0 wirerate send p0 --to p1 "${V4[@]}" "${FEW[@]}" --src 198.18.0.7 --dst 198.19.0.7
	expect_exit 0 wirerate tcp p0 --to p1 "${V4[@]}" --time 0.1 --rate 10M
}

test_compare_keeps_to_the_two_addresses() {
	add_router
	rules 'chain c { type filter hook forward priority 0; policy drop
		ip saddr { 198.18.0.7, 198.19.0.9 } ip daddr { 198.18.0.7, 198.19.0.9 } accept; }'
	tc -n r1 qdisc add dev far root tbf rate 20mbit burst 16k latency 20ms
	expect_exit 0 wirerate compare p0 --to p1 "${V4[@]}" --src 198.18.0.7 --dst 198.19.0.9 \
		--link 20M --time 0.1 --one-way --json
	expect_json '.tcp | .local == "198.18.0.7" and .remote == "198.19.0.9" and .bytes > 0'
}

test_probes_pass_a_nat_that_the_load_passes() {
	add_router
	rules 'chain out { type nat hook postrouting priority 100; oif far masquerade fully-random; }
		chain in { type nat hook prerouting priority -100
			ip daddr 192.0.2.1 udp dport 53 dnat to 198.19.0.1:5353; }'
	expect_exit 0 wirerate send p0 --to p1 "${V4[@]}" --dst 192.0.2.1 --dst-port 53 --rate 1kpps \
		--time 0.2 --probe --json
	expect_json '.ports[0].rx.lost == 0 and (.probe.loaded | .sent > 10 and .lost == 0)'
}

test_random_fields_swap_for_the_way_back() {
	add_switch 2
	watch s1 -Q in udp
	expect_exit 0 wirerate send p0 --to p1 --src 10.0.0.0/24 --dst 10.0.1.1 --random src --duplex \
		"${FEW[@]}"
	watched
	expect_between "$(tcpdump -nr "$TMP/s1.pcap" 2>/dev/null |
		grep -o '10\.0\.1\.1\.[0-9]* > 10\.0\.0\.[0-9]*' | sort -u | wc -l)" 35 50
}

test_range_is_surveyed_once() {
	local began

	add_network
	give_addresses r1 198.18.0.254/24 198.19.255.254/16
	sysctl -qw net.ipv4.neigh.default.gc_thresh{2,3}=8192
	printf '[s%s]\n' {1..10} >"$TMP/profile"
	began=$(date +%s%N)
	expect_exit 0 wirerate send p0 --to p1 --gateway 198.18.0.254,198.19.255.254/16 --json \
		--dst 198.19.16.0-198.19.31.255 --count 10 --rate 1kpps --profile "$TMP/profile"
	began=$(json "(.start_unix_ns - $began) / 1e6 | floor")
	note "the start took $began ms"
	expect_between "$began" 0 6000
	expect_exit 0 wirerate send p0 --to p1 --gateway 198.18.0.254,198.19.255.254/16 \
		--dst 198.19.16.0-198.19.31.255 --count 10 --start-at $(($(date +%s) + 2))
	expect_match 'after --start-at'
}

far_host() {
	printf '#!/bin/sh\nshift; exec "$@"\n' >"$TMP/rsh"
	chmod +x "$TMP/rsh"
	FAR=(--to far:p1 --rsh "$TMP/rsh")
}

test_marks_between_hosts_are_on_the_probes() {
	add_switch 2
	far_host
	tc -n switch qdisc add dev s0 root netem delay 3ms
	set -- wirerate send p0 "${FAR[@]}" --rate 1kpps --time 1
	expect_exit 0 "$@" --probe --max-latency 4ms --max-jitter 1ms --duplex
	expect_exit 1 "$@" --probe --max-latency 2ms
	expect_match "round trip's 99th percentile is 3"
	expect_refusal 'with --probe' "$@" --max-latency 4ms
}

test_validate_leaves_out_latency_under_mpls() {
	add_switch 2
	far_host
	expect_exit 0 wirerate validate p0 "${FAR[@]}" --mpls 100 -s 512 --link 10M --time 20ms \
		--tests latency --no-xdp-recv
	expect_match 'latency is left out'
}

QUICK=(failover_is_timed_as_ping_sees_it probes_pass_a_nat_that_the_load_passes
	marks_between_hosts_are_on_the_probes)
