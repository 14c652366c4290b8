#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# TCP tests, sweeps and "sockets" on loopback. The kernel's own byte counts are
# the witness for ours.
# shellcheck disable=SC2119 # the helpers' options are optional
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"
. "$SELFTESTS/common/loopback.sh"

test_stream_is_counted_by_the_receiver() {
	serve
	tcp --flows 3
	expect_json '.tcp | .bytes > 0 and .bytes == .far.received_bytes and
		.bytes == ([.flows[].bytes] | add) and (.flows | length) == 3 and
		(.goodput_bps * .far.seconds / 8 / .bytes - 1 | fabs) < 1e-9 and
		.bytes <= .far.socket.arrived_bytes and
		.reverse_goodput_bps == null and .latency_ns == null and
		.ceiling_bps == null'
}

test_reverse_and_duplex() {
	serve
	tcp --pattern reverse
	expect_json '.tcp | .near.sent_bytes == 0 and .goodput_bps > 0 and
		.goodput_bps == .reverse_goodput_bps'
	tcp --pattern duplex
	expect_json '.tcp | (.flows | length) == 1 and .bytes > 0 and
		.reverse_bytes > 0 and (.flows[0].near.socket |
		.acked_bytes > 0 and .arrived_bytes > 0)'
}

test_rr_has_both_sizes_and_percentiles() {
	serve
	tcp --pattern rr --size 100,3000
	expect_json '.tcp | .transactions > 0 and
		(.near.sent_bytes / 100 - .transactions | fabs) <= 1 and
		(.near.received_bytes / 3000 - .transactions | fabs) <= 1 and
		(.latency_ns | .min > 0 and .min <= .p50 and .p50 <= .p99 and
			.p99 <= .p999 and .p999 <= .max) and
		.near.load.ns_per_transaction > 0'
	tcp --pattern rr
	expect_json '.tcp | .settings.size_bytes == 1 and .near.cpus == .far.cpus'
}

# Little's law: requests in flight = rate * latency.
test_latency_in_a_burst_is_each_requests_own() {
	serve
	TIME=1 tcp --pattern rr --burst 8 --size 32KiB
	expect_json '.tcp | .transactions_per_second * .latency_ns.mean / 1e9 |
		. > 7 and . < 8.5'
}

test_messages_larger_than_the_buffers_do_not_deadlock() {
	serve
	TIME=1 tcp --pattern rr --burst 4 --size 1MiB --sndbuf 128KiB \
		--rcvbuf 128KiB
	expect_json '.tcp.transactions > 4'
}

test_crr_makes_a_connection_for_each_transaction() {
	serve
	tcp --pattern crr --flows 4 --size 10,20
	expect_json '.tcp | .transactions > 4 and
		.near.socket.samples >= .transactions / 64 - 4 and
		.near.socket.samples <= .transactions + 4 and
		(.near.socket.transmitted_bytes / 10 - .transactions | fabs) <= 4 * 64'
}

test_ipv6() {
	[[ $(</proc/net/if_inet6) == *' lo'* ]] || skip "needs ::1"
	HOST=::1 serve
	HOST='[::1]' tcp
	expect_json '.tcp | .ip_version == 6 and .remote == "::1" and .bytes > 0'
}

test_1024_flows() {
	serve
	ulimit -Sn 256
	TIME=2 tcp --pattern rr --flows 1024
	expect_json '[.tcp.flows[] | select(.transactions > 0 and
		.far.socket.mss_bytes > 0)] | length == 1024'
}

test_socket_options_reach_both_ends() {
	serve
	tcp --pattern duplex --mss 1000 --congestion reno --sndbuf 64KiB \
		--rcvbuf 100KiB --nodelay --sendfile
	expect_json '.tcp | .near, .far | .congestion == "reno" and
		.sndbuf.granted_bytes == 65536 and .sent_bytes > 0 and
		(.socket | .sndbuf_bytes == 131072 and .rcvbuf_bytes == 204800 and
			.mss_bytes == (if .timestamps then 988 else 1000 end))'
	expect_json '.warnings == null'
}

test_zerocopy_admits_to_copying() {
	serve
	tcp --zerocopy
	expect_json '.tcp.near.zerocopy_copied_percent > 50 and
		(.warnings[0] | test("copied"))'
}

