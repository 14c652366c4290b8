#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Probes, against ping and tshark, through a hop with a known delay and queue:
#
#   eth0 ------ eth1 [bridge] h0 ------ h1, in the namespace "far"
#        10 ms <--            --> 10 Mb/s, with a queue of 40 ms
# shellcheck disable=SC2016 # jq and awk expand their own variables
# shellcheck disable=SC2119 # add_router needs no arguments
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"
. "$SELFTESTS/common/plants.sh"
. "$SELFTESTS/common/timeline.sh"
. "$SELFTESTS/common/docs.sh"
. "$SELFTESTS/common/router.sh"

FAR=192.0.2.2
QUEUE=(tbf rate 10mbit burst 3000 limit 50500)

stage() {
	stage_hop
	offloads_off eth0
	stage_delay eth1 10ms
	plant_qdisc "$1" "${QUEUE[@]}"
	# The host would answer for eth0's address on the bridge too.
	echo 1 >/proc/sys/net/ipv4/conf/bridge0/arp_ignore
	ip address add 192.0.2.1/24 dev eth0
	defer ip address flush dev eth0
	ip netns add far
	defer ip netns del far
	ip link set h1 netns far
	defer ip -n far link set h1 netns 1
	ip -n far -batch - <<<"link set h1 up"$'\n'"address add $FAR/24 dev h1"
	printf '#!/bin/sh\nshift; exec ip netns exec far "$@"\n' >"$TMP/rsh"
	chmod +x "$TMP/rsh"
	TO_FAR=(eth0 --to far:h1 --rsh "$TMP/rsh")
	wait_for /run/lab/busybox ping -c 1 -W 1 "$FAR"
}

far_is_here() {
	printf '#!/bin/sh\nshift; exec "$@"\n' >"$TMP/rsh"
	chmod +x "$TMP/rsh"
	TO_FAR=(eth0 --to far:eth1 --rsh "$TMP/rsh")
}

# mean_ping COUNT: in ms, of packets that are as long as probes, 20 ms apart.
mean_ping() {
	[[ $(/run/lab/busybox ping -q -s 44 -i 0.02 -c "$1" -W 1 "$FAR") =~ =\ [0-9.]+/([0-9.]+)/ ]] ||
		fail "ping got no answer"
	echo "${BASH_REMATCH[1]}"
}

# beside_ping COUNT ARGUMENT...: runs wirerate, whose means must be ping's.
beside_ping() {
	local idle loaded

	idle=$(mean_ping 20)
	begin "${@:2}" --probe --interval 0.1
	loaded=$(mean_ping "$1")
	end 0
	note "ping: $idle and $loaded ms; probes: $(json '[.probe | .idle, .loaded |
		.latency_ns.mean / 1e6] | tojson')"
	expect_json "$DEFS .probe | (.idle.latency_ns.mean / 1e6 / $idle | near(1; 0.05)) and
		(.loaded.latency_ns.mean / 1e6 / $loaded | near(1; 0.05)) and
		(.idle.latency_ns.p50 / 10e6 | near(1; 0.05))"
}

test_frames_fill_a_queue_on_the_path() {
	stage h0
	beside_ping 100 send "${TO_FAR[@]}" --size 1518 --rate 20M --time 2.5
	expect_json "$DEFS .probe | (.added_ns / 40e6 | near(1; 0.05)) and
		(.queue_bytes / 50500 | near(1; 0.05)) and .queue == \"elsewhere\" and
		.queue_on_this_host == false"
	expect_port '.rx.hook == "rx_handler" and .outages == []'
	echo "$OUT" >"$TMP/saved"
	expect_exit 0 wirerate report "$TMP/saved"
	expect_match 'idle +min 10.*under load +min.*added.*on[[:space:]]+the[[:space:]]+path'
}

