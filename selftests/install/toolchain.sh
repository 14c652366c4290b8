#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Building the module for kernels unlike the lab's: too old, or built with clang.
# shellcheck disable=SC2016 # make expands its own variables
. "$(dirname "$0")/../lib.sh"

make_module() {
	run env -u LLVM -u MAKEFLAGS make module BUILD="$TMP/build" "$@"
}

# Headers whose build only says which toolchain it was asked for.
# stub_headers CONFIG-LINE
stub_headers() {
	mkdir -p "$TMP"/kernel/include/{config,generated}
	echo '#define UTS_RELEASE "6.12.0"' >"$TMP/kernel/include/generated/utsrelease.h"
	echo "$1" >"$TMP/kernel/include/config/auto.conf"
	echo 'all modules: ; @echo "LLVM is <$(LLVM)>"' >"$TMP/kernel/Makefile"
}

# What DKMS does with its file, and by default.
# shellcheck disable=SC2034 # dkms.conf reads them
dkms_build() (
	kernel_source_dir=$TMP/kernel dkms_tree=$TMP MAKE=()
	# shellcheck source=/dev/null
	. dkms.conf
	unset LLVM
	eval "${MAKE[0]:-make -C $kernel_source_dir}"
)

# The headers are 6.12's, but for their version.
test_old_kernel_gets_one_plain_error() {
	local headers version=include/generated/uapi/linux/version.h

	headers=$(realpath "$WIRERATE_CACHE/kernels/6.12/headers")
	mkdir -p "$TMP/kernel/include"
	ln -s "$headers"/{Makefile,Module.symvers,arch,scripts,tools} "$TMP/kernel"
	ln -s "$headers/include/config" "$TMP/kernel/include"
	cp -r "$headers/include/generated" "$TMP/kernel/include"
	rm "$TMP/kernel/$version"
	sed "/define LINUX_VERSION_CODE/s/[0-9]\+/$((6 << 16 | 19))/" \
		"$headers/$version" >"$TMP/kernel/$version"
	make_module KDIR="$TMP/kernel" PATCHLEVEL=0
	expect_equal "$STATUS" 2
	expect_match 'error: [^'$'\n'']*needs Linux 6.1 or later.*compilation terminated'
	expect_equal "$(grep -c 'error:' <<<"$ERR")" 1
}

test_clang_kernel_is_built_with_llvm() {
	stub_headers CONFIG_CC_IS_CLANG=y
	make_module KDIR="$TMP/kernel"
	expect_match 'LLVM is <1>'
	make_module KDIR="$TMP/kernel" LLVM=-16
	expect_match 'LLVM is <-16>'
	expect_match 'LLVM is <1>' "$(dkms_build)"
}

test_gcc_kernel_is_not() {
	stub_headers CONFIG_CC_IS_GCC=y
	make_module KDIR="$TMP/kernel"
	expect_match 'LLVM is <>'
	expect_match 'LLVM is <>' "$(dkms_build)"
}

# DKMS builds only for the releases that match, by bash's =~.
test_dkms_skips_old_kernels() {
	local kernel_source_dir=$TMP release

	# shellcheck source=/dev/null
	. dkms.conf
	for release in 6.1.0-18-amd64 6.1-rc1 6.8.0-31-generic 6.12.9 7.0.0 10.0.1; do
		expect_match "$BUILD_EXCLUSIVE_KERNEL" $release
	done
	for release in 4.19.0 5.15.0-106-generic 5.16.1 6.0.19 6.0.0-6.1; do
		expect_no_match "$BUILD_EXCLUSIVE_KERNEL" $release
	done
}

# flags_with_libbpf VERSION
flags_with_libbpf() {
	printf '%s\n' 'Name: libbpf' 'Description: a stand-in' "Version: $1" >"$TMP/libbpf.pc"
	expect_exit 0 env -u MAKEFLAGS PKG_CONFIG_PATH="$TMP" make -s cflags
}

test_old_libbpf_leaves_xdp_out() {
	flags_with_libbpf 0.5.0
	expect_match 'libbpf 0.7 or later'
	expect_no_match XDP_OBJECT
	flags_with_libbpf 0.7.0
	expect_match XDP_OBJECT
}
