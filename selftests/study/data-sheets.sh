#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The example profiles, on a card that meets them and on one that does not.
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"

# validate STATUS PROFILE OPTION...
validate() {
	expect_exit "$1" wirerate validate eth0 --to eth1 --time 10ms --ber 1e-7 \
		--tests both-ways --profile "$ROOT/examples/$2.conf" --json "${@:3}"
}

test_cx4_card_passes() {
	validate 0 10gbe-cx4
	expect_json '.outcome == "pass" and
		([.checks[].mark] | unique) == ["ber", "bus-errors", "integrity",
		"min-duplex", "min-throughput", "narrow-bridge", "narrow-slot", "slow-slot"]'
	# No mark asks for more than the bus is calculated to carry.
	# shellcheck disable=SC2016 # they are jq's
	expect_json '. as $all | all(.throughput[], .both_ways[];
		. as $row | all($all.checks[] | select(.subject | startswith("at \($row.size) "))
			| select(.mark == if $row.direction == "both" then "min-duplex" else "min-throughput" end);
		.bound * (if .unit == "%" then 1e8 / 8 / ($row.size + 20) else 1 end) <=
			$row.bus_ceiling_pps.low))'
}

test_cx4_card_that_is_slow_with_small_frames_fails() {
	plant eth1 max-pps 6000000
	validate 1 10gbe-cx4
	expect_json '.outcome == "fail" and [.checks[] | select(.outcome != "pass") |
		[.mark, .subject, .unit, .bound]] ==
		[["min-throughput", "at 64 bytes, eth1 to eth0", "pps", 6.8e6]]'
}

test_gbe_card_passes() {
	plant both link 1000 10000
	validate 0 gbe-dual-port --size 64,1518
	expect_json '.outcome == "pass" and .link_bps == 1e9'
}

test_gbe_card_fails_the_cx4_profile() {
	plant both link 1000 10000
	validate 1 10gbe-cx4
	expect_json '.outcome == "fail"'
}

