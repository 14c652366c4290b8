#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# import-pktgen on scripts: each line that may set something is carried over or named.
# shellcheck disable=SC2016 # the variables are the scripts' own
. "$(dirname "$0")/../lib.sh"

# import LINE...: sets SETTINGS and NAMED, each as one line.
import() {
	local line

	printf '%s\n' "$@" >"$TMP/script"
	expect_exit 0 wirerate import-pktgen "$TMP/script"
	SETTINGS='' NAMED=''
	while read -r line; do
		[[ $line == '#'* ]] || SETTINGS+="${line// = /=} "
		[[ ! $line =~ 'from line '([0-9]+): ]] || NAMED+="${NAMED:+ }${BASH_REMATCH[1]}"
	done <<<"$OUT"
}

# expect_settings NAME=VALUE...
expect_settings() {
	local setting

	for setting; do
		expect_match " $setting " " $SETTINGS"
	done
	expect_no_match '\[pktgen' "$SETTINGS"
}

# The guests' suite holds these two to what pktgen makes of them.
test_the_usual_ways_of_writing_are_followed() {
	import "$(<"$SELFTESTS/common/pktgen/plain.sh")"
	expect_settings dev=eth0 size=1028 count=500 rate=1000pps dst=10.0.0.1 vlan=7 \
		vlan-priority=3 dscp=10 dst-port=53-59 dst-mac=02:00:00:00:00:07 cpus=0
	expect_equal "$ERR" ''
}

test_functions_and_plain_loops_are_followed() {
	import "$(<"$SELFTESTS/common/pktgen/functions.sh")"
	expect_settings dev=eth0 size=204 count=9 rate=500pps src-port=9-14 random=src-port
	expect_equal "$ERR" ''
}

test_a_device_that_is_never_named_is_one_device() {
	import 'SIZE="pkt_size 1024"' 'pgset "$SIZE"' 'echo "count 500" > $PGDEV'
	expect_settings size=1028 count=500
	import 'pg_thread 0 add_device eth3' 'echo "count 5" >"$1"'
	expect_settings dev=eth3 count=5
}

test_a_rate_is_carried_over_past_a_redirection() {
	import 'echo "count 0" > /proc/net/pktgen/eth0' \
		'echo "ratep 1000" > /proc/net/pktgen/eth0 2>/dev/null' 'pgset "ratep 0"'
	expect_settings time=forever rate=1000pps
	expect_equal "$ERR" ''
}

test_a_devices_file_is_known_by_any_path() {
	local line

	while read -r line; do
		import 'pg_set eth0 "count 9"' "$line"
		expect_settings count=9 rate=5pps
	done <<-'END'
		echo "ratep 5" >/proc/net//pktgen/./eth0
		echo "ratep 5" >/proc/self/net/pktgen/eth0
		cd /proc/net; echo "ratep 5" >pktgen/eth0
		cd /proc/net/; cd pktgen; echo "ratep 5" >./eth0
		cd "$(find_it)"; echo "ratep 5" >eth0
		echo "ratep=5" 1<>/proc/net/pktgen/eth0
		sudo bash -s <<<"echo ratep 5 >/proc/net/pktgen/eth0"
	END
	import 'pg_set eth0 "count 9"' 'cd /var/log/pktgen' 'echo "ratep 5" >eth0'
	expect_no_match rate "$SETTINGS"
	import 'pg_set eth0 "count 9"' 'echo "ratep 5" >"$(file_of eth0)"'
	expect_match 'a stream of its own' "$ERR"
}

