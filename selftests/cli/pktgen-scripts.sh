#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# import-pktgen on scripts: literal settings are carried over, and any other script is refused.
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

# refused_at NUMBER LINE...: the refusal quotes that line, and says what works.
refused_at() {
	local number=$1

	shift
	printf '%s\n' "$@" >"$TMP/script"
	expect_exit 2 wirerate import-pktgen "$TMP/script"
	expect_equal "$OUT" ''
	expect_equal "${ERR%% is not a literal*}" "wirerate: $TMP/script: line $number: '${!number}'"
	expect_match 'run the script.*import-pktgen /proc/net/pktgen/DEV.*APPEND=yes' "$ERR"
}

# The guests' suite holds this script to what pktgen makes of it.
test_literal_settings_are_carried_over() {
	import "$(<"$SELFTESTS/common/pktgen/plain.sh")"
	expect_settings dev=eth0 size=1028 count=500 rate=1000pps dst=10.0.0.1 vlan=7 \
		vlan-priority=3 dscp=10 dst-port=53-59 dst-mac=02:00:00:00:00:07 cpus=0
	expect_equal "$ERR" ''
}

test_the_kernels_helpers_are_known() {
	import '#!/bin/bash' 'source ./functions.sh' 'pg_ctrl reset' 'pg_thread 1 add_device eth3@1' \
		'pg_set eth3@1 "count 5"' 'pg_set "eth3@1" pkt_size 100' 'pg_ctrl "start"' 'exit 0'
	expect_settings dev=eth3 count=5 size=104 cpus=1
	expect_equal "$NAMED" 2
}

test_a_device_that_is_never_named_is_one_device() {
	import 'pgset "pkt_size 1024"' 'echo "count 500" > $PGDEV'
	expect_settings size=1028 count=500
	expect_exit 2 wirerate import-pktgen <(printf '%s\n' 'pgset "ratep 5"' 'pg_set eth0 count 0')
	expect_match 'line 2: .*name no device' "$ERR"
}

test_a_rate_is_carried_over_past_a_redirection() {
	import 'echo "count 0" > /proc/net/pktgen/eth0' \
		'echo "ratep 1000" > /proc/net/pktgen/eth0 2>/dev/null' 'pgset "ratep 0"'
	expect_settings time=forever rate=1000pps
	expect_equal "$ERR" ''
}

# Run by a shell, it sets 10 pps.
test_a_script_that_sets_its_arguments_is_refused() {
	refused_at 1 'set -- 10' 'pg_set eth0 "ratep ${1:-99999}"'
}

# Run by a shell, each sets eth0 to 10 pps.
test_an_assignment_in_a_pipeline_is_refused() {
	refused_at 1 'R=10' 'true | R=99999' 'pg_set eth0 "ratep $R"'
	refused_at 2 'PGDEV=/proc/net/pktgen/eth0' 'true | PGDEV=/proc/net/pktgen/eth1' 'pgset "ratep 10"'
}

test_a_line_that_needs_a_shell_is_refused() {
	local line

	while read -r line; do
		refused_at 2 'pg_set eth0 "count 0"' "$line" 'pg_set eth0 "burst 1"'
	done <<-'END'
		pgset "ratep $R"
		pgset "ratep $((10 * 100))"
		pgset "ratep `cat rate`"
		pgset ratep 5
		pg_set $DEV "ratep 5"
		pg_set eth0 ratep {5,6}
		pg_set eth0 ratep \
		pg_set eth0 "ratep 5" &
		pg_set eth0 "ratep 5" | cat
		pg_set eth0 "ratep 5" || pg_set eth0 "ratep 6"
		pg_set eth0 "ratep 5
		[ -n "$SLOW" ] && pgset "ratep 1000"
		if slow; then
		for i in 1 2; do
		case $1 in slow) pgset "rate 10M" ;; esac
		while read -r line; do pgset "$line"; done <settings
		slow() {
		(pgset "ratep 5")
		. ./defaults
		eval 'pgset "ratep 5"'
		trap 'pgset "ratep 5"' USR1
		PGDEV=/proc/net/pktgen/$DEV
		PGDEV=/proc/net/pktgen/eth1 pgset "ratep 5"
		cd /proc/net/pktgen
		modprobe -r pktgen
		echo "$(pgset "ratep 5")"
		echo "${PGDEV:=/proc/net/pktgen/eth1}"
		echo ratep 5>/proc/net/pktgen/eth0
		echo "ratep 5" >&3
		echo "ratep 5" >settings
		echo "ratep 5" | my_writer
		cat settings >/proc/net/pktgen/eth0
		cat >/proc/net/pktgen/eth0 <<EOF
		ssh host "echo 'ratep 5' > /proc/net/pktgen/eth0"
		tc qdisc add dev eth0 root tbf rate 1mbit burst 9k limit 9k
		pkt_sise 100
		burst=4
	END
	refused_at 3 'pgset "count 3"' 'exit 0' 'pgset "count 4"'
	refused_at 2 '#!/bin/sh' 'count 3'
}

