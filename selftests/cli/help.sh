#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The help, the manual and completion agree, and slips get a suggestion.
. "$(dirname "$0")/../lib.sh"

# Prints what the last word would be completed to.
completions() {
	# shellcheck source=/dev/null
	. "$ROOT/dist/completion.bash"
	COMP_WORDS=(wirerate "$@") COMP_CWORD=$#
	_wirerate
	echo "${COMPREPLY[*]}"
}

test_manual_explains_every_command_and_limit() {
	local name manual names

	make -s manual BUILD="$TMP"
	manual=$(sed 's/\\-/-/g; s/\\f.//g; s/\\&//g' "$TMP/wirerate.8")
	names=$(jq -r '.["$defs"].verdict.properties.limit.enum[] // empty' docs/result.schema.json)
	expect_match 'link.*undetermined' "$names"
	for name in $(completions '') $names; do
		expect_match $'\n'"([a-z-]+, )*${name}[,"$'\n]' "$manual"
	done
}

test_completion_has_every_option() {
	local command option tables

	expect_match 'send .*import-pktgen' "$(completions '')"
	for command in $(completions ''); do
		for option in $(completions "$command" --); do
			echo "${option#--}"
		done
	done >"$TMP/offered"
	# The tables themselves are the witness.
	tables=$(find ctl -name '*.[ch]' -exec cat {} + | tr -d ' \t\n\134' |
		grep -o 'OPT("[^"]*' | cut -c6- | sort -u)
	expect_equal "$(grep -vx help "$TMP/offered" | sort -u)" "$tables"
}

test_help_leaves_out_what_a_command_has_no_use_for() {
	expect_exit 0 wirerate serve --help
	expect_no_match '--(html|junit|csv|interval)|Reports:'
	expect_exit 0 wirerate validate --help
	expect_no_match '--interval'
	expect_match '--verbose.*--junit'
	# They are still accepted, so the refusal is of something else.
	expect_exit 2 wirerate validate absent0 --to absent1 --interval 1
	expect_match "no port 'absent"
	expect_exit 0 wirerate limits --verbose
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

# Each row: the hint, and a command line that is refused as it is read.
test_hints_name_what_does_it_or_nothing() {
	local hint words

	while IFS='|' read -r hint words; do
		# shellcheck disable=SC2086 # several words
		expect_exit 2 wirerate $words
		expect_match "; $hint" "$ERR"
	done <<-'END'
		did you mean --pattern duplex|tcp --duplex
		did you mean --pattern duplex|tcp --bidir
		did you mean --pattern reverse|tcp -R
		did you mean --flows|tcp --parallel 4
		did you mean --warmup|tcp --omit 2
		did you mean --timing poisson|send --poisson
		did you mean --rate|send --pps 100
		did you mean --once|serve -1
		did you mean --rate|tcp -b 1G
		did you mean --src|tcp -B 192.0.2.7
		did you mean --dscp|tcp --tos 184
		send has it, and tcp does not|tcp --ramp 1G
		send has it, and recv does not|recv --size 64
		'wirerate tcp --help' lists them|tcp --udp
		'wirerate tcp --help' lists them|tcp -o
		'wirerate send --help' lists them|send --mac x
		'wirerate --help' lists them|flood
	END
}

test_a_rate_with_no_unit_gets_a_warning() {
	expect_exit 2 wirerate send absent0 --to absent1 --rate 100 --json
	expect_json '.warnings | length == 1 and (.[0] | test("100.0 b/s.*100pps.*100%"))'
	# It is shown before the run too.
	expect_match '100pps' "$ERR"
	expect_exit 2 wirerate send absent0 --to absent1 --rate 1k --ramp 5000 --json
	expect_json '.warnings | length == 1 and (.[0] | test("--ramp.*5000pps.*5000M"))'
	expect_exit 2 wirerate limits --link 1000
	expect_match 'needs a unit.*1000M' "$ERR"
	expect_exit 0 wirerate limits --link 1000M
	expect_equal "$ERR" ''
}

# Prints rules.c as the table of the docs.
rules_as_rows() {
	sed -zE 's/,\n\t +/,/g' ctl/judge/diagnosis/rules.c |
		sed -nE 's/^\tRULE\((.*)\),$/\1/p' | tr -d ' ' | awk -F, '{
		limit = tolower($1); needs = ""
		gsub(/_/, "-", limit)
		for (i = 6; i <= NF; i++)
			needs = needs (i > 6 ? ", " : "") $i
		gsub(/IS\(|\)/, "", needs); gsub(/NOT\(/, "not ", needs)
		printf "| `%s` | %s | %s | %s | %s |\n", limit, tolower($2), $3, needs,
			$4 == "NOTHING" ? "" : tolower($4)
	}'
}

test_docs_have_the_rules_and_the_limits() {
	local limit

	expect_between "$(rules_as_rows | wc -l)" 20 100
	# shellcheck disable=SC2016 # those are Markdown's quotes
	diff <(rules_as_rows) <(grep -E '^\| `[a-z-]+` \| (raw|tcp|both) \|' docs/verdicts.md)
	while read -r limit; do
		grep -q "^| \`$limit\` | [A-Z\`]" docs/verdicts.md || fail "no row for '$limit'"
	done < <(grep '^LIMIT' ctl/model/limits.h | cut -d'"' -f2 | grep -v undetermined)
}
