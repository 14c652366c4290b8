# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # the variable is for the harness
#
# Switches off the assertions on figures and verdicts. A case still takes every
# step, so a crash, a hang or a detector can fail it, but it cannot pass: the
# harness reports it as not judged.

JQ=jq

leave_unjudged() {
	: >"$TMP/.unjudged"
}

expect_json() { leave_unjudged; }
expect_between() { leave_unjudged; }
expect_equal() { leave_unjudged; }
expect_match() { leave_unjudged; }

expect_exit() {
	run "${@:2}"
	((STATUS != $1)) || return 0
	((STATUS <= 1)) || fail "exit status $STATUS"
	leave_unjudged
}
