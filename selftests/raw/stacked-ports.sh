#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Ports under other names, ports that lie on others, and tunnels on the way.
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"
. "$SELFTESTS/common/plants.sh"

LONG0=enp129s0f0np0_left LONG1=enp129s0f1np1_right_hand_side

add_altname() {
	ip link property add dev "$1" altname "$2"
	defer ip link property del dev "$1" altname "$2"
}

add_vlan() {
	add_link "$1.100" link "$1" type vlan id 100
}

# flood PORT OPTION...: to eth1. Sets LEFT to the frames that eth0's adapter sent.
flood() {
	LEFT=$(nic_counter eth0 tx_pkts_nic)
	run wirerate send "$1" --to eth1 --time 0.4 --wait 0.2 -s 512 --json "${@:2}"
	LEFT=$(($(nic_counter eth0 tx_pkts_nic) - LEFT))
}

expect_no_loss() {
	expect_equal "$STATUS" 0
	expect_port "[.tx.frames, .rx.frames, .rx.lost] == [$LEFT, $LEFT, 0]"
}

test_a_port_is_the_same_under_any_name() {
	add_altname eth0 "$LONG0"
	add_altname eth0 short0
	add_altname eth1 "$LONG1"
	expect_exit 0 wirerate send "$LONG0" --to "$LONG1" -n 10 --json
	expect_port '[.dev, .rx.dev, .rx.frames] == ["eth0", "eth1", 10]'
	expect_exit 0 wirerate inspect "$LONG0" --json
	expect_port '.dev == "eth0"'
	expect_exit 0 wirerate tcp "$LONG0" --to "$LONG1" --pattern rr -t 0.05
	printf '#!/bin/sh\nshift\nexec "$@"\n' >"$TMP/rsh"
	chmod +x "$TMP/rsh"
	expect_exit 0 wirerate send eth0 --to "far:$LONG1" --rsh "$TMP/rsh" -n 10
	expect_refusal 'send twice' wirerate send eth0 "$LONG0" --to eth1
	expect_refusal 'near port too' wirerate tcp short0 --to "$LONG0"
	expect_refusal 'is a port; add --to' wirerate tcp "$LONG0"
}

test_a_profiles_streams_find_their_port_under_any_name() {
	add_altname eth0 short0
	printf '%s\n' 'to = eth1' 'count = 5' '[a]' 'dev = eth0' '[b]' 'dev = short0' >"$TMP/profile"
	expect_exit 0 wirerate send --profile "$TMP/profile" --json
	expect_json '[.ports[].rx.frames] == [10]'
	expect_exit 0 wirerate send short0 --profile "$TMP/profile" --json
	expect_json '[.ports[].rx.frames] == [10]'
}

# A port that is up can be renamed from Linux 6.2 on.
if [[ $LAB_KERNEL != 6.1 ]]; then
	test_a_study_keeps_its_port_when_another_takes_the_name() {
		start validate eth0 --to eth1 --size 1518 --time 0.1 --tests latency \
			--no-xdp-recv --one-way --ber 1e-7 --json
		wait_for is_promiscuous eth1
		ip link set eth0 name moved0
		defer ip link set moved0 name eth0
		add_link eth0 type dummy
		wait_for 60 is_gone "$PID"
		finish 0
		expect_json 'all(.trials[].ports[]; .dev == "moved0" and .rx.lost == 0)'
	}
fi

is_promiscuous() {
	(($(<"/sys/class/net/$1/flags") & 0x100))
}

test_a_flood_on_a_stacked_port_fills_the_line_and_loses_nothing() {
	local kind

	add_qdisc eth0 root fq_codel
	for kind in 'vlan id 100' macvlan; do
		# shellcheck disable=SC2086 # several words
		add_link upper link eth0 type $kind
		flood upper --max-loss 0%
		expect_no_loss
		expect_json '.verdict.limit == "link" and .ports[0].tx.host_dropped == null'
		remove_link upper
	done
	add_bridge upper eth0
	flood upper --link 100M
	expect_no_loss
	remove_link upper

	restore_later eth0
	add_bond bond0 eth0
	add_vlan bond0
	flood bond0.100 -n 3000
	expect_no_loss
	expect_equal "$LEFT" 3000
}

