#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A device between the ports: Linux's own forwarding, bridge, NAT and tc. On the
# model at 100 Mb/s, and on the instruction-counted clock.
# shellcheck disable=SC2016 # jq expands its own variables
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"
. "$SELFTESTS/common/router.sh"
. "$SELFTESTS/common/docs.sh"

SHORT=(--time 0.05)

# recipe INDEX STATUS OPTION...: one of the case's commands in the docs.
recipe() {
	local words

	read -ra words <<<"${COMMANDS[$1]}"
	expect_exit "$2" "${words[@]}" "${@:3}"
}

state_of_ports() {
	ip -d address show dev eth0
	ip -d address show dev eth1
	ip neighbour
	ip route show table all
}

# The capture is the judge of the format, and the model's count of the duplicates.
# It needs the bare cable, so it comes before any case has made the device.
test_report_has_the_format_and_the_duplicates() {
	local first

	plant eth0 duplicate-ppm 10000
	model_mark
	capture_start eth0 64
	run wirerate validate eth0 --to eth1 -s 1518 "${SHORT[@]}" --tests back-to-back \
		--no-xdp-recv --device 'Switch 7, firmware 1.2' --html "$TMP/page" --json
	capture_stop eth0
	expect_json ".duplicate_frames == $(model_count eth0 duplicate-ppm) and
		.duplicate_frames > 0 and .reordered_frames >= 0"
	expect_json '.method | .device == "Switch 7, firmware 1.2" and
		.burst_rest_seconds == 0.05 and (.latency | test("two frame times"))'
	expect_json '.reverse_frame_format["src-mac"] == .frame_format["dst-mac"]'
	expect_match 'Switch 7, firmware 1.2.*ttl 64.*duplicates [1-9]' "$(<"$TMP/page")"
	first=$(json '.frame_format | [.["src-mac", "dst-mac"], (.src | split("-")[0]),
		.["dst", "src-port", "dst-port", "ttl", "dscp"]] | join(" ")')
	expect_match "$first" "$(fields eth0 eth.{src,dst} ip.{src,dst} udp.{src,dst}port ip.ttl \
		ip.dsfield.dscp | tr '\t,' '  ' | sed -n 1,50p)"
	expect_exit 2 wirerate validate eth0 --to eth1 --device "$(printf %4097s x)"
}