test_a_pgset_that_does_more_than_write_is_refused() {
	import 'pgset() { echo "$1" >"$PGDEV"; }' 'pgset "count 3"'
	expect_settings count=3
	refused_at 2 'pgset() {' 'echo "$1"0 >$PGDEV' '}' 'pgset "count 3"'
	refused_at 3 'pgset() {' 'echo $1 >$PGDEV' 'echo "ratep 5" >$PGDEV' '}' 'pgset "count 3"'
	refused_at 2 'pgset() {' '}' 'pgset "count 3"'
	expect_exit 2 wirerate import-pktgen <(printf '%s\n' 'pgset "count 3"' 'pgset() {')
	expect_match 'pgset does not end' "$ERR"
}

test_a_command_for_another_file_is_refused() {
	local line

	for line in 'pg_thread 0 "ratep 5"' 'pg_ctrl "ratep 5"' 'pg_set eth0 reset' 'pg_set eth0 add_device eth1'; do
		expect_exit 2 wirerate import-pktgen <(printf '%s\n' 'pg_set eth0 "count 0"' "$line")
		expect_match 'line 2: .* is not a command for /proc/net/pktgen/' "$ERR"
	done
}

test_every_refusal_of_a_script_says_what_works() {
	local script

	for script in 'pgset() {' 'sleep 1' 'pg_ctrl "ratep 5"' 'pgset "count 1e6"' \
		'pgset "ratep 5"; pg_set eth0 count 0' 'pgset "count 0"; pg_ctrl start; pgset "ratep 5"'; do
		expect_exit 2 wirerate import-pktgen <(echo "$script")
		expect_match 'run the script.*import-pktgen /proc/net/pktgen/DEV.*APPEND=yes' "$ERR"
	done
	expect_exit 2 wirerate import-pktgen <(echo 'Params: count 1e6')
	expect_no_match 'run the script' "$ERR"
}

test_a_flood_that_was_asked_for_is_said_to_be_one() {
	import 'count 0'
	expect_match 'floods until it is stopped' "$ERR"
	import 'pgset "count 0"' 'pg_ctrl start &' 'sleep 5' 'pg_ctrl stop'
	expect_match 'line 4: stop.*--time' "$ERR"
}

test_a_setting_after_start_is_named_and_a_rate_refused() {
	import 'count 3' 'start' 'count 4'
	expect_settings count=3
	expect_equal "$NAMED" 3
	expect_exit 2 wirerate import-pktgen <(printf '%s\n' 'pgset "count 0"' 'pg_ctrl start &' 'pgset "ratep 5"')
	expect_match 'line 3: ratep comes after start' "$ERR"
}

test_text_before_a_report_is_named() {
	import 'root@host:~# cat /proc/net/pktgen/eth0' 'Params: count 9  min_pkt_size: 100  max_pkt_size: 100' 'Current:'
	expect_settings count=9 size=104
	expect_equal "$NAMED" 1
	refused_at 2 'pgset "count 3"' 'cat <<END' 'Params: count 9' 'END'
}

test_a_word_processors_quotes_are_read() {
	# shellcheck disable=SC1112 # as a word processor writes them
	import 'pgset “count 5”' 'pgset ‘burst = 1’'
	expect_settings count=5
}
