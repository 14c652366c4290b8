#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Limits planted in the adapter model, which send, validate and inspect must
# name without being told. The clock counts instructions.
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"

# strength STRONG MILD
strength() {
	if [[ ${MILD-} ]]; then echo "$2"; else echo "$1"; fi
}

at_speed() {
	wait_for has eth0 speed "$1"
	wait_for has eth1 speed "$1"
}

flood() {
	expect_exit 0 wirerate send eth0 --to eth1 --time "${TIME:-50ms}" --json "$@"
}

# validate STATUS OPTION...
validate() {
	expect_exit "$1" wirerate validate eth0 --to eth1 --json --no-xdp-recv \
		--time "${TIME:-50ms}" --ber 1e-7 "${@:2}"
}

expect_limit() {
	expect_json ".verdict | .limit == \"$1\" and (.evidence | length > 0)"
}

# One short run cannot know, so it must have the limit among its suspects.
expect_suspect() {
	expect_json ".verdict | .limit == \"undetermined\" and any(.suspects[]; . == \"$1\")"
}

# expect_throughput SIZE PPS LIMIT: to within 1%.
expect_throughput() {
	note "$(json "[.throughput[] | select(.size == $1)][0] |
		\"$3 at $1 bytes: \(.pps / ($2) * 1e4 | round / 100)% of the plant\"")"
	expect_json "[.throughput[] | select(.size == $1)][0] |
		(.pps / ($2) - 1 | fabs) < 0.01 and .verdict.limit == \"$3\""
}

test_healthy_link() {
	local mbps

	mbps=$(strength 1000 100)
	plant both link "$mbps" 10000
	at_speed "$mbps"
	flood --size 512
	expect_limit link
	validate 0 --size 512,1518 --min-throughput 100% --max-latency 5ms \
		--link "${mbps}M" --html "$TMP/page.html"
	# Both ways at once, the one CPU cannot fill the faster line at 512 bytes.
	expect_json 'all(.throughput[], .reverse_throughput[]; .verdict.limit == "link")'
	expect_throughput 1518 "$mbps * 1e6 / 8 / 1538" link
	expect_json '.method.shortened and
		([.loss[].lost_percent] == [0, 0, 0, 0]) and
		([.back_to_back[] | .at_least and .valid] == [true, true]) and
		([.both_ways[].limit][1] == "link") and
		[.inspection.ports[].dev] == ["eth0", "eth1"]'
	expect_match '<svg.*Throughput by frame size.*82599' "$(<"$TMP/page.html")"
}

test_requested_rate() {
	at_speed 10000
	flood --rate "$(strength 20kpps 200kpps)"
	expect_limit requested-rate
}

test_frame_ceiling() {
	local pps

	pps=$(strength 60000 200000)
	plant both max-pps "$pps"
	flood
	expect_limit undetermined
	# At the higher rate the one CPU is over half busy, so receiving is a suspect too.
	expect_json '.verdict.suspects - ["receiver-cpu"] == ["bus", "adapter"] and
		.ports[0].workers[0].absent_percent < 2'
	validate 1 --size 64,1518 --tests latency --min-throughput 50%
	expect_match 'min-throughput asks for 50%; the limit is adapter'
	expect_throughput 64 "$pps" adapter
	expect_throughput 1518 "$pps" adapter
	expect_limit adapter
}

# The model charges a frame its length without FCS, and 64 bytes.
test_bus_limit() {
	local mbps

	mbps=$(strength 100 250)
	plant both bus-mbps "$mbps"
	TIME=250ms validate 0 --size 64,1518 --tests both-ways
	expect_throughput 64 "$mbps * 1e6 / 8 / 124" bus
	expect_throughput 1518 "$mbps * 1e6 / 8 / 1578" bus
	expect_limit bus
	expect_json '.both_ways[] | (.pps + .reverse_pps) / .one_way_pps < 1.1'
}

test_pause_frames() {
	local percent

	percent=$(strength 60 20)
	plant both link 1000 10000
	plant both pause-percent "$percent"
	at_speed 1000
	flood --size 512
	expect_json '.verdict.suspects == ["bus", "adapter", "pause"]'
	validate 1 --size 512 --tests latency --max-latency 1us
	expect_match 'max-latency allows 1 us'
	expect_limit pause
	expect_json ".throughput[0].line_percent - (100 - $percent) | fabs < 5"

	# The advice works as it stands.
	expect_json '.trials[0].ports[0].tx.nic.ignores_pause == false'
	eval "$(json '.verdict.advice[0] | match("ethtool.*").string')"
	defer ethtool -A eth0 rx on tx on
	at_speed 1000
	flood --size 512
	expect_port '.tx.nic.ignores_pause'
	expect_limit link
}

