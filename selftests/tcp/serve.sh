#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The control protocol on loopback: each side facing a faulty other.
# shellcheck disable=SC2119 # the helpers' options are optional
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"
. "$SELFTESTS/common/loopback.sh"

TEST='"pattern":"stream","burst":1,"size_bytes":1,"reverse_size_bytes":1'
TEST+=',"warmup_ns":0'

sessions() {
	echo "$(<"/proc/$SERVER/task/$SERVER/children")"
}

has_no_session() {
	[[ -z $(sessions) ]]
}

# fake_server REPLY: sets PORT.
fake_server() {
	: >"$TMP/port"
	"$ROGUE" answer "$1" >"$TMP/port" &
	wait_for has_text "$TMP/port" '[0-9]+'
	PORT=${BASH_REMATCH[0]}
}

# expect_failure REGEX OPTION...: one document, whose error matches.
expect_failure() {
	expect_exit 1 wirerate tcp 127.0.0.1 --port "$PORT" --json "${@:2}"
	expect_json ".ok == false and (.error.message | test(\"$1\"))"
}

test_closed_port() {
	free_port
	expect_failure "port $PORT: Connection refused.*wirerate serve"
}

test_other_version() {
	fake_server '{"ok":false,"protocol":3}'
	expect_failure 'version 3, .* version 2'
	serve
	"$ROGUE" raw "$PORT" \
		"0000001b$(printf '{"op":"hello","protocol":9}' | od -An -tx1)"
	wait_for has_text "$TMP/serve.log" 'version 9'
}

test_other_service() {
	fake_server "$(printf 'SSH-2.0\r\n' | od -An -tx1)"
	expect_failure "does not answer as 'wirerate serve'.*SSH-"
}

test_lost_server_leaves_the_figures_so_far() {
	serve
	start_tcp
	kill -9 "$SERVER"
	finish 1
	expect_json '(.error.message | test("lost the far end")) and
		(.tcp | .goodput_bps > 0 and (.intervals | length) > 0)'
}

test_silent_server_is_given_up() {
	serve
	start_tcp --pattern rr
	# shellcheck disable=SC2046 # one id
	kill -STOP $(sessions)
	wait_for 30 is_gone "$PID"
	finish 1
	expect_json '(.error.message | test("went silent")) and
		.tcp.transactions > 0'
}

test_several_clients_up_to_the_limit() {
	serve --max-clients 2
	start_tcp --pattern rr
	tcp
	wirerate tcp 127.0.0.1 --port "$PORT" --pattern rr --time 60 \
		--interval 0.1 2>"$TMP/second" &
	wait_for has_text "$TMP/second" 'b/s'
	expect_failure 'busy'
}

test_killed_client_frees_its_place() {
	serve --max-clients 1
	start_tcp --pattern reverse
	kill -9 "$PID"
	wait_for has_no_session
	tcp
}

has_dropped() {
	[[ $(grep -ac 'dropped the client' "$TMP/serve.log") == "$1" ]]
}

test_garbled_and_silent_clients_are_dropped() {
	local bytes

	serve
	# Nothing, half a message, too long, not JSON, not an object, too deep.
	for bytes in '' 000000097b ffffffff 00000002ff00 000000025b5d \
		"00000040$(printf '5b%.0s' {1..64})"; do
		"$ROGUE" raw "$PORT" "$bytes" >>"$TMP/rogues" &
	done
	wait_for has_text "$TMP/rogues" '(connected.*){6}'
	tcp
	wait_for has_dropped 6
	wait_for has_no_session
	has_dropped 6
}

# Sessions share the log. This kind of socket keeps each write apart.
test_log_is_written_in_whole_lines() {
	expect_exit 0 /usr/bin/python3 - <<-'END'
		import socket, subprocess
		ours, log = socket.socketpair(type=socket.SOCK_SEQPACKET)
		ours.settimeout(20)
		server = subprocess.Popen(
		    "wirerate serve --bind 127.0.0.1 --port 0".split(), stderr=log)
		try:
		    print(ours.recv(4096))
		finally:
		    server.terminate()
		    server.wait()
	END
	expect_match '^b.listening on 127.0.0.1:[0-9]+\\n.$' "$OUT"
}

