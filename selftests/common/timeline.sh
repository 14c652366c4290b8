# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016,SC2034 # jq and the suites use the variables
#
# Faults at known times, for the suites that look for them in a timeline.

# spans: the intervals of a port that have some of KEY, as [start, end] in seconds.
# is_flap: while it has no link, ixgbe looks for one ten times a second.
DEFS='def near($want; $within): . - $want | fabs <= $within;
	def spans(key): [.intervals[] | select(key > 0) |
		(.unix_ns / 1e9) as $from | [$from, $from + .seconds]];
	def placed($from; $to; $within):
		(first[0] | near($from; $within)) and (last[1] | near($to; $within));
	def holds($time): .[0] - 0.15 <= $time and $time <= .[1] + 0.15;
	def is_outage($from; $to): (.start_unix_ns / 1e9 | near($from; 0.25)) and
		(.seconds / ($to - $from) | near(1; 0.02));
	def is_flap($from; $to): .carrier_lost and (.start_unix_ns / 1e9 | near($from; 0.1)) and
		(.seconds - ($to - $from) | near(0.05; 0.08));
	def adds_up: ([.intervals[].lost] | add) == .rx.lost and
		([.intervals[].received] | add) == .rx.frames;'

expect_timeline() {
	expect_json "$DEFS .ports[] | $1" "${@:2}"
}

# Keeps the fault for so long, and sets FROM and TO.
# fault SECONDS cable|OPTION [VALUE]
fault() {
	local change=(plant eth0 "$2") on=${3:-} off=0

	[[ $2 != cable ]] || change=(set_cable eth0) on=off off=on
	"${change[@]}" "$on"
	FROM=$EPOCHREALTIME
	/run/lab/busybox sleep "$1"
	"${change[@]}" "$off"
	TO=$EPOCHREALTIME
}

# Starts wirerate, and returns at its first report. To poll would cost more than the run.
begin() {
	# The guest skips ahead while it waits for a program that it has not run yet.
	setpci -s 01:00.0 f5.b | cat >/dev/null
	sleep 0
	mkfifo /run/lines
	env --default-signal=INT wirerate "$@" --json-stream >/run/lines &
	PID=$!
	exec {LINES_FD}</run/lines
	rm /run/lines
	read -r -u "$LINES_FD" _
	cat <&"$LINES_FD" >/run/stream &
	READER=$!
}

# end STATUS: makes the result the last output. The reports are in /run/stream.
end() {
	local status=0

	wait "$PID" || status=$?
	wait "$READER"
	run tail -n 1 /run/stream
	expect_equal $status "$1"
}