# Neither end has the module or root.
test_tcp_fills_a_queue_on_the_path() {
	stage h0
	rmmod wirerate
	defer insmod "$WIRERATE_MODULE"
	mkdir "$TMP/bin"
	printf '#!/bin/sh\nexec setpriv --reuid 65534 /run/wirerate-copy "$@"\n' >"$TMP/bin/wirerate"
	chmod +x "$TMP/bin/wirerate"
	cp "$(command -v wirerate)" /run/wirerate-copy
	PATH=$TMP/bin:$PATH
	ip netns exec far wirerate serve --bind "$FAR" &
	wait_for wirerate tcp "$FAR" --time 50ms --pattern rr
	beside_ping 190 tcp "$FAR" --warmup 1 --time 4
	expect_json '.probe | .added_ns > 20e6 and .queue == "elsewhere"'
	# Advice names the server as --to would.
	expect_json ".tcp.far.port.host == \"$FAR\""
}

test_compare_finds_the_queue_on_this_host() {
	stage eth0
	expect_exit 0 wirerate compare "${TO_FAR[@]}" --one-way --link 10M --time 1 \
		--flows 2 --save "$TMP/saved"
	expect_match 'added +[0-9.]+ ms, or .* the queue is on this[[:space:]]+host'
	expect_json '.probe | .added_ns > 2e6 and .queue == "near" and .queue_on_this_host' \
		"$TMP/saved"
}

test_validate_times_round_trips_between_two_hosts() {
	stage h0
	expect_exit 0 wirerate validate "${TO_FAR[@]}" --one-way --link 5M --size 1518 \
		--tests latency --time 0.5 --no-xdp-recv --max-latency 15ms --save "$TMP/saved"
	expect_match 'Latency at the throughput: the round trip'
	expect_json "$DEFS"'.outcome == "pass" and (.method.latency | test("round trip")) and
		(.latency[0] | .round_trip and (.latency_ns.p50 / 10e6 | near(1; 0.05)))' "$TMP/saved"
	jq '.latency[0].round_trip = false' "$TMP/saved" >"$TMP/one-way"
	expect_exit 0 wirerate report "$TMP/one-way" "$TMP/saved" --json
	expect_json 'all(.changes[]; .name | test("latency") | not)'
	expect_exit 0 wirerate report "$TMP/saved" --html "$TMP/page"
	expect_match 'the round trip of probes' "$(<"$TMP/page")"
}

test_validate_with_no_way_back_cannot_tell() {
	far_is_here
	plant eth1 loss-ppm 1000000
	expect_exit 1 wirerate validate "${TO_FAR[@]}" --one-way --link 2M --size 512,1518 \
		--tests latency --time 0.1 --no-xdp-recv --max-latency 15ms --json
	expect_json '.outcome == "inconclusive" and [.latency[].latency_ns] == [null, null] and
		any(.warnings[]; test("no probe was answered")) and
		([.trials[] | select(has("probe"))] | length == 1)'
}

test_commands_in_the_docs() {
	local words

	take_commands
	for words in "${COMMANDS[@]}"; do
		read -ra words <<<"$words"
		expect_exit 0 "${words[@]}" --time 0.2
		expect_match 'under load +min.*added.*Limit: (link|requested-rate)'
		expect_no_match 'probes lost'
	done
}

test_loss_has_its_direction() {
	plant eth1 loss-ppm 300000
	expect_exit 0 wirerate send eth0 --to eth1 --rate 10pps --time 1 --probe --json
	expect_json '.probe.loaded | .lost_percent > 20 and .lost_percent < 40 and .lost_back == .lost'
	plant eth1 loss-ppm 0
	plant eth0 loss-ppm 300000
	expect_exit 0 wirerate send eth0 --to eth1 --rate 10pps --time 1 --probe --json
	expect_json '.probe.loaded | .lost_percent > 20 and .lost_back == 0'
	plant eth1 loss-ppm 1000000
	expect_exit 0 wirerate send eth0 --to eth1 --rate 10pps --time 1 --probe --json
	expect_json '(.probe | .idle.lost == .idle.sent and .idle.latency_ns == null and
		.loaded == null) and any(.warnings[]; test("no probe was answered"))'
}