test_requests_are_bounded_and_ordered() {
	serve
	expect_exit 0 "$ROGUE" ask "$PORT" '{"op":"tcp-go"}' '{"op":"tcp-stop"}' \
		'{"op":"tcp-open"}' '{"op":7}' \
		"{\"op\":\"tcp-open\",\"test\":{$TEST,\"flows\":4097}}" \
		"{\"op\":\"tcp-open\",\"test\":{$TEST,\"flows\":1,\"data_port\":80}}" \
		"{\"op\":\"tcp-open\",\"test\":{$TEST,\"flows\":1}}" \
		'{"op":"tcp-accept","count":2}' \
		"{\"op\":\"tcp-prepare\",\"test\":{$TEST,\"flows\":9}}"
	expect_equal "$("$JQ" 'if .ok then "+" else "-" end' -j "$TMP/stdout")" \
		+------+--
	tcp
}

test_time_is_bounded() {
	serve --max-time 1
	expect_refusal max-time wirerate tcp 127.0.0.1 --port "$PORT" --time 2
	expect_failure 'lost the far end' --time forever --pattern rr
}

test_listener_has_no_privilege() {
	serve
	expect_match $'CapEff:\t0+\n' "$(<"/proc/$SERVER/status")"
	expect_exit 0 "$ROGUE" ask "$PORT" '{"op":"tcp-port","dev":"nonesuch"}' \
		'{"op":"tcp-settle"}' '{"op":"raw-port","dev":"nonesuch"}'
	expect_equal "$(grep -c 'only over ssh' "$TMP/stdout")" 3
}

# Sets PORT to that of a relay on 127.0.0.1 to the server on 127.0.0.2. As behind a
# NAT pool, each connection comes from another address.
forward() {
	: >"$TMP/forward"
	"$ROGUE" forward "$PORT" >"$TMP/forward" &
	wait_for has_text "$TMP/forward" '[0-9]+'
	PORT=${BASH_REMATCH[0]}
}

test_data_follows_the_control_connection_through_nat() {
	local pattern

	HOST=127.0.0.2 serve --once
	forward
	tcp --sweep flows=1,70 --congestion reno --rcvbuf 100KiB --pattern duplex
	expect_json '.warnings == null and all(.sweep.points[]; .bytes > 0 and
		.reverse_bytes > 0 and .far.congestion == "reno" and
		.far.rcvbuf.granted_bytes == 102400)'
	wait "$SERVER"

	HOST=127.0.0.2 serve
	forward
	for pattern in rr crr; do
		tcp --pattern $pattern --flows 3 --size 10,20
		expect_json '.tcp | .transactions > 3 and
			(.far.received_bytes / 10 - .far.transactions | fabs) <= 3'
	done
	expect_json '.warnings[0] | test("hands each connection")'
}

test_a_data_port_that_is_out_of_reach_is_done_without() {
	local data

	free_port
	data=$PORT
	HOST=127.0.0.2 serve
	forward
	tcp --data-port "$data"
	expect_json ".tcp.bytes > 0 and
		(.warnings[0] | test(\"$data: Connection refused.*own port\"))"
}

test_a_data_connection_needs_its_own_tests_key() {
	serve
	expect_exit 0 "$ROGUE" keys "$PORT" \
		"{\"op\":\"tcp-open\",\"keyed\":true,\"test\":{$TEST,\"flows\":1}}"
	expect_equal "$OUT" $'altered: closed\nstale: closed\nown: taken'
}

test_once() {
	serve --once
	tcp
	wait_for is_gone "$SERVER"
	wait "$SERVER"
}

test_taken_port_and_bad_address() {
	serve
	expect_exit 1 wirerate serve --bind 127.0.0.1 --port "$PORT"
	expect_match 'already in use'
	expect_refusal "'127.0.1'" wirerate serve --bind 127.0.1
}

# The pipe stays open, as an ssh connection does when its cable is cut.
test_stdio_lease_runs_out() {
	mkfifo "$TMP/in"
	exec 7<>"$TMP/in"
	printf '\0\0\0\033{"op":"hello","protocol":2}' >&7
	expect_exit 1 timeout 20 sh -c "wirerate serve --stdio <$TMP/in >$TMP/out"
	expect_match 'went silent'
	grep -qa '"ok":true' "$TMP/out"
}
