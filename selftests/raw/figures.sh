#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Figures at the edges: long paths, many outages, and counts that cannot be known.
# shellcheck disable=SC2016 # jq expands its own variables
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"
. "$SELFTESTS/common/plants.sh"
. "$SELFTESTS/common/timeline.sh"

# netem draws each delay evenly from the range, so the spread is twice its jitter.
test_jitter_behind_a_long_delay() {
	local hook

	add_qdisc eth0 root netem delay 600ms 2ms limit 10000
	for hook in --xdp-recv --wait=2s; do
		expect_exit 1 wirerate send eth0 --to eth1 --engine qdisc --rate 500pps \
			--time 4 --max-jitter 1ms --json $hook
		note "$hook: $(json '.ports[0] | [.rx, .intervals[] | .latency_ns.jitter] | tojson')"
		expect_json '.outcome == "fail"'
		expect_timeline '(.rx.latency_ns.jitter | near(4e6; 8e4)) and
			all(.intervals[1:][].latency_ns.jitter; near(4e6; 2e5))'
	done
}

test_round_trips_behind_a_long_delay() {
	add_qdisc eth0 root netem delay 2100ms 2ms limit 10000
	send eth0 --to eth1 --rate 10pps --time 5 --probe
	note "$(json '.probe | [.idle, .loaded | .lost, .latency_ns.jitter] | tojson')"
	expect_json "$DEFS"'.probe | .idle.lost == 0 and .loaded.lost == 0 and
		(.loaded.latency_ns.jitter | near(4e6; 8e4))'
}

# flap COMMAND COUNT: runs COMMAND down and COMMAND up so often, 50 ms apart.
flap() {
	local i idle

	exec {idle}<> <(:)
	for ((i = 0; i < $2; i++)); do
		"$1" down
		read -r -t 0.05 -u "$idle" || :
		"$1" up
		read -r -t 0.05 -u "$idle" || :
	done
}

set_carrier() {
	if [[ $1 == up ]]; then echo 1; else echo 0; fi >/sys/class/net/d0/carrier
}

test_every_flap_is_counted() {
	add_link d0 type dummy
	start send d0 --dst-mac "$MAC1" --rate 200pps --time 15 --keep-going --interval 1m --json
	wait_for is_sending
	flap set_carrier 100
	finish 0
	expect_port '(.outages | length) == 100 and .outages_omitted == null'
}

# Of each ten frames, the filter drops the four from source ports 8 to 11.
test_every_silence_is_counted() {
	add_veth a
	add_qdisc a1 clsact
	tc filter add dev a1 ingress protocol ip u32 match ip sport 8 0xfffc action drop
	send a0 --to a1 --src-port 5-14 --rate 100pps --count 1000 --interval 1m
	expect_port '[.outages[].lost] == [range(100) | 4] and .outages_omitted == null'
}

test_outage_voids_the_adapters_count() {
	begin send eth0 --to eth1 --rate 200pps --time 4 --keep-going --engine offload
	fault 1 cable
	# The reset discards the frames that a slow adapter holds.
	wait_for has eth0 carrier 1
	plant eth0 max-pps 150
	sleep 0.1
	ethtool -r eth0
	plant eth0 max-pps 0
	end 0
	expect_port '.tx.nic_frames < .tx.frames'
	expect_no_match 'adapter counted'
	wait_for is_up eth0
}

test_cloned_pktgen_frames_have_no_known_loss() {
	pktgen_send eth0 1
	echo count 300 >/proc/net/pktgen/eth0
	echo clone_skb 100 >/proc/net/pktgen/eth0
	start_receiving eth1
	echo start >/proc/net/pktgen/pgctrl
	stop_receiving
	expect_port '.rx.frames == 300 and .rx.lost == null and .rx.lost_percent == null'
	expect_match 'clone_skb.*loss is unknown'
}

# The far end both sends and receives.
test_lost_host_has_no_counts() {
	cat >"$TMP/rsh" <<-'END'
		#!/bin/sh
		echo $$ >/run/far
		shift
		eval exec "$@"
	END
	chmod +x "$TMP/rsh"
	begin send eth0 --to far:eth1 --rsh "$TMP/rsh" --duplex --rate 100pps --time 9 \
		--save "$TMP/saved"
	kill -9 "$(</run/far)"
	end 1
	expect_json '.ports[0] | .tx.frames > 0 and .rx.frames == null and .rx.pps == null'
	expect_json '.ports[1] | .end == "peer-lost" and .rx.frames > 0 and .rx.lost == null and
		all(.tx, .streams[].tx; all(.frames, .bytes, .pps, .seconds, .held; . == null))'
	run wirerate report "$TMP/saved" --html "$TMP/page"
	expect_match 'far:eth1 -> eth0.*sent +unknown'
}

# The shell between the two ends passes on every request until the first poll of the run.
test_sender_lost_before_its_first_poll() {
	cat >"$TMP/rsh" <<-'END'
		#!/bin/bash
		shift
		while dd bs=64k count=1 status=none of=/run/request && [[ -s /run/request ]]; do
			[[ ${started:-} ]] && grep -qa raw-poll /run/request && break
			grep -qa raw-start /run/request && started=yes
			cat /run/request
		done | eval "$@"
	END
	chmod +x "$TMP/rsh"
	expect_exit 1 wirerate send eth0 --to far:eth1 --rsh "$TMP/rsh" --duplex \
		--rate 100pps --time 9 --json
	expect_json '.ports[1] | .end == "peer-lost" and .tx.frames == null and .rx.lost == null'
}