# decode PORT FIELD...: a line for each probe or answer that the port sent.
decode() {
	local names=("${@:2}")

	capture_stop "$1"
	on_host tshark -n -r "$TMP/$1.pcap" -d udp.port==862,twamp.test -Y twamp.test \
		-o udp.check_checksum:TRUE -o ip.check_checksum:TRUE -T fields "${names[@]/#/-e}"
}

test_tshark_decodes_them_and_they_take_little() {
	local contents sent

	for contents in '--dscp 46' '--ipv6 --vlan 5 --svlan 7 --dscp 46'; do
		capture_start eth0
		capture_start eth1
		# shellcheck disable=SC2086 # they are words
		expect_exit 0 wirerate send eth0 --to eth1 --rate 1pps --time 1 --probe \
			$contents --json
		sent=$(json '.probe | select(.idle.lost + .loaded.lost == 0) | .idle.sent + .loaded.sent')
		decode eth0 twamp.test.{seq_number,timestamp} frame.{time_relative,len} \
			udp.length udp.checksum.status ip{.dsfield,v6.tclass}.dscp >"$TMP/probes"
		decode eth1 twamp.test.sender_{seq_number,timestamp,ttl} udp.length \
			udp.checksum.status >"$TMP/answers"
		# Those that open the path are in neither phase, and some get no answer.
		expect_between "$(wc -l <"$TMP/probes")" "$sent" $((sent + 10))
		expect_equal "$(cut -f1 "$TMP/probes" | xargs)" "$(seq 0 $(($(wc -l <"$TMP/probes") - 1)) | xargs)"
		expect_equal "$(cut -f1,2 "$TMP/answers" | tail -n "$sent")" \
			"$(cut -f1,2 "$TMP/probes" | tail -n "$sent")"
		# No second goes by in waiting for those.
		expect_equal "$(awk -F'\t' 'NR < 20 && $3 > 0.5' "$TMP/probes")" ''
		expect_match "$(date +%Y)" "$(cut -f2 "$TMP/probes")"
		expect_equal "$(cut -f5- "$TMP/probes" | sort -u | xargs)" '52 1 46'
		expect_equal "$(cut -f3- "$TMP/answers" | sort -u | xargs)" '255 52 1'
		sent=$(awk -F'\t' '{ bits += 8 * ($4 + 24); t = $3 } NR == 1 { first = t }
			END { printf "%d", bits / (t - first) }' "$TMP/probes")
		note "$contents: $sent b/s"
		expect_between "$sent" 1 1000000
	done
}

# ---- These come last, since the router keeps a port ----

test_validate_probes_both_ways_through_a_router() {
	far_is_here
	add_router
	in_dut tc 'qdisc add dev far root netem delay 3ms'
	expect_exit 1 wirerate validate "${TO_FAR[@]}" "${V4[@]}" --link 5M --size 1518 \
		--tests latency --time 0.3 --max-latency 2ms --json
	expect_match "round trip's 99th percentile"
	expect_json "$DEFS"'.outcome == "fail" and
		all(.latency[0], .reverse_latency[0]; .latency_ns.p50 / 3e6 | near(1; 0.1))'
}

test_probes_pass_a_nat() {
	local command

	add_router
	defer dut nft flush ruleset
	dut nft -f - <<<'table ip nat { chain out {
		type nat hook postrouting priority 100; oifname far masquerade; }; }'
	for command in 'send --rate 100pps' 'tcp --pattern rr --nodelay'; do
		# shellcheck disable=SC2086 # they are words
		expect_exit 0 wirerate $command eth0 --to eth1 "${V4[@]}" --time 0.1 --probe --json
		expect_json '.probe.loaded | .sent > 0 and .lost == 0'
	done
}
