#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A guest with --speed: its CPU is fast, and its clocks agree with the model's.
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"

timer_interrupts() {
	[[ $(</proc/interrupts) =~ LOC:\ *([0-9]+) ]]
	echo "${BASH_REMATCH[1]}"
}

test_tsc_counts_that_many_instructions() {
	local mhz

	mhz=$(sed -n 's/^cpu MHz.*: \([0-9]*\).*/\1/p' /proc/cpuinfo)
	expect_between "$mhz" $((LAB_SPEED * 1000 - 1)) $((LAB_SPEED * 1000))
}

# pktgen times itself by the guest's clock. At one instruction a nanosecond it
# could not fill this wire, which has room for 820,210 frames a second. The last
# ringful may count as sent.
test_wire_keeps_the_guests_time() {
	into_a_sink
	pktgen_send eth0 20000 1500 0
	[[ $(</proc/net/pktgen/eth0) =~ ([0-9]+)pps ]]
	expect_between "${BASH_REMATCH[1]}" 812000 842000
}

# A timer that runs fast interrupts early, and again until its time has come.
test_timers_fire_once() {
	local before

	# The guest's time runs on while it waits for a program to be loaded.
	mkfifo /run/silence
	before=$(timer_interrupts)
	read -rt 0.2 <>/run/silence || true
	expect_between $(($(timer_interrupts) - before)) 1 50
}
