#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Runs of many hours, which an idle guest in counted time skips through.
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"
. "$SELFTESTS/common/timeline.sh"

# In seconds. Reading the adapter's counters each time is most of the suite's cost.
: "${INTERVAL:=1}"

test_two_faults_are_placed_in_eight_hours() {
	local outage

	begin send eth0 --to eth1 --rate 5pps --time 8h --interval "$INTERVAL"
	sleep 3h
	fault 20 loss-ppm 1000000
	outage="$FROM; $TO"
	sleep 3h
	fault 6 crc-ppm 900000
	end 0
	note "planted: ${outage/; / to } and $FROM to $TO"
	note "$(json "$DEFS .ports[0] | [.outages[0], spans(.crc_errors)[0, -1],
		(.intervals | length)] | tojson")"
	expect_timeline ".end == \"time\" and adds_up and .tx.frames == 144000 and
		(.outages[0] | is_outage($outage)) and
		all(.outages[1:][]; .start_unix_ns / 1e9 > $FROM - 1) and
		(spans(.lost) | map(select(.[0] < $FROM - 60)) | placed($outage; $INTERVAL)) and
		(spans(.crc_errors) | placed($FROM; $TO; $INTERVAL)) and
		([.intervals[].crc_errors] | add) == .rx.crc_errors"
}

# Prints the controller's peak memory in KiB, and the result's size.
cost_of() {
	/usr/bin/time -o "$TMP/kib" -f %M wirerate send a0 --to a1 --rate 0.05pps \
		--time "$1h" --interval 2m --json >"$TMP/result" 2>/dev/null
	expect_timeline "adds_up and .rx.frames == $1 * 180 and
		([.intervals[].seconds] | add | near($1 * 3600; 1))" "$TMP/result" >&2
	echo "$(<"$TMP/kib") $(stat -c %s "$TMP/result")"
}

test_eighty_hours_take_no_more_than_twice_eight() {
	local night days

	add_veth a
	restore_later eth0
	defer ip link set eth1 up
	ip link set eth0 down
	ip link set eth1 down
	cost_of 8 >"$TMP/cost"
	read -ra night <"$TMP/cost"
	cost_of 80 >"$TMP/cost"
	read -ra days <"$TMP/cost"
	note "8 h: ${night[*]}; 80 h: ${days[*]} (KiB of memory, bytes of result)"
	expect_between "${days[0]}" 1 $((2 * night[0]))
	expect_between "${days[1]}" 1 $((2 * night[1]))
}