test_loss() {
	at_speed 10000
	plant both loss-ppm "$(strength 50000 10000)"
	flood --rate 100kpps
	expect_suspect loss
	TIME=20ms validate 1 --size 1518 --tests latency --link 1G
	expect_limit loss
	expect_json '.throughput[0].pps == 0 and .error_test.outcome == "fail"'
	validate 0 --size 1518 --tests latency --link 1G --max-loss 10%
	expect_json '.throughput[0].line_percent > 99'
}

test_sender_cpu() {
	local engine

	engine=$(strength copy pool)
	flood --engine "$engine"
	expect_suspect sender-cpu
	TIME=20ms validate 0 --size 64,128 --tests latency --engine "$engine"
	# The one CPU also receives, which costs about as much as the slower engine.
	expect_json '.verdict.limit | endswith("-cpu")'
	expect_json '.throughput[].verdict | any(.limit, .suspects[]?; endswith("-cpu"))'
	expect_match 'a limit of the test host'
}

# The loop gets half of the only CPU, and the queue is full whenever it has not.
test_other_work_on_the_senders_cpu() {
	plant both link 1000 10000
	at_speed 1000
	while :; do :; done &
	TIME=300ms flood --size 1518
	expect_limit sender-cpu
	expect_port '.workers[0] | (.absent_percent - 50 | fabs) < 10 and
		.idle_percent + .absent_percent < 101'
	expect_json '.verdict.advice[0] | test("runs on CPU 0")'
}

test_interrupt_keeps_finished_trials() {
	interrupt_at 'step 2 ' validate eth0 --to eth1 --link 100M --time 200ms \
		--json --size 1024,1280,1518 --tests loss
	expect_json '(.ok | not) and (.trials | length > 0) and
		.throughput[0].verdict.limit == "link" and (.loss | length < 6)'
}

test_far_end_is_inspected_and_jumbo_is_tried() {
	printf '#!/bin/sh\nshift\nexec "$@"\n' >"$TMP/rsh"
	chmod +x "$TMP/rsh"
	set_mtu 3000 eth0 eth1
	expect_exit 0 wirerate validate eth0 --to far:eth1 --rsh "$TMP/rsh" \
		--link 100M --time 30ms --tests latency --json
	expect_json '[.throughput[].size] ==
		[64, 128, 256, 512, 1024, 1280, 1518, 3018] and
		.trials[0].ports[0].rx.hook == "xdp" and
		(.inspection.ports[1] | .dev == "eth1" and
		.bus.address == "0000:01:00.1" and .findings[0].id == "narrow-slot")'
	expect_limit link
	expect_no_match 'xdp|promiscuity [1-9]' "$(ip -d link show eth1)"
}

test_inspect_names_the_narrow_slot() {
	setpci -s 01:00.0 CAP_EXP+8.w=0:7000
	expect_exit 0 wirerate inspect eth0 --json
	expect_port '(.bus | [.speed_gts, .width, .max_width, .ports,
		.payload_bytes, .read_request_bytes] == [2.5, 2, 8, 2, 128, 128])
		and .adapter.id == "8086:10f9" and .unread == [] and
		any(.findings[]; .id == "narrow-slot" and (.message | test("x2")))
		and any(.findings[]; .id == "bus-ceiling")'

	# The advice works as it stands.
	eval "$(json '.ports[0].findings[] |
		select(.id == "small-read-request").advice')"
	expect_match 'MaxReadReq 512' "$(lspci -vvs 01:00.0 2>&1)"

	install -m 755 "$(command -v wirerate)" /run/wirerate-for-all
	expect_exit 0 setpriv --reuid 65534 /run/wirerate-for-all inspect eth0 --json
	expect_port '.bus.width == 2 and .bus.payload_bytes == null and
		(.unread[0] | test("root")) and
		any(.findings[]; .id == "narrow-slot")'
}

# Last, because it leaves the receiving port slow.
test_receiver_cpu() {
	ethtool -G eth1 rx "$(strength 64 128)"
	ethtool -C eth1 rx-usecs 1000
	at_speed 10000
	flood --size 1518
	# With few enough interrupts, one run can show that the ring is too small.
	if [[ $(json .verdict.limit) == host-settings ]]; then
		expect_match 'ethtool -G eth1 rx' "$(json .verdict.advice)"
	else
		expect_suspect receiver-cpu
	fi
	TIME=250ms validate 0 --size 1518 --tests latency --one-way
	# The one CPU does both, so the sender's waits are no sign of other work.
	expect_json 'any(.verdict | .limit, .suspects[]?; . == "receiver-cpu")'
	expect_no_match 'add --xdp-recv' "$(json .verdict.advice)"
}
