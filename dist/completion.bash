# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Commands and options come from --help, so they are always the program's own.

# Fills COMPREPLY with the lines of stdin that begin with $1. Unlike compgen -W
# it expands nothing, so a port's name stays text.
_wirerate_offer() {
	local word

	while read -r word; do
		[[ $word != "$1"* ]] || COMPREPLY+=("$(printf %q "$word")")
	done
}

_wirerate() {
	local word=${COMP_WORDS[COMP_CWORD]} last=${COMP_WORDS[COMP_CWORD - 1]}
	local program=${COMP_WORDS[0]} command=${COMP_WORDS[1]} help value=''

	COMPREPLY=()
	if ((COMP_CWORD == 1)); then
		_wirerate_offer "$word" < <("$program" --help |
			sed -n '/^Commands:/,/^$/s/^  \([a-z][a-z-]*\).*/\1/p')
		return
	fi
	help=$("$program" "$command" --help)
	if [[ $last =~ ^-[-a-zA-Z0-9]+$ ]]; then
		[[ $help =~ \ $last(,\ --[-a-z]+)?\ ([A-Z]+) ]] && value=${BASH_REMATCH[2]}
	fi
	if [[ $value == FILE || (-z $value && $word != -* && ${help%%$'\n'*} == *FILE*) ]]; then
		compopt -o default 2>/dev/null
	elif [[ -z $value && $word == -* ]]; then
		_wirerate_offer "$word" < <(echo --help &&
			sed -n 's/^  \(-.,\|   \) \(--[-a-z0-9]*\).*/\2/p' <<<"$help")
	elif [[ $last == --to || (-z $value && ${help%%$'\n'*} == *DEV*) ]]; then
		_wirerate_offer "$word" < <(sed -n 's/^ *\([^ :]*\):.*/\1/p' /proc/net/dev | grep -vx lo)
	fi
}

complete -F _wirerate wirerate
