#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Help, manual and completion keep step; old results open; installing undoes.
. "$(dirname "$0")/lib.sh"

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
	expect_exit 2 wirerate validate --tset x
	expect_match "did you mean '--tests'|unknown option '--tset'"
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
	local make=(make -s BUILD="${BUILD:-build}" DESTDIR="$TMP/root" PREFIX=/opt/x
		KDIR="$WIRERATE_CACHE/kernels/6.12/headers")

	"${make[@]}" install
	expect_exit 0 "$TMP/root/opt/x/bin/wirerate" --version
	expect_match 'ExecStart=/opt/x/bin/wirerate serve' "$(cat "$TMP"/root/opt/x/lib/systemd/*/*)"
	expect_match 'man8/wirerate.8' "$(find "$TMP/root")"
	expect_match '/6.12[^/]*/updates/wirerate.ko' "$(find "$TMP/root")"
	"${make[@]}" uninstall
	expect_equal "$(find "$TMP/root" -type f)" ''
}
