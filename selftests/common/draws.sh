# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # lib.sh reads "deferred"
#
# For the exams, whose one case takes a draw for each seed.

# Runs a function, and then undoes what it deferred.
scoped() (
	deferred=()
	trap finish_case EXIT
	"$@"
)

# Prints each seed of $SEEDS, such as 1-19,40.
seeds() {
	local range

	for range in ${SEEDS//,/ }; do
		seq "${range%-*}" "${range#*-}"
	done
}
