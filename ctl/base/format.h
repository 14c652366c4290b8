/* SPDX-License-Identifier: GPL-2.0 */
/* Figures and names as words, for messages, verdicts and renderings alike. */
#ifndef WR_FORMAT_H
#define WR_FORMAT_H

#include "base/util.h"

static inline const char *text_of(const char *text)
{
	return text ?: "unknown";
}

/* Returns the length of the character at @s, or 0 if it is malformed or iconv is missing. */
size_t utf8_decode(const u8 *s, u32 *code);
/* Whether a terminal or a page would obey it: a control, or a change of direction. */
bool is_control(u32 code);
/* Writes one character, or '?' for a control that is not among @allowed. Returns its length. */
size_t put_character(FILE *out, const u8 *s, const char *allowed);

/* Formats a short text, which lasts to the end of the block. A longer one is cut. */
#define TEXTF(...) format_into((char[TEXTF_MAX]){}, __VA_ARGS__)
#define TEXTF_MAX 512
__printf(2, 3) char *format_into(char *room, const char *fmt, ...);

/* Use the member in the same expression: printf("%s", fmt_ns(t).s). */
struct fmt {
	char s[48];
};

/* A name, quoted for a shell if it needs to be. */
struct fmt word_of(const char *name);
/* The same of any length, and the text to go between single quotes. Free both. */
char *shell_quote(const char *text);
char *shell_escape(const char *text);
/* The name of the program that a shell would run for @command. */
struct fmt program_of(const char *command);

struct fmt fmt_count(double n); /* 1,488,095 */
struct fmt fmt_counted(double n, const char *noun); /* 1 frame, 2 frames */
struct fmt fmt_si(double value, const char *unit); /* 1.488 Mpps */
struct fmt fmt_bytes(double bytes); /* 32 KiB */
struct fmt fmt_ns(double ns); /* 12.3 us */
struct fmt fmt_percent(double percent); /* 99.8% */
struct fmt fmt_power(double value, double (*rounding)(double)); /* 2.5e-9 */
/* In one of the units that results have: %, ns, s, pps, b/s or ratio; NULL for a count. */
struct fmt fmt_figure(double value, const char *unit);
/* The same, with more digits where it would otherwise read as @mark. */
struct fmt fmt_beside(double value, double mark, const char *unit);
struct fmt fmt_time_of_day(u64 unix_ns,
			   bool with_day); /* in this host's zone */
struct fmt fmt_mac(u64 mac); /* 02:00:00:00:00:01 */

#define BPS(x) fmt_si(x, "b/s").s
#define BYTES(x) fmt_bytes(round(x)).s
#define COUNT(x) fmt_count(x).s
#define COUNTED(x, noun) fmt_counted((double)(x), noun).s
#define FRAMES(x) COUNTED(x, "frame")
#define NS(x) fmt_ns(x).s
#define PERCENT(x) fmt_percent(x).s
#define POWER(x) fmt_power(x, ceil).s
#define PPS(x) fmt_si(x, "pps").s
#define SECONDS(x) fmt_ns((x) * NSEC_PER_SEC).s

#endif
