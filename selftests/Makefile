# SPDX-License-Identifier: GPL-2.0
#
# For kselftest's own runner, in a guest: scripts/lab make -C selftests run_tests
# That runner exits 0 whatever happens; scripts/test does not.

WIRERATE_CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/wirerate

TEST_PROGS := $(filter-out lib.sh,$(wildcard *.sh))
TEST_FILES := lib.sh suites

include $(WIRERATE_CACHE)/tools/kselftest/lib.mk
