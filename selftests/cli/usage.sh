#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The command line. No port that is named here exists, so nothing is sent.
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"

PORT=no-such-port0

expect_narrow() {
	expect_no_match $'[^\n]{81}' "$OUT"
}

test_help_has_examples() {
	local command

	expect_exit 0 wirerate --help
	expect_match 'send.*recv.*status.*stop'
	expect_narrow
	for command in send recv status stop; do
		expect_exit 0 wirerate $command --help
		expect_match "wirerate $command"
		expect_narrow
	done
	expect_exit 0 wirerate send --help
	expect_match 'wirerate send eth[0-9].* --'
}

test_version() {
	expect_exit 0 wirerate --version
	expect_match '^wirerate [0-9]+\.[0-9]+' "$OUT"
}

test_bad_values_are_quoted() {
	local option value

	while read -r option value; do
		expect_refusal "'[^']*$value" wirerate send "$PORT" \
			--dst-mac "$MAC1" "$option" "$value"
		expect_equal "$OUT" ""
	done <<-END
		--rate 1Q
		--rate 1,5G
		--rate 10MB
		--rate 0
		--count -1
		--count 0
		--count 1.5
		--count 99999999999999999999
		--time 5parsecs
		--time 0
		--size 63
		--size 64x
		--burst 0
		--cpus 3-1
		--queues x
		--engine warp
		--max-loss 101%
		--interval never
		--src-mac 02:00:00:00:00
		--dst 198.18.0.300
		--dst 198.18.2
		--src 198.18.0.9-198.18.0.1
		--dst-port 70000
		--src-port 9-
	END
}

test_bad_usage_is_named() {
	expect_exit 2 wirerate
	expect_refusal "'sned'" wirerate sned
	expect_refusal "'--colour" wirerate send "$PORT" --colour
	expect_refusal "--rate" wirerate send "$PORT" --rate
	expect_exit 2 wirerate send --dst-mac "$MAC1"
	expect_exit 2 wirerate recv
	expect_exit 2 wirerate stop
	expect_refusal "'first'" wirerate stop first
	expect_refusal "'extra'" wirerate status extra
}

# What would otherwise come to light only after the first trial.
test_studies_check_before_they_begin() {
	expect_refusal "--cpus: 'x'" wirerate validate "$PORT" --to absent1 --cpus x
	expect_refusal '--rsh needs a host' wirerate compare "$PORT" --to absent1 --rsh ssh
	expect_refusal "'$PORT' is the near port" wirerate compare "$PORT" --to "$PORT"
}

test_unknown_port_is_named() {
	expect_refusal "$PORT" wirerate send "$PORT" --dst-mac "$MAC1"
	expect_refusal "$PORT" wirerate recv "$PORT"
}

test_errors_are_one_json_document() {
	local where

	for where in "--json --rate 1Q" "--rate 1Q --json"; do
		# shellcheck disable=SC2086 # three words
		expect_exit 2 wirerate send $PORT $where
		expect_equal "$(json '[.schema, .command, .ok]')" \
			'[1,"send",false]'
		expect_json '.error.message | contains("1Q")'
	done
}

test_text_stays_text() {
	expect_exit 2 wirerate send "$PORT" --json --rate $'"\\\e[2J\xff%s%n'
	expect_json '.error.message | contains("%s%n")'
	iconv -f UTF-8 -t UTF-8 "$TMP/stdout"
	expect_exit 2 wirerate send "$PORT" --rate $'\e[2J'
	expect_no_match $'\e'
	expect_exit 2 wirerate send "$(printf '%0100000d' 0)" --dst-mac "$MAC1"
}