# The router asks again four times a second, and once forgets all that it knew.
test_empty_and_expiring_tables_lose_nothing() {
	local family was before

	add_router
	for family in ipv{4,6}.neigh.{near,far}; do
		set_dut "net.$family.base_reachable_time_ms" 200 30000
		set_dut "net.$family.delay_first_probe_time" 0 5
	done
	was=$(state_of_ports)
	for family in "${V4[1]}" "${V6[1]}"; do
		before=$(forwarded)
		start send eth0 --to eth1 --gateway "$family" --duplex --rate 1kpps \
			--time 2 --interval 0.5 --max-loss 0% --json
		wait_for grep -q ' tx ' "$TMP/started.err"
		# An entry that is still being asked for holds a frame, which would go with it.
		ip -n dut neigh flush all nud reachable nud stale nud delay nud probe
		finish 0
		expect_json "[.ports[].rx.frames] == [2000, 2000] and
			$(($(forwarded) - before)) == 4000 and
			all(.gateways[]; .asked >= 3 and (.address | test(\"[.:]1$\")))"
	done
	expect_equal "$(state_of_ports)" "$was"
}

# The router may hold one packet while it asks, and a flood goes to 50 addresses.
test_flood_finds_the_router_ready() {
	add_router
	set_dut net.ipv4.neigh.far.unres_qlen 1 101
	capture_start eth0
	expect_exit 0 wirerate send eth0 --to eth1 "${V4[@]}" -n 500 -s 512 \
		--dst 198.19.0.11-198.19.0.60 --max-loss 0% --json
	expect_json '.gateways[1] | .address == "198.19.0.11" and .chosen == null'
	expect_exit 0 wirerate send eth0 --to eth1 "${V6[@]}" -n 1 --max-loss 0%
	expect_equal "$(digest eth0 "sort | uniq | tr -s '\t\n' ' '" \
		arp.opcode icmpv6.type icmpv6.checksum.status _ws.malformed)" ' 131 1 135 1 1 '
}

test_addresses_in_use_are_left_alone() {
	add_router
	in_dut ip 'address add 198.19.0.1/24 dev far' \
		'address add 2001:2:0:1::1/64 dev far nodad'
	ip address add 198.19.0.2/32 dev lo
	defer ip address del 198.19.0.2/32 dev lo
	# Or the host would answer for it on every port.
	echo 1 >/proc/sys/net/ipv4/conf/eth1/arp_ignore
	expect_refusal '198.19.0.1 is in use by ..:' \
		wirerate send eth0 --to eth1 "${V4[@]}" --dst 198.19.0.1
	expect_exit 0 wirerate send eth0 --to eth1 "${V6[@]}" -n 1 --json
	expect_json '.gateways[1].address == "2001:2:0:1::2"'

	start send eth0 --to eth1 "${V4[@]}" --rate 10pps --time 10m --json
	wait_for is_sending
	in_dut ip 'neigh flush all' 'neigh add 198.19.0.'{3,4,8}' dev far use'
	sleep 0.5
	expect_equal "$(ip -4 -n dut neigh show dev far | awk '/lladdr/ { print $1 }')" 198.19.0.3
	kill -INT "$PID"
	finish 1
}

test_message_says_how_far_things_got() {
	local send=(wirerate send eth0 --to eth1 -n 5 --wait 0.1)

	add_router
	expect_exit 1 "${send[@]}" --gateway 198.18.0.254,198.19.0.253
	expect_match 'no answer from the gateway 198.19.0.253 on eth1'
	on_the_way_out protocol ip matchall action drop
	expect_exit 1 "${send[@]}" "${V4[@]}"
	expect_match 'nothing arrived on eth1: forwarded and lost'
	# By now the router knows our address, which must change nothing.
	set_dut net.ipv4.ip_forward 0 1
	expect_exit 1 "${send[@]}" "${V4[@]}"
	expect_match 'never asked for our address'
	expect_no_match cable
	[[ ${TEST_DEEP:-} ]] || return 0
	expect_exit 1 wirerate tcp eth0 --to eth1 "${V4[@]}"
	expect_match 'no connection was made.*never asked for our address'
	expect_exit 1 wirerate validate eth0 --to eth1 "${V4[@]}" --no-xdp-recv \
		--min-throughput 1%
	expect_match 'FAIL: .*never asked for our address'
	expect_no_match cable
}

test_recipe_router() {
	take_commands
	add_router
	recipe 0 0 "${SHORT[@]}" --tests latency --no-xdp-recv --json
	expect_json '.protocol == "UDP over IPv4" and .contents == {size: "imix"} and
		(.gateways[0].chosen == "198.18.0.1-198.18.0.253") and
		all(.throughput, .reverse_throughput; length == 1 and
			(.[0] | (.size - 4342 / 12 | fabs) < 0.01 and .at_line))'
	recipe 1 0 "${SHORT[@]}" --json
	expect_json '.tcp | .ip_version == 6 and .goodput_bps > 1e7'
}

# The far host is this one, in a process of its own.
test_far_host_behind_the_router() {
	local far=(eth0 --to far:eth1 --rsh "$TMP/rsh")

	printf '#!/bin/sh\nshift; exec "$@"\n' >"$TMP/rsh"
	chmod +x "$TMP/rsh"
	add_router
	expect_exit 0 wirerate compare "${far[@]}" "${V4[@]}" --time 0.3 --flows 2 --json
	expect_json '.verdict.limit == "link" and .raw_reverse.ports[0].rx.lost == 0 and
		.tcp.goodput_bps > 9e7'
	expect_exit 0 wirerate validate "${far[@]}" "${V6[@]}" "${SHORT[@]}" \
		--tests both-ways --no-xdp-recv --json
	expect_json '[.throughput[].size][:2] == [80, 128] and .throughput[-1].at_line'
}

test_recipe_nat() {
	take_commands
	add_router
	defer dut nft flush ruleset
	dut nft -f - <<-END
		table ip nat {
			chain out { type nat hook postrouting priority 100; oifname far masquerade; }
			chain through { type filter hook forward priority 0; iifname far ct state new drop; }
		}
	END
	# Minutes may go by in the guest while the host runs jq.
	dut sh -c 'echo 1000000 >/proc/sys/net/netfilter/nf_conntrack_udp_timeout'
	recipe 0 0 "${SHORT[@]}" --tests latency --no-xdp-recv --json
	expect_json '.throughput[0].at_line and .integrity[0].checked > 0'
	expect_match 'src=198.18.0.1 .*dst=198.19.0.254' "$(dut cat /proc/net/nf_conntrack)"
	recipe 1 0 "${SHORT[@]}" --json
	expect_json '.tcp.goodput_bps > 1e7'
	expect_exit 1 wirerate validate eth0 --to eth1 "${V4[@]}" --no-xdp-recv
	expect_match 'never asked.*NAT, give --one-way'
}

test_recipe_trunk() {
	take_commands
	make_device
	defer ip -n dut link del switch
	in_dut ip 'link add switch up type bridge vlan_filtering 1 vlan_default_pvid 0' \
		'link set '{near,far}' master switch'
	printf 'vlan add vid 100 dev %s\n' near far | bridge -n dut -batch -
	recipe 0 0 "${SHORT[@]}" --tests latency --no-xdp-recv
	expect_match 'UDP over IPv4, with.* --vlan 100.* 1,522 .* link'
	recipe 1 0 --time 0.3 --flows 2 --one-way --json
	expect_json '.raw.ports[0].tx.size_bytes == 1522 and .verdict.limit == "link" and
		.tcp.ceiling_bps < 1e8 * 1448 / 1541'
	expect_exit 1 wirerate send eth0 --to eth1 --vlan 101 -n 5 --wait 0.1
}

test_gateway_on_a_vlan() {
	make_device
	defer in_dut ip 'link del '{near,far}.7
	in_dut ip 'link add near.7 up link near type vlan id 7' \
		'link add far.7 up link far type vlan id 7'
	add_router near.7 far.7
	expect_exit 0 wirerate send eth0 --to eth1 "${V6[@]}" --vlan 7 --duplex -n 10 --max-loss 0%
	expect_exit 0 wirerate compare eth0 --to eth1 "${V4[@]}" --vlan 7 "${SHORT[@]}" --one-way --json
	expect_json '.tcp.goodput_bps > 1e7'
	expect_exit 1 wirerate send eth0 --to eth1 "${V4[@]}" --vlan 8
	expect_match 'no answer from the gateway.*this VLAN'
}

# tc counts no FCS. Under --deep with the default time, and a bucket of 1.3% of it.
test_recipe_policer() {
	local quick=(--time 0.2) burst=8k i

	[[ -z ${TEST_DEEP:-} ]] || quick=() burst=32k
	take_commands
	add_router
	on_the_way_out protocol ip matchall action police rate 20mbit burst $burst drop
	for i in 0 ${TEST_DEEP:+1}; do
		recipe "$i" 0 "${quick[@]}" --no-xdp-recv --json
		note "$(json '.throughput[0] | "\(.size) B: \(.pps * (.size - 4) * 8) b/s"')"
		expect_json '.verdict.limit == "slower-hop" and (.throughput[0] |
			(.pps * (.size - 4) * 8 / 20e6 - 1 | fabs) < 0.01)'
	done
}

test_queue_is_found_from_bursts() {
	add_router
	in_dut tc 'qdisc add dev far root handle 1: tbf rate 50mbit burst 2k limit 1m' \
		'qdisc add dev far parent 1:1 pfifo limit 200'
	expect_exit 0 wirerate validate eth0 --to eth1 "${V4[@]}" --one-way -s 1518 \
		--time 0.3 --tests back-to-back --max-loss 0%,5% --no-xdp-recv --json
	note "$(json '.back_to_back[0] | "\(.frames) frames, \(.buffer_frames) of them queued"')"
	expect_json '.back_to_back[0] | (.buffer_frames / 200 - 1 | fabs) < 0.1 and
		(.buffer_seconds * 1e8 / 8 / 1538 / 200 - 1 | fabs) < 0.1'
	expect_json '[.goals[].max_loss_percent] == [0, 5] and .goals[0].pps == .throughput[0].pps'
}

test_imix_grows_to_hold_ipv6() {
	add_router
	expect_exit 0 wirerate validate eth0 --to eth1 "${V6[@]}" --one-way -s imix \
		"${SHORT[@]}" --tests latency --no-xdp-recv --json
	expect_json '(.throughput[0].size - (4342 + 7 * 16) / 12 | fabs) < 0.01 and
		any(.warnings[]; test("smallest frames have 80"))'
}

test_small_mtu_under_a_mix_is_named() {
	add_router
	ip -n dut link set far mtu 1400
	defer ip -n dut link set far mtu 1500
	expect_exit 1 wirerate validate eth0 --to eth1 "${V4[@]}" --one-way -s imix \
		"${SHORT[@]}" --tests latency --no-xdp-recv --min-throughput 1% --json
	expect_json '.outcome == "fail" and .verdict.limit == "path-mtu" and
		any(.verdict.evidence[]; test("MTU of 1400"))'
}

test_recipe_two_classes() {
	take_commands
	add_router
	cd "$TMP"
	sed -n '/^```ini/,/^```$/{//!p}' "$ROOT/docs/devices.md" >classes.conf
	in_dut tc 'qdisc add dev far root handle 1: tbf rate 20mbit burst 2k limit 1m' \
		'qdisc add dev far parent 1:1 handle 2: prio' \
		'qdisc add dev far parent 2:2 pfifo limit 100'
	recipe 0 1 --time 1 --json
	expect_json '.outcome == "fail" and [.ports[0].streams[].outcome] == ["fail", "pass"]'
	in_dut tc 'filter add dev far parent 2: protocol ip u32 match ip dsfield 0xb8 0xfc flowid 2:1'
	recipe 0 0 --time 1 --html page.html
	note "${OUT//$'\n'/$'\n'# }"
	expect_match $'voice [^\n]* 0.0% +[0-9.]+ us [^\n]*pass\n +bulk [^\n]*% +[56][0-9.]+ ms '
	expect_match ">voice</td>.*>pass</td>.*>bulk</td>" "$(<page.html)"
}

# The model's port drops what is not for its address, so frames arrive only if they follow.
test_every_engine_follows_a_gateway_that_moves() {
	local engine mac=16

	add_router
	set_dut net.ipv4.conf.near.arp_notify 1 0
	for engine in pool copy xdp offload direct; do
		start send eth0 --to eth1 "${V4[@]}" --engine $engine --rate 1kpps --time 10m --json
		wait_for is_sending
		ip -n dut link set near address 02:00:00:00:77:$((++mac))
		sleep 0.5
		kill -INT "$PID"
		finish 1
		expect_port '.tx.frames > 400 and .rx.frames >= .tx.frames - 20 and .rx.corrupt == 0'
		expect_json ".gateways[0].moved_to == \"02:00:00:00:77:$mac\""
	done
}

QUICK=(empty_and_expiring_tables_lose_nothing recipe_two_classes)
