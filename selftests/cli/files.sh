#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What becomes of the files that a command writes, and of those that were there.
# shellcheck disable=SC2119 # the helpers' options are optional
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/loopback.sh"

SAMPLE=$SELFTESTS/formats/1.1-send.json
FILES=(--save a.json --html a.html --csv a.csv --junit a.xml)

# Enters a folder that has an old file of each kind.
among_old_files() {
	local file

	mkdir "$TMP/files"
	cd "$TMP/files"
	for file in a.{json,html,csv,xml}; do
		echo "old $file" >"$file"
	done
}

# expect_old SUFFIX
expect_old() {
	local file

	for file in a.{json,html,csv,xml}; do
		expect_equal "$(<"$file$1")" "old $file"
	done
}

test_stdout_is_a_stream() {
	local name

	cd "$TMP"
	seq 1000 >all.csv
	for name in /dev/stdout - all.csv /proc/self/fd/1; do
		wirerate report "$SAMPLE" --csv $name >>all.csv 2>err
	done
	wirerate report "$SAMPLE" --csv /dev/fd/5 5>>all.csv
	expect_equal "$(head -n 1000 all.csv)" "$(seq 1000)"
	# Five times a heading and two ports, and none of the text.
	expect_equal "$(wc -l <all.csv)" 1015
	expect_match 'Limit: ' "$(<err)"
	expect_exit 2 wirerate report "$SAMPLE" --csv - --json
	expect_exit 2 wirerate report "$SAMPLE" --csv - --html /dev/stdout
	wirerate report "$SAMPLE" --csv /dev/null --html /dev/null --json >/dev/null
}

test_usage_error_touches_nothing() {
	local words

	among_old_files
	for words in 'tcp 127.0.0.1 --time x' 'tcp 127.0.0.1 --rsh ssh' 'tcp a0 --to bad/name' \
		'tcp 127.0.0.1 --sweep flows=1 --time forever' 'sockets --link 1000'; do
		# shellcheck disable=SC2086 # several words
		expect_exit 2 wirerate $words "${FILES[@]}"
		expect_no_match 'no port'
		expect_old ''
	done
	expect_equal "$(find . -type f | wc -l)" 4
}

test_refusal_leaves_no_old_outcome() {
	among_old_files
	expect_exit 2 wirerate tcp absent0 --to absent1 "${FILES[@]}"
	expect_equal "$(echo a.*)" "a.csv.prev a.html.prev a.json.prev a.xml.prev"
	expect_old .prev
	echo old >b.html
	expect_exit 2 wirerate report absent.json --html b.html
	expect_equal "$(echo b.*)" b.html.prev
}

test_old_file_is_kept_until_a_run_finishes() {
	among_old_files
	chmod 600 a.json
	free_port
	for _ in 1 2; do
		expect_exit 1 wirerate tcp 127.0.0.1 --port "$PORT" "${FILES[@]}"
		expect_old .prev
		expect_json '.ok == false and .unfinished' "$PWD/a.json"
	done
	expect_match 'onnect' "$(<a.csv)"
	# A run that misses its mark has finished.
	serve
	expect_exit 1 wirerate tcp 127.0.0.1 --port "$PORT" --time 0.1 \
		--pattern rr --max-latency 1ns "${FILES[@]}"
	expect_equal "$(find . -type f | sort | xargs)" "./a.csv ./a.html ./a.json ./a.xml"
	expect_equal "$(stat -c %a a.json)" 600
}

test_link_still_leads_to_its_file() {
	among_old_files
	ln -s files/a.html ../latest.html
	expect_exit 2 wirerate report absent.json --html ../latest.html
	expect_exit 0 wirerate report "$SAMPLE" --html ../latest.html
	[[ -L ../latest.html && ! -e a.html.prev ]]
	expect_match '<html' "$(<a.html)"
}