# A queue too short for what the sender keeps in flight, and that does not say so.
add_silent_shaper() {
	add_qdisc eth0 root handle 1: tbf rate 20mbit burst 4k limit 4k
	tc qdisc add dev eth0 parent 1: pfifo_head_drop limit 5
}

qdisc_drops() {
	[[ $(tc -s qdisc show dev eth0 root) =~ dropped\ ([0-9]+) ]]
	echo "${BASH_REMATCH[1]}"
}

test_what_the_host_drops_is_neither_sent_nor_lost() {
	add_vlan eth0
	add_silent_shaper
	flood eth0.100 --rate 50M
	expect_equal "$STATUS" 1
	expect_json ".verdict.limit == \"host-settings\" and
		(.error.message | test(\"missed the rate\")) and
		any(.warnings[]; test(\"neither sent nor lost\")) and (.ports[0] |
		[.tx.frames, .tx.host_dropped, .rx.lost] == [$LEFT, $(qdisc_drops), 0] and
		(.tx.line_percent | . > 20 and . < 22))"
	flood eth0 --engine qdisc -n 3000
	expect_no_loss

	printf '%s\n' '[a]' 'rate = 10M' '[b]' 'rate = 40M' >"$TMP/profile"
	flood eth0.100 --profile "$TMP/profile"
	expect_port ".rx.lost == 0 and all(.streams[]; .tx.frames == .rx.frames and .rx.lost == 0)"
}

test_the_paths_loss_still_shows_beside_the_hosts_drops() {
	add_vlan eth0
	add_silent_shaper
	plant eth0 loss-ppm 20000
	flood eth0.100 --rate 50M --max-loss 0%
	expect_port ".tx.frames == $LEFT and .rx.lost == $LEFT - .rx.frames and .rx.lost > 10"
	expect_equal "$STATUS" 1
}

test_drops_among_other_traffic_leave_the_loss_unknown() {
	add_vlan eth0
	add_silent_shaper
	plant eth0 loss-ppm 20000
	plant_traffic eth0 1000
	flood eth0.100 -n 4000 --max-loss 0% --rate 50M
	expect_json '.outcome == "inconclusive" and .ports[0].rx.lost == null and
		any(.warnings[]; test("loss is unknown"))'
}

test_an_overrun_under_the_receiving_port_is_the_hosts() {
	add_vlan eth0
	add_vlan eth1
	ethtool -A eth1 autoneg off rx off tx off
	defer ethtool -A eth1 rx on tx on
	wait_for is_up eth0.100
	interrupts_on eth0 0
	interrupts_on eth1 1
	plant_slow_receiver eth1 40
	expect_exit 1 wirerate send eth0.100 --to eth1.100 --cpus 0 -t 0.3 --max-loss 0% --json
	expect_json '.outcome == "inconclusive" and
		(.ports[0].rx | .lost > 0 and .nic.rx_overruns >= .lost)'
}

test_tcp_sees_the_shaper_under_its_port() {
	add_vlan eth0
	add_vlan eth1
	add_qdisc eth0 root tbf rate 20mbit burst 16k latency 20ms
	expect_exit 0 wirerate tcp eth0.100 --to eth1.100 -t 1 --json
	expect_json '.verdict.limit == "host-settings" and .tcp.near.port.qdiscs.shaper_bps == 2e7'
}

#   eth0 ------ eth1 [bridge] wrap ~~ VXLAN over h0 ------ h1
test_a_tunnel_on_the_way_is_named_and_is_no_loss() {
	add_veth h
	ip address add 192.0.2.1/24 dev h0
	ip neighbour add 192.0.2.2 lladdr "$(</sys/class/net/h1/address)" dev h0
	add_link wrap type vxlan id 5 remote 192.0.2.2 dstport 4789 dev h0
	add_bridge bridge0 eth1 wrap
	expect_exit 1 wirerate send eth0 --to h1 -n 100 --wait 0.1 --max-loss 0% --json
	expect_json '(.error.message | test("tunnel, such as VXLAN")) and
		.outcome == "inconclusive" and .verdict.limit != "loss" and
		(.ports[0].rx | .lost == null and .wrapped and .other == 100)'
	# With no way through at all, it is loss.
	ip link set wrap nomaster
	expect_exit 1 wirerate send eth0 --to h1 -n 100 --wait 0.1 --json
	expect_port '.rx.lost == 100'
}
