#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Many ports, groups, policers and plugs: raw frames through a Linux bridge, on
# the instruction-counted clock. The judges are tc's counts and captures.
# shellcheck disable=SC2016 # jq expands its own variables
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"
. "$SELFTESTS/common/switch.sh"
. "$SELFTESTS/common/docs.sh"

SHORT=(--time 0.2 --wait 0.1)

test_mesh_of_four_loses_nothing() {
	take_commands
	add_switch 4
	documented 0 0 "${SHORT[@]}" --link 10M --json
	expect_json '.outcome == "pass" and .verdict.limit == "requested-rate" and (has("warnings") | not)'
	expect_json '[.ports[] | .dev + .rx.dev] | unique | length == 12'
	expect_port '.rx.lost == 0 and (.tx.line_percent - 30 | fabs) < 0.3'
	expect_json '[.totals[] | .tx.wire_bps, .rx.wire_bps | . / 9e6 - 1 | fabs < 0.01] |
		length == 8 and all'
	expect_exit 0 wirerate send p{0..3} --mesh --count 100 --link 10M --json
	expect_json '[.totals[].tx.frames] == [100, 100, 100, 100]'
	expect_exit 0 wirerate send p{0..3} --mesh -s 512 "${SHORT[@]}" --link 50M --json
	expect_json '.verdict.limit == "link"'
	expect_exit 1 wirerate send p{0..3} --mesh -r 3M "${SHORT[@]}" --min-throughput 3.1M
	expect_exit 0 wirerate send p{0..3} --mesh -r 3M "${SHORT[@]}" --min-throughput 2.9M
}

