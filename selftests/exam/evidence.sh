#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The rules of evidence of docs/verdicts.md, on links that are not steady. On the
# model at 100 Mb/s, and on the instruction-counted clock.
# shellcheck disable=SC2016 # jq expands its own variables
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"
. "$SELFTESTS/common/plants.sh"
. "$SELFTESTS/common/verdicts.sh"

NO_CABLE='(.advice | join(" ") | test("cable") | not)'

# add_policer MBPS BUCKET
add_policer() {
	add_hop
	plant_filter h0 egress matchall action police rate "$1mbit" burst "$2" \
		conform-exceed drop/ok
}

# The watchdog's interrupts are too few for any ring.
test_bus_under_the_direct_engine() {
	plant both bus-mbps 50
	TIME=3 flood --engine direct
	expect_suspect bus
}

test_traces_explain_only_their_own_cost() {
	plant both trace-ms 50
	plant eth0 max-pps 4000
	flood
	expect_suspect adapter
	compare --one-way
	expect_limit adapter '.advice[0] | test("eth0")'
	validate --one-way
	expect_limit adapter
}

test_adapter_that_receives_only_so_many_frames() {
	plant eth1 rx-max-pps 4000
	validate --one-way
	expect_limit adapter '.advice | join(" ") | test("eth1")'
}

test_adapter_that_slows_as_it_heats() {
	plant_model eth0 heat-ms 1000 heat-percent 50
	BER=2e-8 validate --one-way
	expect_limit adapter '.advice | join(" ") | test("cooling")'
}

