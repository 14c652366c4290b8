# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The commands that the README and the recipes show. Each case takes its own
# from their text, and cli/documented-commands.sh fails if one is left over.

# Prints each line of a code block, but for blocks that name a language.
# commands_in FILE...
commands_in() {
	awk '
		/^```/ { fenced = !fenced; quoted = fenced && /^```./; next }
		!quoted && NF && (fenced || /^(    |\t)/) {
			sub(/^[ \t]+/, "")
			if (!seen[$0]++)
				print
		}' "$@"
}

# Prints the case that runs the command; nothing if there is none.
# runner_of FILE COMMAND
runner_of() {
	case $1:$2 in
	README.md:wirerate\ *) echo study/compare:readme_commands ;;
	docs/recipes.md:*--mesh*) echo raw/switches:mesh_of_four_loses_nothing ;;
	docs/recipes.md:*--to\ eth3*) echo raw/switches:swapped_cables_are_named ;;
	docs/recipes.md:*--to\ eth0*) echo raw/switches:plug_loops_one_port ;;
	docs/recipes.md:*--frame-bits*) echo raw/switches:carriers_service ;;
	docs/recipes.md:*--gateway*) echo study/gateways:failover_is_timed_as_ping_sees_it ;;
	docs/recipes.md:wirerate\ *) echo study/compare:recipes ;;
	docs/reports.md:wirerate\ *) echo study/compare:reports ;;
	docs/devices.md:*--profile*) echo study/devices:recipe_two_classes ;;
	docs/devices.md:*--vlan*) echo study/devices:recipe_trunk ;;
	docs/devices.md:*--tests*) echo study/devices:recipe_policer ;;
	docs/devices.md:*--one-way* | docs/devices.md:*tcp*.254) echo study/devices:recipe_nat ;;
	docs/devices.md:wirerate\ *) echo study/devices:recipe_router ;;
	docs/time.md:*--probe*) echo study/probe:commands_in_the_docs ;;
	docs/time.md:wirerate\ *) echo raw/timeline:commands_in_the_docs ;;
	docs/*:wirerate\ *) echo study/compare:tasks ;;
	*:make\ *) echo install/make-install:uninstall_undoes_install ;;
	README.md:scripts/lab\ *) echo cli/documented-commands:lab_example ;;
	*:scripts/demo) echo cli/documented-commands:demo ;;
	*:scripts/test) echo cli/documented-commands:ci_runs_the_tests ;;
	esac
}

DOCS=(README.md docs/{recipes,devices,time,reports,traffic,compare,validate,tcp,inspect}.md)

# Sets COMMANDS to those of the calling case, of which there must be some.
take_commands() {
	local file command

	COMMANDS=()
	for file in "${DOCS[@]}"; do
		while read -r command; do
			[[ $(runner_of "$file" "$command") != "$SUITE:${FUNCNAME[1]#test_}" ]] ||
				COMMANDS+=("$command")
		done < <(commands_in "$file")
	done
	((${#COMMANDS[@]})) || fail "the docs have no command for this case"
}
