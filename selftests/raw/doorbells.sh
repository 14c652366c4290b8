#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# How often a paced sender rings the doorbell, by the model's count, on a CPU
# that is fast enough to ring it for almost every frame.
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"

# paced OPTION...: sets $FRAMES and $DOORBELLS.
paced() {
	model_mark
	send eth0 "$@"
	FRAMES=$(model_count eth0 sent)
	DOORBELLS=$(model_count eth0 doorbells)
	note "$*: $FRAMES frames, $DOORBELLS doorbells, $(json '.ports[0].tx.seconds') s"
}

# 14,881 frames are due in a millisecond, and 30 in 2 us. The last is seen to
# leave some 10 us later.
test_full_line_goes_in_batches_and_ends_in_time() {
	into_a_sink
	paced --engine direct --rate 100% --time 20ms
	expect_equal "$FRAMES" 297620
	expect_between $((FRAMES / DOORBELLS)) 28 32
	expect_port '.tx.line_percent >= 99.9'
}

# No frame starts later than the schedule has it, or more than 2 us sooner.
test_batches_keep_to_the_schedule() {
	local least most

	into_a_sink
	capture_start eth0 64
	paced --engine direct --rate 5Mpps --count 5003
	expect_equal "$FRAMES" 5003
	expect_between $((FRAMES / DOORBELLS)) 9 11
	read -r least most < <(digest eth0 "awk '{ late = \$1 * 1e9 - 200 * (NR - 1)
		if (late < least) least = late; if (late > most) most = late }
		END { printf \"%d %d\\n\", least, most }'" frame.time_relative)
	note "from $least to $most ns late"
	expect_between "$least" -2500 0
	expect_between "$most" 0 500
}

test_mixed_sizes_and_workers_go_in_batches() {
	into_a_sink
	paced --engine direct --size 64:3,128:1 --rate 100% --count 10000
	expect_between $((FRAMES / DOORBELLS)) 23 26
	paced --engine direct --cpus 0,0 --rate 4Mpps --count 4000
	expect_between $((FRAMES / DOORBELLS)) 4 5
}

test_slower_and_random_rates_keep_their_gaps() {
	into_a_sink
	paced --engine direct --rate 2Mpps --count 2000
	expect_between "$DOORBELLS" 1900 2000
	paced --engine direct --rate 4Mpps --timing poisson --count 2000
	expect_between "$DOORBELLS" 1500 2000
}