test_file_that_is_read_is_not_taken_for_an_old_one() {
	cp "$SAMPLE" "$TMP/a.prev"
	expect_exit 2 wirerate report "$TMP/a.prev" --html "$TMP/a"
	cmp "$SAMPLE" "$TMP/a.prev"
}

# Each file is the old one, or that is kept and the new one is whole.
expect_nothing_lost() {
	local file

	for file in a.{json,html,csv,xml}; do
		[[ -e $file && $(<"$file") == "old $file" ]] && continue
		[[ -e $file && $(<"$file") != *"had not ended"* ]] ||
			expect_equal "$(<"$file.prev")" "old $file"
		[[ -e $file ]] || continue
		case $file in
		*.json) jq -e '.ok != (.unfinished // false)' "$file" ;;
		*.html) expect_match '</html>$' "$(<"$file")" ;;
		*) "$SELFTESTS/common/read_back.py" "$file" ;;
		esac
	done
}

# The command is killed as it enters each of its calls that changes a file.
test_kill_at_any_stage_loses_nothing() {
	local call n kills=0 empty=0

	serve
	for call in rename unlink fsync; do
		for ((n = 1; ; n++)); do
			[[ $call != unlink ]] || ((n < 5 || n % 9 == 4)) || continue
			cd "$TMP" && rm -rf files
			among_old_files
			run env ASAN_OPTIONS=detect_leaks=0 strace -o /dev/null -e "trace=/^$call" \
				-e "inject=/^$call:signal=KILL:when=$n" wirerate tcp 127.0.0.1 \
				--port "$PORT" --time 10ms --sweep flows=1 "${FILES[@]}"
			expect_nothing_lost
			# On a loaded machine nothing may arrive in so short a test.
			if ((STATUS == 1 && ++empty < 100)); then
				n=$((n - 1))
				continue
			fi
			((STATUS == 137)) || break
			((++kills))
		done
		expect_equal "$STATUS" 0
	done
	expect_between $kills 20 100
}

test_no_secret_is_recorded() {
	local rsh

	among_old_files
	for rsh in 'false -p SECRET ssh' "/bin/false -p 'it'\\''s SECRET'" \
		'env PASS="a SECRET" false' 'PASS=SECRET false' 'false SECRET | x'; do
		echo "rsh = $rsh" >profile
		run wirerate tcp absent0 --to far:eth0 --profile profile --json "${FILES[@]}"
		expect_no_match SECRET
		run wirerate sockets --rsh "$rsh" --json
		expect_no_match SECRET
		run wirerate tcp absent0 --to far:eth0 "--rsh=$rsh" --json \
			--wirerate-path 'sudo TOKEN=SECRET wirerate'
		expect_no_match SECRET
	done
	expect_json '.options | .rsh == "false" and .["wirerate-path"] == "sudo"'
}

test_secret_of_an_older_result_is_not_passed_on() {
	cd "$TMP"
	jq '.options.rsh = "sshpass -p SECRET ssh" |
		.command_line += " --rsh \u0027sshpass -p SECRET ssh\u0027"' "$SAMPLE" >old.json
	expect_exit 0 wirerate report old.json "$SAMPLE" --json --html a.html --junit a.xml
	expect_no_match SECRET "$OUT$(<a.html)$(<a.xml)"
	expect_json '.results[0].options.rsh == "sshpass"'
}

test_controls_stay_text() {
	local LC_ALL=C.UTF-8 name json

	name=$(printf 'a\e[2Jb\u202ec\u009bd\u2066e')

	cd "$TMP"
	jq --arg name "$name" '.ports[0].dev = $name | .note = $name' "$SAMPLE" >a.json
	for json in '' --json; do
		expect_exit 0 wirerate report a.json --note "$name" $json --csv a.csv \
			--html a.html --junit a.xml
		expect_no_match "[${name//[][a-e2J]/}]" "$OUT$ERR$(cat a.{csv,html,xml})"
	done
	expect_equal "$(json .note)" "$name"
}