test_capped_buffer_shows_what_was_granted() {
	local cap

	read -r cap </proc/sys/net/core/wmem_max
	serve
	tcp --sndbuf $((cap + 1000))
	expect_json ".tcp.near.sndbuf | .asked_bytes == $cap + 1000 and
		.granted_bytes == $cap"
	expect_json '.warnings[0] | test("granted.*wmem_max")'
}

test_start_at_and_a_profile() {
	local at=$((EPOCHSECONDS + 3))

	serve
	printf '%s\n' 'dev = 127.0.0.1' "port = $PORT" 'pattern = rr' \
		'time = 0.1' >"$TMP/profile"
	expect_exit 0 wirerate tcp --profile "$TMP/profile" --start-at $at --json
	expect_json ".start_unix_ns / 1e9 >= $at and .tcp.transactions > 0 and
		.tcp.settings.time_ns == 1e8 and (.verdict.evidence | length) > 0"
	# The wait for the start is in no socket's shares of time.
	expect_json '.tcp | .near, .far | .socket.observed_ns / 1e9 < .seconds + 1'
}

test_warmup_is_left_out() {
	serve
	TIME=0.3 tcp --pattern rr --warmup 1
	expect_json '.tcp | .seconds >= 0.3 and .seconds < 1.3 and
		.transactions == ([.intervals[].transactions] | add)'
}

test_intervals_add_up() {
	serve
	expect_exit 0 wirerate tcp 127.0.0.1 --port "$PORT" --time 1 --flows 2 \
		--interval 0.25 --json-stream
	# shellcheck disable=SC2016 # jq expands its own variables
	expect_equal "$("$JQ" '.[-1].tcp as $all | .[:-1] | length >= 2 and
		$all.bytes == (map(.flows[].far.received_bytes) | add) and
		all(.bytes <= .far.received_bytes) and
		all(.flows[] | .near.socket.cwnd_segments > 0 and
			.far.socket.rcvbuf_bytes > 0)' -s "$TMP/stdout")" true
}

# The kernel's own flag keeps what it said of the burst, which pacing held back.
test_slow_writer_after_a_burst_is_named() {
	python3 -IS - >"$TMP/port" <<-END &
		import socket, threading, time
		listener = socket.create_server(("127.0.0.1", 0))
		listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG, 200)
		writer = socket.create_connection(listener.getsockname())
		reader = listener.accept()[0]
		threading.Thread(target=reader.recv, daemon=True,
		                 args=(60 << 20, socket.MSG_WAITALL)).start()
		SO_MAX_PACING_RATE = 47
		writer.setsockopt(socket.SOL_SOCKET, SO_MAX_PACING_RATE, 200 << 20)
		writer.sendall(bytes(8 << 20))
		time.sleep(0.2)
		print(listener.getsockname()[1], flush=True)
		for _ in range(1000):
		    time.sleep(0.02)
		    writer.sendall(bytes(1))
	END
	wait_for has_text "$TMP/port" '[0-9]+'
	expect_exit 0 wirerate sockets --port "${BASH_REMATCH[0]}" --time 0.5 --json
	expect_json '.verdict.limit == "sender-application" and
		.sockets[0].socket.app_limited_percent > 50'
}

# into_head COMMAND...: its progress goes to a reader that takes one line.
into_head() {
	"$@" tcp 127.0.0.1 --port "$PORT" --interval 0.02 --time "$TIME" \
		--save "$TMP/result" 2>&1 | head -n 1 || true
}

test_a_run_ends_with_the_reader_of_its_progress() {
	serve
	TIME=forever into_head timeout -s KILL 20 env --default-signal=HUP wirerate
	expect_json '.ok and .tcp.bytes > 0' "$TMP/result"
	TIME=0.3 into_head nohup wirerate
	expect_json '.ok and .tcp.seconds >= 0.3' "$TMP/result"
	wirerate tcp 127.0.0.1 --port "$PORT" --interval 0.02 --time 0.3 \
		--json >"$TMP/result" 2>&-
	expect_json '.ok and .tcp.seconds >= 0.3' "$TMP/result"
}

