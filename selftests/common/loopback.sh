# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2119 # the variables are for the suites
#
# Servers of a case's own, on free ports of loopback.

ROGUE=$SELFTESTS/common/rogue.py

# has_text FILE REGEX: leaves the match in BASH_REMATCH.
has_text() {
	[[ -e $1 && $(<"$1") =~ $2 ]]
}

# serve OPTION...: sets SERVER and PORT. HOST may name ::1.
# shellcheck disable=SC2120
serve() {
	: >"$TMP/serve.log"
	wirerate serve --bind "${HOST:-127.0.0.1}" --port 0 "$@" \
		2>"$TMP/serve.log" &
	SERVER=$!
	defer expect_sound_server
	wait_for has_text "$TMP/serve.log" 'listening on [^ ]*:([0-9]+)'
	PORT=${BASH_REMATCH[1]}
}

# A session that dies of a fault leaves the listener running.
expect_sound_server() {
	expect_no_match 'Sanitizer|runtime error' "$(<"$TMP/serve.log")"
}

# tcp OPTION...: a short test against the server, which must succeed. A loaded
# machine may keep an end from its CPU for all of so short a time. The program then
# rightly fails and says so, and is given longer.
tcp() {
	local time

	for time in "${TIME:-0.2}" 1 5; do
		run wirerate tcp "${HOST:-127.0.0.1}" --port "$PORT" --time "$time" --json "$@"
		[[ $OUT =~ "nothing arrived within"|"the test itself was held up" ]] || break
		note "an end was kept from its CPU in a test of $time s"
	done
	expect_equal "$STATUS" 0
}

# start_tcp OPTION...: returns once a test of a minute has reported progress.
start_tcp() {
	start tcp 127.0.0.1 --port "$PORT" --time 60 --interval 0.1 --json "$@"
	wait_for has_text "$TMP/started.err" 'b/s'
}

# A port on which a server of ours has just stopped listening.
free_port() {
	serve
	kill "$SERVER"
	wait "$SERVER"
}
