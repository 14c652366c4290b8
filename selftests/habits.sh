#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Help, manual, completion and docs keep step; old results open; limits hold;
# installing undoes.
. "$(dirname "$0")/lib.sh"
. "$SELFTESTS/common/docs.sh"
. "$SELFTESTS/common/loopback.sh"

# Prints what the last word would be completed to.
completions() {
	# shellcheck source=/dev/null
	. "$ROOT/dist/completion.bash"
	COMP_WORDS=(wirerate "$@") COMP_CWORD=$#
	_wirerate
	echo "${COMPREPLY[*]}"
}

test_manual_and_completion_have_every_option() {
	local command option section tables

	scripts/lib/make-manual wirerate dist/wirerate.8.scd | scdoc |
		sed 's/\\-/-/g; s/\\f.//g; s/\\&//g' >"$TMP/manual"
	expect_match 'send .*import-pktgen' "$(completions '')"
	for command in $(completions ''); do
		section=$(awk -v c="$command" '/^\.S[SH]/ { on = $2 == c } on' "$TMP/manual")
		for option in $(completions "$command" --); do
			[[ $option == --help ]] || expect_match $'[ \n]'"$option"$'[ \n]' "$section"
			echo "${option#--}"
		done
	done >"$TMP/offered"
	# The tables themselves are the witness.
	tables=$(find ctl -name '*.c' -exec cat {} + | tr -d ' \t\n\134' |
		grep -o 'OPT("[^"]*' | cut -c6- | sort -u)
	expect_equal "$(grep -vx help "$TMP/offered" | sort -u)" "$tables"
}

test_completion_of_values() {
	local ports

	ports=$(sed -n 's/^ *\([^ :]*\):.*/\1/p' /proc/net/dev | { grep -vx lo || true; } | xargs)
	expect_equal "$(completions send '')" "$ports"
	expect_equal "$(completions compare a --to '')" "$ports"
	expect_equal "$(completions send --rate '')" ''
	expect_equal "$(completions send --dup)" --duplex
}

test_help_fits_and_has_no_colour() {
	local command

	for command in --help $(completions ''); do
		expect_exit 0 wirerate "$command" --help
		expect_no_match $'\e|[^\n]{81}'
	done
}

test_slips_get_a_suggestion() {
	expect_exit 2 wirerate snd
	expect_match "did you mean 'send'"
	expect_exit 2 wirerate help sned
	expect_match "did you mean 'send'"
	expect_exit 2 wirerate sned --help
	expect_match "did you mean 'send'"
	expect_exit 2 wirerate validate --tsets x
	expect_match "did you mean '--tests'"
	expect_exit 2 wirerate send -rate 1G
	expect_match "'-rate'.*did you mean '--rate'"
	expect_exit 2 wirerate send --dst-mak x
	expect_match "did you mean '--dst-mac'"
}

test_saved_formats_still_open() {
	local file

	/usr/bin/python3 "$SELFTESTS/common/conform.py" "$SELFTESTS"/formats/*.json
	for file in "$SELFTESTS"/formats/*.json; do
		expect_exit 0 wirerate report "$file" --html "$TMP/page.html"
		expect_match '[0-9] [kMG]?(b/s|pps)'
	done
	# It is read whole before its port, which does not exist, is looked for.
	expect_exit 2 wirerate send --profile "$SELFTESTS/formats/1.0-streams.conf"
	expect_match "no .*'?absent0"
}

test_schema_notices_a_wrong_result() {
	jq '.ports[0].tx.frames = "5"' "$SELFTESTS/formats/1.0-send.json" >"$TMP/bad"
	expect_exit 1 /usr/bin/python3 "$SELFTESTS/common/conform.py" "$TMP/bad"
}

test_versions_agree() {
	local version

	version=$(wirerate --version)
	grep -qx "PACKAGE_VERSION=${version#* }" dkms.conf
	expect_match "^wirerate .${version#* }. " "$(<debian/changelog)"
}

test_uninstall_undoes_install() {
	local command

	take_commands
	export MAKEFLAGS="s -- BUILD=${BUILD:-build} DESTDIR=$TMP/root PREFIX=/opt/x"
	MAKEFLAGS+=" KDIR=$WIRERATE_CACHE/kernels/6.12/headers"
	# Nothing outside DESTDIR is written, so that takes no privilege.
	for command in "${COMMANDS[@]}"; do
		expect_exit 0 sh -ec "${command//sudo /}"
	done
	expect_exit 0 "$TMP/root/opt/x/bin/wirerate" --version
	expect_match 'ExecStart=/opt/x/bin/wirerate serve' "$(cat "$TMP"/root/opt/x/lib/systemd/*/*)"
	expect_match 'man8/wirerate.8' "$(find "$TMP/root")"
	expect_match '/6.12[^/]*/updates/wirerate.ko' "$(find "$TMP/root")"
	make uninstall
	expect_equal "$(find "$TMP/root" -type f)" ''
}

test_every_documented_command_is_run() {
	local file command runner

	for file in "${DOCS[@]}"; do
		while read -r command; do
			runner=$(runner_of "$file" "$command")
			[[ $runner ]] ||
				fail "no test runs '$command' of $file; see common/docs.sh"
			grep -q "^${runner%:*}\s" "$SELFTESTS/suites"
			sed -n "/^test_${runner#*:}()/,/^}/p" "$SELFTESTS/${runner%:*}.sh" |
				grep take_commands >/dev/null || fail "$runner does not take its commands"
		done < <(commands_in "$file")
	done
}

test_ci_runs_the_tests() {
	take_commands
	expect_match "exec .*/${COMMANDS[*]}\"\$" "$(<.ci/run)"
}

test_demo() {
	take_commands
	expect_exit 0 "${COMMANDS[@]}"
	expect_match '100.0% of the line.*Limit: link.*Limit: bus'
}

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
	past 2 '1024 operands' report absent{0..1024}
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

[[ ${TEST_DEEP:-} ]] || unset -f test_demo