test_threads_are_pinned() {
	local cpu

	serve
	[[ $(</proc/self/status) =~ Cpus_allowed_list:[^$'\n']*[^0-9]([0-9]+)$'\n' ]]
	cpu=${BASH_REMATCH[1]}
	start_tcp --flows 4 --cpus "$cpu,$cpu,$cpu"
	(($(grep -lP "^Cpus_allowed_list:\t$cpu$" /proc/"$PID"/task/*/status |
		wc -l) >= 3))
}

# batch_threads OPTION...: how many the client has, during a test.
batch_threads() {
	start_tcp "$@"
	ps -Lo class= "$PID" | awk '$1 == "B" { n++ } END { print n + 0 }'
	kill -INT "$PID"
	finish 1
}

test_only_a_receiver_of_small_writes_waits_its_turn() {
	serve
	expect_equal "$(batch_threads --pattern reverse --size 1448)" 1
	expect_equal "$(batch_threads --pattern reverse)" 0
	expect_equal "$(batch_threads --size 1448)" 0
}

test_text_fits_the_terminal() {
	local line

	serve
	for line in '--flows 20 --pattern duplex' '--pattern crr' \
		'--sweep size=1KiB-4KiB'; do
		# shellcheck disable=SC2086 # several options
		expect_exit 0 wirerate tcp 127.0.0.1 --port "$PORT" -t 0.5 --verbose $line
		expect_match 'goodput.*Far end.*busiest'
		expect_no_match $'[^\n]{81}'
	done
}

test_interrupt_keeps_the_figures() {
	serve
	start_tcp
	kill -INT "$PID"
	finish 1
	expect_json '.error.message == "interrupted" and
		(.tcp | .goodput_bps > 0 and .counted_by == "receiver")'
}

test_size_sweep() {
	serve
	TIME=0.05 tcp --pattern rr --sweep size=512-2KiB,1MiB
	expect_json '.sweep | [.points[].value] == [512, 768, 1024, 1536, 2048,
		1048576] and all(.points[]; .settings.size_bytes == .value and
		.message_ns > 0 and (.dip | type) == "boolean")'
	expect_match 'size 768 B'
}

test_other_sweeps() {
	serve
	TIME=0.05 tcp --sweep flows=1-5
	expect_json '[.sweep.points[].flows | length] == [1, 2, 4, 5]'
	TIME=0.05 tcp --sweep mss=212,1012
	expect_json '[.sweep.points[].near.socket.mss_bytes] == [200, 1000]'
	TIME=0.05 tcp --sweep buffers=64KiB-128KiB --reuse
	expect_json '[.sweep.points[].far.socket.rcvbuf_bytes] ==
		[131072, 262144]'
	TIME=0.05 tcp --sweep cpus=0 --peer-cpus 0,0
	expect_json '[.sweep.points[] | .near.cpus + .far.cpus] ==
		[[0, 0], [0, 0]]'
}

# Only a reused connection remembers the buffer that large messages grew.
test_reuse_keeps_the_connection() {
	local grown='[.sweep.points[].far.socket.rcv_space_bytes] | .[1] >= .[0]'

	serve
	tcp --pattern rr --burst 3 --sweep size=4MiB,7 --reuse
	expect_json "$grown"
	expect_json '.sweep.points[1] |
		(.near.received_bytes / 7 - .transactions | fabs) <= 3'
	tcp --pattern rr --burst 3 --sweep size=4MiB,7
	expect_json "$grown | not"
}

test_bad_input_is_refused() {
	local want options

	serve
	while read -r want options; do
		# shellcheck disable=SC2086 # several options
		expect_refusal "$want" wirerate tcp 127.0.0.1 --port "$PORT" \
			$options
	done <<-'END'
		'4097'		--flows 4097
		'0'		--size 0
		'1,000'		--pattern rr --size 1,000
		'2,3'		--pattern rr --size 1,2,3
		two.sizes	--size 1,2
		--burst		--burst 2
		'bulk'		--pattern bulk
		'nonesuch'	--congestion nonesuch
		CPU.1023	--cpus 1023
		CPU.1023	--peer-cpus 1023
		not.both	--sendfile --zerocopy
		backwards	--sweep size=9-1
		'ttl=1'		--sweep ttl=1
		256.points	--sweep cpus=0-999
		--sweep.sets	--sweep flows=1,2 --flows 3
		--reuse		--reuse
		--reuse		--sweep mss=200,400 --reuse
		forever		--sweep flows=1,2 --time forever
		'rr'		--iperf3 --pattern rr
		no.network.port	--irq-cpus 0
	END
	expect_refusal "'127.1'" wirerate tcp 127.1
}

# iperf3_server: sets SERVER and PORT.
iperf3_server() {
	free_port
	iperf3 -s -B 127.0.0.1 -p "$PORT" --forceflush "$@" >"$TMP/iperf3.log" &
	SERVER=$!
	wait_for is_bound
}

is_bound() {
	[[ $(ss -Hltn "sport = $PORT") ]]
}

test_iperf3_server_agrees_on_the_bytes() {
	iperf3_server --one-off --json
	tcp --iperf3 --flows 3 --mss 1012
	wait "$SERVER"
	expect_json ".tcp | .counted_by == \"receiver\" and .bytes > 0 and
		.near.socket.mss_bytes == 1000 and [.flows[].bytes] ==
		$(json '[.end.streams[].receiver.bytes]' "$TMP/iperf3.log")"
}

test_the_other_kind_of_server_is_named() {
	iperf3_server
	expect_exit 1 wirerate tcp 127.0.0.1 --port "$PORT"
	expect_match 'answers as iperf3 does, so add --iperf3'
	serve
	expect_exit 1 wirerate tcp 127.0.0.1 --port "$PORT" --iperf3
	expect_match "for 'wirerate serve', leave out --iperf3"
}

test_iperf3_reverse_sweep() {
	iperf3_server
	tcp --iperf3 --pattern reverse --sweep flows=1,2
	expect_json '.sweep.points | length == 2 and
		all(.bytes > 0 and .far.sent_bytes >= .bytes)'
}

test_iperf3_busy_and_then_lost() {
	iperf3_server
	start_tcp --iperf3
	expect_exit 1 wirerate tcp 127.0.0.1 --port "$PORT" --iperf3
	expect_match 'busy'
	kill -9 "$SERVER"
	finish 1
	expect_json '(.error.message | test("iperf3 server")) and
		(.tcp | .goodput_bps > 0 and .counted_by == "acks")'
}

test_interval_with_no_packets() {
	iperf3_server
	start_tcp --iperf3
	kill -STOP "$SERVER"
	wait_for has_text "$TMP/started.err" ' 0.00 b/s'
	kill -CONT "$SERVER"
	kill -INT "$PID"
	finish 1
	expect_json 'any(.tcp.intervals[]; .bytes == 0 and .goodput_bps == 0)'
}

# The stopped reader's window closes, and the kernel's timers must show it.
test_sockets_sees_another_process() {
	local client

	iperf3_server
	iperf3 -c 127.0.0.1 -p "$PORT" -t 60 >"$TMP/client.log" --forceflush &
	client=$!
	wait_for has_text "$TMP/client.log" 'bits/sec'
	expect_exit 0 wirerate sockets --port "$PORT" --time 0.3 --json
	expect_json ".sockets | length == 4 and .[1].goodput_bps > 0 and
		any(.pid == $client and .process == \"iperf3\" and
		.remote == \"127.0.0.1:$PORT\" and .send_bps > 1e6)"

	kill -STOP "$SERVER"
	sleep 0.5
	expect_exit 0 wirerate sockets --port "$PORT" --time 0.5 --json
	expect_json 'any(.sockets[].socket; .rwnd_limited_percent > 90 and
		.sndbuf_full_percent > 90) and
		any(.sockets[].socket; .unread_bytes > 10000)'
	expect_exit 0 wirerate sockets --port "$PORT" --time 0.2
	expect_match "iperf3 \($client\).*waiting .*the peer.s window"
}

# The kernel gives root as the owner of a connection that awaits accept().
test_sockets_knows_no_user_before_accept() {
	local fd

	serve
	kill -STOP "$SERVER"
	defer kill -CONT "$SERVER"
	exec {fd}<>"/dev/tcp/127.0.0.1/$PORT"
	expect_exit 0 wirerate sockets --port "$PORT" --time 0.02 --json
	exec {fd}>&-
	expect_json "[.sockets[].uid] | sort == [null, $EUID]"
}
