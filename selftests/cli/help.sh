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
	tables=$(find ctl -name '*.[ch]' -exec cat {} + | tr -d ' \t\n\134' |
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