test_only_the_lossy_pair_shows_it() {
	add_switch 4
	on_egress s2 flower src_mac "$(</sys/class/net/p1/address)" action pass random determ drop 100
	expect_exit 1 wirerate send p{0..3} --mesh --rate 15kpps --count 6000 --wait 0.1 \
		--max-loss 0% --save "$TMP/saved"
	expect_match $'\n *p1 [^\n]* lost 1.0% '
	expect_match 'p1 to p2: the loss is'
	expect_json "[.ports[] | select(.rx.lost != 0) | [.dev, .rx.dev, .rx.lost]] ==
		[[\"p1\", \"p2\", $(dropped_on s2)]]" "$TMP/saved"
	expect_json '[.totals[] | .tx_lost, .rx_lost] == [0, 0, 20, 0, 0, 20, 0, 0] and
		(.verdict | [.limit, .suspects // []] | flatten | index("loss") != null)' "$TMP/saved"
}

test_senders_into_one_port_take_turns() {
	local gap

	add_switch 4
	watch s0 -Q out udp
	expect_exit 0 wirerate send p{0..3} --mesh --rate 3kpps --count 90
	watched
	gap=$(tcpdump -ttt -nr "$TMP/s0.pcap" 2>/dev/null | cut -c11-16 | sed 1d | sort -n | sed -n 5p)
	expect_between "$((10#$gap))" 250 340
}

# Prints the KiB that the kernel and the controller take for a mesh of so many ports.
mesh_memory() {
	local before ports

	mapfile -t ports < <(seq -f p%g 0 $(($1 - 1)))
	before=$(awk '/^MemFree/ { print $2 }' /proc/meminfo)
	start_sending "${ports[@]}" --mesh --rate 100pps --link 1G
	awk -v before="$before" '/^MemFree/ { print before - $2 }' /proc/meminfo
	kill -INT "$PID"
	wait "$PID" || true
}

test_mesh_of_sixteen_starts_soon() {
	local began few many

	add_switch 16
	began=$(date +%s%N)
	expect_exit 0 wirerate send p{0..15} --mesh --rate 1500pps --count 150 --link 1G --json
	began=$(json "(.start_unix_ns - $began) / 1e6 | floor")
	expect_json '(.ports | length) == 240 and all(.ports[]; .rx.frames == 10)'
	few=$(mesh_memory 8)
	many=$(mesh_memory 16)
	note "the start took $began ms; 56 streams take $few KiB, and 240 take $many"
	expect_between "$began" 0 3000
	expect_between "$((many / 240))" 1 "$((few * 11 / 10 / 56))"
}

test_sections_have_their_own_receivers() {
	add_switch 3
	printf '%s\n' 'dev = p0' 'rate = 1kpps' '[a]' 'to = p1' 'count = 30' '[b]' 'to = p2' 'count = 20' \
		'[c]' 'to = p1' 'count = 10' 'max-loss = 0%' >"$TMP/profile"
	expect_exit 0 wirerate send --profile "$TMP/profile" --duplex --json
	expect_json '[.ports[] | [.dev, .rx.dev, .rx.frames]] ==
		[["p0", "p1", 40], ["p1", "p0", 40], ["p0", "p2", 20], ["p2", "p0", 20]]'
	expect_json '(has("warnings") | not) and .totals[0].tx.frames == 60'
	printf '%s\n' '[d]' 'dst-mac = 02:00:00:00:00:02' >>"$TMP/profile"
	expect_refusal "stream 'd': --max-loss needs --to" \
		wirerate send --profile "$TMP/profile" --max-loss 1%
	expect_refusal 'two ports or more' wirerate send p0 --mesh
	expect_refusal 'takes no --to' wirerate send p0 p1 --mesh --to p2
	expect_refusal 'twice' wirerate send p0 p1 p0 --mesh
	expect_refusal "'p2' is a second receiver" wirerate send p0 --to p1,p2
	expect_refusal 'p1 would receive twice' wirerate send p0 --to p1,p1 --dst 239.1.1.1
}

test_swapped_cables_are_named() {
	take_commands
	add_link p0 type veth peer name p1
	add_link p2 type veth peer name p3
	ip -batch - <<<$'link set p1 up\nlink set p3 up'
	documented 0 0 "${SHORT[@]}" --rate 1kpps
	expect_exit 1 wirerate send p0 p2 --to p3 --to p1 --rate 10kpps "${SHORT[@]}" --json
	expect_json '.error.message | test("from p0 arrived on p1, and not on p3")'
	expect_json '.ports[0] | .rx.wrong_ports == [{dev: "p1", frames: .tx.frames}]'
	expect_json '.verdict | .limit == "loss" and (.advice | length == 1 and (.[0] | test("cables")))'
}

test_thirty_three_pairs_both_ways() {
	local i to=()

	add_switch 66
	for i in {33..65}; do
		to+=(--to "p$i")
	done
	expect_exit 0 wirerate send p{0..32} "${to[@]}" --duplex --count 5 --rate 100pps --json
	expect_json '[.ports[].rx.frames] | length == 66 and unique == [5]'
}

add_snooping_switch() {
	add_switch 4 mcast_query_response_interval 10
	switch bridge -batch - <<<"$(printf 'link set dev s%s mcast_flood off\n' {0..3})"
	switch sysctl -qw net.ipv6.conf.sw.{accept_dad=0,disable_ipv6=0}
	ip -n switch link set sw type bridge mcast_querier 1
	sleep 0.3
}

test_groups_reach_those_who_join() {
	local dst

	add_snooping_switch
	for dst in 239.1.1.1 239.129.1.1-239.129.1.8 'ff3e::8000:1-ff3e::8000:4 --random dst'; do
		watch s0 -Q in udp
		# shellcheck disable=SC2086 # several words
		expect_exit 0 wirerate send p0 --to p1,p2 --dst $dst -n 64 -r 2kpps --max-loss 0% --json
		watched
		expect_port '.rx | .frames == 64 and .corrupt == 0 and (.changes // []) == []'
		expect_json '[.totals[] | .tx.frames? // .rx.frames] == [64, 64, 64]'
		expect_equal "$(tcpdump -enr "$TMP/s0.pcap" 2>/dev/null | grep -cE \
			'01:00:5e:01:01:0(.),.* > 239\.(1|129)\.1\.\1\.|33:33:80:00:00:0(.),.* > ff3e::8000:\3\.')" 64
	done
	expect_between "$(counter p3 rx_packets)" 0 30
	expect_exit 0 wirerate send p0 --to p1 --to p3 --dst 255.255.255.255 -n 9 -r 1kpps --max-loss 0%
	expect_exit 0 wirerate send p0 --to p1 --dst 239.1.1.1 --duplex -n 9 -r 1kpps --max-loss 0%
	expect_refusal '4096 groups' wirerate send p0 --to p1 --dst 239.1.0.0/16
}

test_switch_that_drops_multicast_fails() {
	add_switch 2
	on_egress s1 flower dst_mac 01:00:00:00:00:00/01:00:00:00:00:00 action drop
	expect_exit 1 wirerate send p0 --to p1 --dst 239.1.1.1 -n 20 -r 1kpps --wait 0.1 --json
	expect_port '.rx.lost == 20'
}

# The policer sees no FCS, so it is told of those four bytes.
police() {
	tc -n switch filter delete dev s1 egress 2>/dev/null || true
	on_egress s1 matchall action police rate "$1" burst 16k overhead 4 conform-exceed drop
}

test_policer_of_47_fails_a_contract_of_50() {
	local size

	add_switch 2
	for size in 64 256 1518; do
		police 47mbit
		expect_exit 1 wirerate send p0 --to p1 --rate 50M --frame-bits --max-loss 0% -s $size \
			"${SHORT[@]}" --json
		expect_port ".rx.lost == $(dropped_on s1) and (.tx.frame_bps / 50e6 - 1 | fabs) < 0.001"
		expect_json '.outcome == "fail"'
		police 50mbit
		expect_exit 0 wirerate send p0 --to p1 --rate 50M --frame-bits --max-loss 0% -s $size \
			"${SHORT[@]}" --min-throughput 49.9M
		expect_match 'frame bits +50.00 Mb/s'
	done
	expect_exit 1 wirerate send p0 --to p1 --rate 50M --frame-bits -s 256 "${SHORT[@]}" \
		--min-throughput 51M
}

test_carriers_service() {
	take_commands
	add_switch 2
	police 50mbit
	documented 0 0 "${SHORT[@]}"
	tc -n switch qdisc add dev s0 root netem delay 12ms limit 9000
	documented 0 1 "${SHORT[@]}"
	expect_match 'max-latency allows 10'
}

test_stripped_tag_costs_no_rate() {
	add_switch 2 vlan_filtering 1
	switch bridge -batch - <<<$'vlan add dev s0 vid 7\nvlan add dev s1 vid 7 pvid untagged'
	expect_exit 0 wirerate send p0 --to p1 --vlan 7 -s 68 --rate 5% --min-throughput 4.9% \
		--link 100M "${SHORT[@]}" --probe --json
	expect_json '.probe.loaded | .sent > 10 and .lost == 0'
	expect_match "$(</sys/class/net/p1/address) dev s1 vlan 7" "$(switch bridge fdb)"
}

test_plug_loops_one_port() {
	take_commands
	add_switch 1
	tc -n switch qdisc add dev s0 clsact
	tc -n switch filter add dev s0 ingress matchall action mirred egress redirect dev s0
	documented 0 0 --link 10M --time 50ms --json
	expect_json '.outcome == "pass"'
	expect_exit 0 wirerate send p0 --to p0 --rate 1kpps "${SHORT[@]}" --probe --json
	expect_json '.ports[0].rx.lost == 0 and (.probe.loaded | .sent > 10 and .lost == 0)'
	expect_between "$(json '.ports[0].rx.other')" 0 200
}

test_tcp_has_its_rate_class_and_addresses() {
	local options

	add_switch 2
	for options in '--src 10.1.1.1 --dst 172.16.0.9' '--src 2001:db8::7 -P 4 --pattern duplex'; do
		watch s1 tcp or udp
		# shellcheck disable=SC2086 # several words
		expect_exit 0 wirerate tcp p0 --to p1 --rate 20M --dscp 46 --time 1 --probe $options --json
		watched
		note "$(json .tcp.goodput_bps) b/s"
		expect_json '(.tcp.goodput_bps / 20e6 - 1 | fabs) < 0.02 and .verdict.limit == "requested-rate"'
		expect_match $'^(10.1.1.1\t46\t\t\n172.16.0.9\t46\t\t|\t\t2001:2::2\t46\n\t\t2001:db8::7\t46)$' \
			"$(on_host tshark -r "$TMP/s1.pcap" -T fields -e ip.src -e ip.dsfield.dscp \
				-e ipv6.src -e ipv6.tclass.dscp 2>/dev/null | LC_ALL=C sort -u)"
	done
	tc -n switch qdisc add dev s1 root tbf rate 10mbit burst 16k latency 50ms
	expect_exit 1 wirerate tcp p0 --to p1 --rate 20M --time 1
	expect_match 'missed the rate'
	expect_refusal "'239.1.1.1' is not one host's" wirerate tcp p0 --to p1 --dst 239.1.1.1
	expect_refusal 'is for the patterns' wirerate tcp p0 --to p1 --rate 1M --pattern rr
}

test_tcp_to_servers_has_them_too() {
	local server

	add_switch 1
	ip -n switch address add 192.0.2.2/24 dev sw
	ip -batch - <<<$'address add 192.0.2.1/24 dev p0\naddress add 192.0.2.7/24 dev p0'
	ip netns exec switch wirerate serve 2>/dev/null &
	defer kill $!
	ip netns exec switch iperf3 -s -4 >/dev/null &
	defer kill $!
	wait_for listens 5201 5301
	for server in --nodelay --iperf3; do
		watch s0 tcp and greater 400
		expect_exit 0 wirerate tcp 192.0.2.2 $server --src 192.0.2.7 --rate 8M --dscp 10 -P 2 \
			--pattern reverse --warmup 1 --time 2 --json
		watched
		expect_json '(.tcp.goodput_bps / 8e6 - 1 | fabs) < 0.02'
		expect_between "$(tcpdump -nr "$TMP/s0.pcap" 'dst 192.0.2.7 and ip[1] = 40' | wc -l)" 50 9000
	done
	expect_refusal 'not an address of this host' wirerate tcp 192.0.2.2 --src 192.0.2.8
}

listens() {
	[[ $(switch ss -Hltn | grep -cE ":($1|$2) ") == 2 ]]
}

test_studies_and_probes_take_a_group() {
	add_snooping_switch
	expect_exit 0 wirerate send p0 --to p1,p2 --dst 239.1.1.1 --vlan 5 -r 1kpps "${SHORT[@]}" --probe --json
	expect_json 'all(.ports[]; .rx.lost == 0) and (.probe.loaded | .sent > 10 and .lost == 0)'
	expect_exit 0 wirerate validate p0 --to p1 --dst 239.1.1.1 -s 1518 --link 10M --time 20ms \
		--tests latency --no-xdp-recv --frame-bits --min-throughput 9.8M --json
	expect_json '[.checks[] | select(.mark == "min-throughput").value / 9.87e6 - 1 | fabs < 0.001] | all'
}

test_mesh_has_two_faults_and_its_reports() {
	add_switch 7
	on_egress s2 flower src_mac "$(</sys/class/net/p1/address)" action drop
	on_egress s6 matchall action pass random determ drop 10
	expect_exit 1 wirerate send p{0..6} --mesh -r 6kpps "${SHORT[@]}" --save "$TMP/saved" \
		--html "$TMP/page" --csv "$TMP/table"
	expect_json '[.ports[] | select(.rx.lost > 0 and .rx.dev != "p6") | .rx.frames] == [0] and
		.totals[6].rx_lost >= 120' "$TMP/saved"
	expect_match '>lost 100.0%<' "$(<"$TMP/page")"
	expect_equal "$(wc -l <"$TMP/table")" 43
	expect_exit 0 wirerate report "$TMP/saved"
	expect_match 'from . to +p5 +p6'
}

QUICK=(only_the_lossy_pair_shows_it groups_reach_those_who_join carriers_service
	tcp_has_its_rate_class_and_addresses)
