/* SPDX-License-Identifier: GPL-2.0 */
/* Everything that depends on the kernel's version. */
#ifndef WR_COMPAT_H
#define WR_COMPAT_H

#include <linux/version.h>

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 1, 0)
#error "wirerate's module needs Linux 6.1 or later. TCP tests work without it."
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 12, 0)
#include <asm/unaligned.h>
#else
#include <linux/unaligned.h>
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 6, 0)
#define wr_dump_attrs(cb) (genl_dumpit_info(cb)->attrs)
#else
#define wr_dump_attrs(cb) (genl_info_dump(cb)->attrs)
#endif

/* Spares a buffer the zeroing that a hardened kernel gives every local. */
#ifndef __uninitialized
#if __has_attribute(__uninitialized__)
#define __uninitialized __attribute__((__uninitialized__))
#else
#define __uninitialized
#endif
#endif

#endif
