#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Input just past each documented limit is refused, in little memory and time.
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/loopback.sh"

# With 100 MB and a second of CPU, which the sanitizers' build would not fit in.
capped() (
	ulimit -v 100000 -t 1
	exec "${BUILD:-build}/wirerate" "$@"
)

# past STATUS REGEX ARGUMENT...
past() {
	expect_exit "$1" capped "${@:3}"
	expect_match "$2"
}

# repeat COUNT TEXT
repeat() {
	awk -v n="$1" -v text="$2" 'BEGIN { while (n--) printf "%s", text }'
}

test_limits_of_traffic() {
	local send=(send absent0 --dst-mac 02:00:00:00:00:02)

	past 2 NUL "${send[@]}" --profile /dev/zero
	past 2 '1 MiB' "${send[@]}" --profile <(yes '')
	past 2 '4096 bytes' import-pktgen <(yes | tr -d '\n')
	past 2 '4096 arguments' send absent{0..4096}
	past 2 '64 operands' "${send[@]}" absent{1..64}
	past 2 '256 streams' "${send[@]}" --profile <(printf '[s%d]\n' {0..256})
	past 2 '64 streams' "${send[@]}" --profile <(printf '[s%d]\n' {0..64})
	past 2 '16 labels' "${send[@]}" --mpls "$(repeat 16 16,)16"
	past 2 'to 16384' "${send[@]}" --size 16385
	past 2 '64 sizes' "${send[@]}" --size "$(repeat 64 64,)64"
	past 2 '16384 is the most' "${send[@]}" --size 64:16384,65:1
	past 2 10Gpps "${send[@]}" --rate 10.001Gpps
	past 2 1Tbit "${send[@]}" --rate 1001G
	past 2 'to 1000000' "${send[@]}" --burst 1000001
	past 2 'ten years' "${send[@]}" --time 3654d
}

test_limits_of_reports() {
	past 2 '4,000 operands' report absent{0..4000}
	past 2 '24 levels' report <(repeat 25 '[')
	past 2 '128 MiB' report <(yes '')
	# Its start would take more memory than there is.
	echo "[$(repeat 200000 '{},')" >"$TMP/large"
	past 1 'out of memory' report "$TMP/large"
	truncate -s 129M "$TMP/large"
	past 2 '128 MiB' report "$TMP/large"
	# Braces count wherever they are, and in a string they cost the test nothing.
	past 2 '1 GiB of memory' report <(echo "\"$(repeat 700000 '{{')")
}

# Prints a message of the control protocol, whose body is on stdin.
message() {
	/usr/bin/python3 -c 'import sys; body = sys.stdin.buffer.read()
sys.stdout.buffer.write(len(body).to_bytes(4, "big") + body)'
}

test_limits_of_tcp_and_peers() {
	past 2 'to 4096' tcp absent0 --to absent1 --flows 4097
	past 2 'to 16777216' tcp absent0 --to absent1 --size 16777217
	past 2 'to 256' serve --stdio --max-clients 257

	repeat 65537 ' ' | message >"$TMP/request"
	past 1 'at most 65536' serve --stdio <"$TMP/request"
	echo -n "$(repeat 12 '{"a":')1$(repeat 12 '}')" | message >"$TMP/request"
	past 1 garbled serve --stdio <"$TMP/request"

	"$ROGUE" answer 01000001 >"$TMP/port" &
	wait_for has_text "$TMP/port" '[0-9]+'
	past 1 'at most 16777216' tcp 127.0.0.1 --port "${BASH_REMATCH[0]}"
}