# Each is the second line of a script whose first is "count 0".
test_a_limit_that_is_left_out_is_no_flood() {
	local line

	while read -r line; do
		import 'pg_set absent0 "count 0"' "$line"
		expect_settings rate=unknown
		expect_match '^2( 2)*$' "$NAMED"
		expect_match 'Note: .*import /proc/net/pktgen/DEV' "$OUT"
	done <<-'END'
		[ -n "$SLOW" ] && pgset "ratep 1000"
		if slow; then pg_set absent0 "delay 5000"; fi
		case $1 in slow | s) pgset "rate 10M" ;; esac
		while read -r line; do pgset "$line"; done <settings
		pgset "ratep $((10 * 100))"
		R=5; read -r R; pgset "ratep $R"
		R=5; [ "$1" ] && R=7; pgset "ratep $R"
		R=5; ((R *= 2)); pgset "ratep $R"
		. ./defaults; pgset "ratep ${R:-5}"
		slow() { pgset "ratep 5"; }; trap slow USR1
		f() { [ "$1" ] || return; pgset "ratep 5"; }; f "$1"
		x=$(pgset "ratep 5")
		ssh host "echo 'ratep 5' > /proc/net/pktgen/absent0"
		my_helper absent0 "ratep 5"
		tc qdisc add dev absent0 root tbf rate 1mbit burst 9k limit 9k
		exec 3>"$1"; echo "ratep 5" >&3
		cat settings >/proc/net/pktgen/absent0
		{ echo "ratep 5"; } >/proc/net/pktgen/absent0
		printf '%s\n' "burst 1" "ratep 5" >/proc/net/pktgen/absent0
		pg_ctrl start & pgset "ratep 5"
		echo "ratep 5" | my_writer
		echo "ratep 5" >settings; cp settings $PGDEV
		ip netns exec a bash <<<"echo 'ratep 5' >/proc/net/pktgen/absent0"
		python3 <<<"open('/proc/net/pktgen/absent0', 'w').write('ratep 5')"
		echo 'pgset "ratep 5"' >later
		trap 'pgset "ratep 5"' USR1
	END
	# No such port exists, and the refusal comes before that is found.
	echo "$OUT" >"$TMP/profile"
	expect_exit 2 wirerate send --profile "$TMP/profile" --to absent1
	expect_match "rate: 'unknown'"
	expect_exit 2 wirerate send --profile "$TMP/profile" --to absent1 --rate 5pps
	expect_match "no port 'absent0'"
}

test_a_flood_that_was_asked_for_is_said_to_be_one() {
	import 'count 0'
	expect_match 'floods until it is stopped' "$ERR"
	import 'pgset "count 0"' 'pg_ctrl start &' 'sleep 5' 'pg_ctrl stop'
	expect_match 'line 4: stop.*--time' "$ERR"
}

test_what_may_not_run_is_named_and_not_taken() {
	import 'put() { echo "$1" | tee /proc/net/pktgen/eth0; }' 'put "pkt_size 100"' \
		'if big; then' 'put "pkt_size 1500"' 'else' 'put "tos 10"' 'fi' \
		'put "count 3"' 'echo start >/proc/net/pktgen/pgctrl' 'put "count 4"'
	expect_settings size=104 count=3
	expect_no_match 'dscp|rate' "$SETTINGS"
	expect_equal "$NAMED" '4 6 10'
	import 'pgset "count 3"' 'exit 0' 'pgset "count 4"'
	expect_settings count=3
	expect_equal "$NAMED" 3
}

test_a_call_of_another_files_function_is_no_device() {
	import '#!/bin/bash' 'source "$(dirname "$0")/helpers.sh"' 'check_root "$@"' 'set_traps' \
		'for ((i = 0; i < THREADS; i++)); do' 'dev=$DEV@$i' \
		'pg_thread $i add_device $dev' 'pg_set $dev "pkt_size 300"' 'done' 'show_results'
	expect_settings size=304
	expect_equal "$NAMED" '2 5'
}

test_slips_in_a_list_of_commands_are_named() {
	import 'count 5' 'pkt_sise 100' 'burst=4' 'modprobe pktgen'
	expect_equal "$NAMED" '2 3'
	# shellcheck disable=SC1112 # as a word processor writes them
	import 'pgset “count 5”' 'pgset ‘burst = 1’'
	expect_settings count=5
}

test_a_script_that_cannot_be_followed_is_refused() {
	local want script

	while IFS='|' read -r want script; do
		expect_exit 2 wirerate import-pktgen <(echo -e "count 1\n$script")
		expect_match "line 2: .*$want"
	done <<-'END'
		does not close|echo "a\ncount 2
		over 64 deep|f() { f; }; f
		over 16 MiB|a() { b; b; b; b; b; b; }; b() { c; c; c; c; c; c; }; c() { for i in $W; do : $W; done; }; W=x; W="$W $W $W $W"; W="$W $W $W $W"; W="$W $W $W $W"; a; a; a; a; a
	END
}
