#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The five questions of docs/recipes.md, planted on the model, each with the
# first command of its recipe. The clock counts instructions, on two CPUs.
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"
. "$SELFTESTS/common/plants.sh"
. "$SELFTESTS/common/verdicts.sh"

# recipe NUMBER OPTION...
recipe() {
	local words

	read -ra words < <(awk -v n="$1" '/^## / { n-- } !n && /^    / { print; exit }' \
		"$ROOT/docs/recipes.md")
	cd "$TMP"
	expect_exit 0 "${words[@]}" --json "${@:2}"
	note "$(json '.verdict | "\(.limit) \(.suspects // ""): \(.evidence | join("; "))"')"
}

# A host that is slow enough to need both of its CPUs, and then one that is not.
test_tcp_will_not_fill_the_link_both_ways() {
	interrupts_on eth0 0
	interrupts_on eth1 1
	recipe 1 --warmup 0.2 --time 0.5
	expect_limit link
	plant_slow_receiver eth0 130
	recipe 1 --warmup 0.2 --time 0.5 --cpus 0 --peer-cpus 1
	# The core is not quite full, so one run may only suspect it.
	expect_verdict "sender-cpu receiver-cpu" 'any(.limit, .suspects[]?; endswith("-cpu")) and
		any(.evidence[]; test("both the program and the interrupts")) and
		(.limit == "undetermined" or any(.advice[]; test("--irq-cpus")))'
}

# The receiver takes only so many frames a second.
test_many_small_transactions() {
	plant_slow_receiver eth1 60
	recipe 2 --warmup 0.1 --time 0.3
	expect_json '[.sweep.points[].verdict.limit] |
		(.[0] | endswith("-cpu")) and (.[1] | . == "link" or endswith("-cpu"))'
}

# Each message waits for a switch and an interrupt, and the hardware is sound.
test_ping_pong_gets_half() {
	# The model hands over a TSO burst as it begins, which would shorten each turn.
	offloads_off eth0
	offloads_off eth1
	at_speed 1000
	stage_delay eth1 600us
	recipe 3 --time 0.05
	# The largest message is as large as the send buffer, which is then a suspect too.
	expect_not_wrong latency
	expect_json 'all(.sweep.points[:-1][].verdict; .limit == "latency")'
}

# The slot carries 89% of one port.
test_is_that_all_the_adapter_can_do() {
	plant both bus-mbps 91
	recipe 4 --time 0.3
	expect_limit bus
	expect_json '.raw.verdict.limit == "bus" and
		(.raw.verdict.delivered_percent - 88.7 | fabs) < 1'
	expect_match 'Limit: bus.*account.*max payload' "$(<adapter.html)"
}

# The receiver's window is small for its jumbo frames.
test_dip_with_jumbo_frames() {
	set_mtu 9000 eth0 eth1
	stage_delay eth1 5ms
	plant_sysctl tcp_rmem 4096 40000 40000
	recipe 5 --time 0.2
	expect_json '.verdict.limit == "receive-window" and
		all(.sweep.points[]; .far.socket.rcv_ssthresh_bytes > 0)'
}