policer_alone() {
	add_policer "$1" 32k
	validate --one-way
	expect_limit slower-hop "[.causes[].limit] == [\"slower-hop\"] and $NO_CABLE and
		all(.evidence[]; test(\"does not depend\") | not)"
}

test_policer_of_a_tenth() {
	policer_alone 10
}

test_policer_of_half() {
	policer_alone 50
}

test_policer_near_the_line() {
	add_policer 96 16k
	TIME=1 flood
	expect_suspect slower-hop 'any(.suspects[]; . == "loss")'
	TIME=0.5 compare --one-way
	expect_limit slower-hop
}

test_policer_with_a_large_bucket() {
	add_policer 50 5m
	TIME=1 flood
	expect_suspect slower-hop 'any(.suspects[]; . == "loss")'
	TIME=2 tcp
	expect_not_wrong slower-hop
	TIME=1 compare --one-way
	expect_limit slower-hop
}

test_loss_behind_a_hop_that_costs_less() {
	plant_model eth0 hop-pps 5300
	add_hop
	plant_filter h0 egress matchall action pass random netrand drop 2
	validate --one-way
	expect_limit loss
	compare --one-way
	expect_limit loss
}

# The trials show both, and the loss is the larger.
test_loss_behind_a_hop_that_shows() {
	plant_model eth0 hop-pps 5700
	add_hop
	plant_filter h0 egress matchall action pass random netrand drop 3
	compare --one-way
	expect_limit loss
}

test_wire_that_is_slower_than_its_port_says() {
	set_wire 50
	compare
	expect_not_wrong slower-hop
}

test_frames_that_the_adapter_never_sent() {
	plant eth0 unsent-ppm 20000
	run wirerate send eth0 --dst-mac "$MAC1" --size 1518 --time 0.2 --json
	expect_limit loss
}

test_acks_that_wait_behind_the_other_way() {
	plant_sysctl tcp_wmem 4096 16384 4000000
	tcp --pattern duplex --flows 4 --congestion reno --rcvbuf 100KiB
	expect_limit link
}

test_queue_beyond_the_sender() {
	add_hop
	plant_qdisc h0 tbf rate 50mbit burst 8k latency 500ms
	tcp
	expect_limit slower-hop
}

test_bursts_at_every_rate() {
	local seed

	plant_model eth0 loss-ppm 1000 burst-frames 60
	for seed in 1 2 3; do
		plant eth0 seed $seed
		BER=1e-8 validate --one-way
		expect_limit loss
	done
}

test_one_flow_of_many_is_dropped() {
	add_hop
	plant_filter h0 egress protocol ip u32 match u8 5 0x3f at 15 action drop
	validate --one-way
	expect_limit loss "$NO_CABLE"
}

test_long_path_is_judged_on_its_steady_part() {
	stage_delay eth1 200ms
	plant_sysctl tcp_rmem 4096 131072 16000000
	plant_sysctl tcp_wmem 4096 16384 16000000
	expect_exit 0 wirerate tcp eth0 --to eth1 --time 2 --link 100M --min-throughput 90% --json
	expect_limit link
	expect_exit 0 wirerate compare eth0 --to eth1 --one-way --flows 2 --time 2 \
		--link 100M --min-throughput 90% --json
	expect_limit link
	expect_exit 1 wirerate tcp eth0 --to eth1 --warmup 0 --time 1.5 \
		--link 100M --min-throughput 90% --json
	expect_verdict undetermined 'any(.evidence[]; test("still rising"))'
}

test_pulled_cable() {
	defer wait_for is_up eth1
	defer set_cable eth0 on
	start tcp eth0 --to eth1 --warmup 0.1 --time 6 --json-stream --interval 0.2
	wait_for test -s "$TMP/started.out"
	set_cable eth0 off
	wait "$PID" || true
	run tail -n 1 "$TMP/started.out"
	expect_limit link-changed 'any(.evidence[]; test("carrier"))'
}

test_link_above_the_speed_of_the_port() {
	tcp --link 1G
	expect_equal "$STATUS" 1
	expect_json '(.error.message | test("100")) and .verdict.suspects == null'
}

in_quota() (
	echo $BASHPID >/sys/fs/cgroup/quota/cgroup.procs
	exec wirerate "$@" --json
)

test_cpu_quota() {
	mount -t cgroup2 none /sys/fs/cgroup
	defer umount /sys/fs/cgroup
	echo +cpu >/sys/fs/cgroup/cgroup.subtree_control
	mkdir /sys/fs/cgroup/quota
	defer rmdir /sys/fs/cgroup/quota
	echo 1000 250000 >/sys/fs/cgroup/quota/cpu.max
	run in_quota tcp eth0 --to eth1 --warmup 0.5 --time 2
	expect_limit host-settings '.advice[0] | test("cpu.max")'
	run in_quota compare eth0 --to eth1 --one-way --flows 2 --time 2
	expect_limit host-settings '.advice[0] | test("cpu.max")'
}

test_three_ports_into_one() {
	local name

	for name in a b c d; do
		add_veth $name
	done
	add_bridge bridge0 a1 b1 c1 d1
	plant_qdisc d1 tbf rate 10mbit overhead 24 burst 4k limit 8k
	run wirerate send a0 b0 c0 --to d0 --link 10M --rate 5M --size 1518 --time 1 --json
	expect_limit slower-hop '(.delivered_percent - 67 | fabs) < 3 and
		any(.evidence[]; test("was offered 1[45]"))'
}

test_qdisc_that_is_replaced() {
	tc qdisc add dev eth0 root handle 1: netem loss 5%
	defer tc qdisc del dev eth0 root
	tcp
	start tcp eth0 --to eth1 --warmup 0.1 --time 1 --json-stream --interval 0.2
	wait_for test -s "$TMP/started.out"
	tc qdisc replace dev eth0 root handle 2: pfifo
	wait "$PID"
	run tail -n 1 "$TMP/started.out"
	expect_json '.tcp.near.port.qdiscs | has("drops") and .drops == null'
}

test_latency_in_our_own_ring() {
	local rate

	flood --max-latency 2ms
	expect_equal "$STATUS $(json .outcome)" "1 inconclusive"
	rate=$(json '.error.message | capture("--rate (?<it>[0-9]+pps)").it')
	flood --max-latency 2ms --rate "$rate"
	expect_equal "$STATUS $(json .outcome)" "0 pass"
}

test_outages_add_up() {
	plant_model eth0 loss-ppm 1000000 window-ms 50 period-ms 200 offset-ms 100
	TIME=0.85 flood --rate 950pps
	expect_limit loss
	expect_json '.ports[0] as $p | ($p.outages | length) == 4 and any(.verdict.evidence[];
		. == "4 outages took \($p.rx.lost) frames")'
}

test_slow_receiver_on_the_core_of_the_sender() {
	plant_slow_receiver eth1 300
	flood
	expect_not_wrong receiver-cpu
	TIME=0.05 flood
	expect_not_wrong receiver-cpu
	validate --one-way
	expect_limit receiver-cpu
}

# Alone, the buffer costs 85% and the reordering under half of that.
test_lesser_of_two_causes_is_not_named() {
	add_hop
	stage_delay h1 10ms
	plant_sysctl tcp_wmem 4096 25000 25000
	plant_qdisc h0 netem delay 2ms reorder 10% limit 10000
	tcp
	expect_not_wrong send-buffer
	compare --one-way
	expect_not_wrong send-buffer
}

# Each of four causes could have it all.
test_every_possible_cause_is_a_suspect() {
	plant both trace-ms 10
	plant both bus-mbps 80
	plant eth0 loss-ppm 150000
	flood
	expect_suspect bus '.suspects | contains(["adapter", "pause", "slower-hop"])'
}

test_one_byte_requests_have_no_account() {
	at_speed 1000
	TIME=0.1 tcp --pattern rr
	expect_limit latency '.delivered_percent == null and
		(.evidence[0] | test("transactions a second, at a median round trip"))'
}

# Last, because it leaves the ports slow.
test_small_rings_with_rare_interrupts() {
	local port

	for port in eth0 eth1; do
		ethtool -G $port rx 64 tx 64
		ethtool -C $port rx-usecs 900
	done
	at_speed 1000
	TIME=0.1 compare
	expect_limit host-settings '.evidence | length == (unique | length)'
}
