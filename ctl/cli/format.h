/* SPDX-License-Identifier: GPL-2.0 */
/* Figures and names as words, for messages, verdicts and renderings alike. */
#ifndef WR_FORMAT_H
#define WR_FORMAT_H

#include "result.h"

/* A string of a result, or "unknown". */
const char *text_of(json_object *o, const char *path);

/* Use the member in the same expression: printf("%s", fmt_ns(t).s). */
struct fmt {
	char s[48];
};

/* A name in a result, quoted for a shell if it needs to be. */
struct fmt word_of(json_object *o, const char *path);

struct fmt fmt_count(double n); /* 1,488,095 */
struct fmt fmt_si(double value, const char *unit); /* 1.488 Mpps */
struct fmt fmt_bytes(double bytes); /* 32 KiB */
struct fmt fmt_ns(double ns); /* 12.3 us */
struct fmt fmt_percent(double percent); /* 99.8% */

/* The figure at @path of @o, with its unit. */
#define BPS(o, path) fmt_si(res_num(o, path), "b/s").s
#define BYTES(o, path) fmt_bytes(round(res_num(o, path))).s
#define COUNT(o, path) fmt_count(res_num(o, path)).s
#define NS(o, path) fmt_ns(res_num(o, path)).s
#define PERCENT(o, path) fmt_percent(res_num(o, path)).s
#define PPS(o, path) fmt_si(res_num(o, path), "pps").s

#endif
