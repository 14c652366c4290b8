/* SPDX-License-Identifier: GPL-2.0 */
/* Lets the headers in this folder build in the kernel, BPF and user space. */
#ifndef WIRERATE_TYPES_H
#define WIRERATE_TYPES_H

#include <linux/stddef.h>
#include <linux/types.h>

#ifndef __KERNEL__
#include <stdbool.h>
#include <stddef.h>

typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef __u64 u64;
typedef __s32 s32;
typedef __s64 s64;

#define noinline __attribute__((__noinline__))
#define __maybe_unused __attribute__((__unused__))
#define __aligned(bytes) __attribute__((__aligned__(bytes)))
#define READ_ONCE(x) (*(const volatile typeof(x) *)&(x))
#define WRITE_ONCE(x, value) (*(volatile typeof(x) *)&(x) = (value))
#endif

#endif
