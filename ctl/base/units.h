/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Text to numbers and addresses. Each parser takes the whole text or refuses
 * it, with a message that quotes it and says what would work. Arithmetic is
 * exact: what does not come to a whole number of the unit is refused.
 */
#ifndef WR_UNITS_H
#define WR_UNITS_H

#include <sched.h>

#include "base/error.h"

#define FOREVER (~0ULL)

/* 1000, 1e6, 1.5M, 4Ki; from @min to @max. */
int parse_count(const char *text, u64 min, u64 max, u64 *count);
/* The same, and 1500B, 32KiB, 1MB. */
int parse_bytes(const char *text, u64 min, u64 max, u64 *bytes);
/* 10, 1.5s, 500ms, 20us, 2m, 1h, 3d; above 0, at most ten years; forever. */
int parse_time(const char *text, u64 *ns);
/* 0, 0%, 0.1%; up to 100%. Any other bare number is ambiguous. */
int parse_percent(const char *text, double *percent);

struct rate {
	enum {
		RATE_MAX,
		RATE_PERCENT,
		RATE_PPS,
		RATE_BPS
	} unit;
	double value;
};

/*
 * max; 50% (above 0, up to 100); 100kpps (0.001pps to 10Gpps, in thousandths);
 * 300M, 1Gbit, 1Gb/s (1 bit/s to 1 Tbit/s, in whole bits).
 */
int parse_rate(const char *text, struct rate *rate);

#define LIST_MAX CPU_SETSIZE

struct list {
	unsigned int n;
	u16 item[LIST_MAX];
};

/* 0,2-3, kept in the order given. Items are below LIST_MAX and may repeat. */
int parse_list(const char *text, struct list *list);

/* Big-endian values of @len bytes. A @len of 0 means that none was given. */
struct range {
	unsigned int len;
	u8 first[16], last[16];
};

/* One value or an inclusive A-B, with A no greater than B. */
int parse_mac_range(const char *text, struct range *range);
/* IPv4 (@len 4) or IPv6 (16). Also a prefix, whose host bits must be 0. */
int parse_ip_range(const char *text, struct range *range);
/* Decimal or 0x numbers up to @max, stored in 4 bytes. */
int parse_number_range(const char *text, u32 max, struct range *range);

#endif
