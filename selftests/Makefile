# SPDX-License-Identifier: GPL-2.0
#
# For kselftest's own runner, in a guest:
#
#   scripts/lab --host-access make -C selftests run_tests [TEST_PROGS=raw/send.sh]
#
# That runner exits 0 whatever happens; scripts/test does not.

WIRERATE_CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/wirerate

TEST_PROGS := $(sort $(shell awk '/^[a-z]/ { print $$1 ".sh" }' suites))
TEST_FILES := lib.sh suites

# The runner finds "settings" by itself only inside the kernel's tree.
export kselftest_override_timeout := $(shell sed -n 's/^timeout=//p' settings)

include $(WIRERATE_CACHE)/tools/kselftest/lib.mk
