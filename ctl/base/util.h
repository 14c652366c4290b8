/* SPDX-License-Identifier: GPL-2.0 */
/* Types, clocks and memory for the whole controller. */
#ifndef WR_UTIL_H
#define WR_UTIL_H

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

#include <wirerate/rate.h>

#define NSEC_PER_USEC 1000ULL
#define NSEC_PER_MSEC 1000000ULL
#define NSEC_PER_SEC 1000000000ULL

#define ARRAY_SIZE(a) (sizeof(a) / sizeof(*(a)))
#define container_of(p, type, member) \
	((type *)((char *)(p) - offsetof(type, member)))
#define DIV_ROUND_UP(n, d) (((n) + (d) - 1) / (d))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
#define __cleanup(fn) __attribute__((cleanup(fn)))
#define __printf(f, a) __attribute__((format(printf, f, a)))
#define __cacheline __attribute__((aligned(64)))

static inline u32 gcd(u32 a, u32 b)
{
	while (b) {
		u32 rest = a % b;

		a = b;
		b = rest;
	}
	return a;
}

static inline u64 clock_ns(clockid_t clock)
{
	struct timespec ts;

	clock_gettime(clock, &ts);
	return ts.tv_sec * NSEC_PER_SEC + ts.tv_nsec;
}

static inline u64 now_ns(void)
{
	return clock_ns(CLOCK_MONOTONIC);
}

static inline double to_seconds(double ns)
{
	return ns / NSEC_PER_SEC;
}

static inline struct timespec to_timespec(u64 ns)
{
	return (struct timespec){
		.tv_sec = (time_t)(ns / NSEC_PER_SEC),
		.tv_nsec = (long)(ns % NSEC_PER_SEC),
	};
}

/* For names that should differ from run to run; not for secrets. */
static inline u64 random_u64(void)
{
	u64 value;

	return getrandom(&value, sizeof(value), GRND_INSECURE) > 0 ? value :
								     now_ns();
}

/* A ratio with nothing below the line is unknown. */
static inline double ratio(double above, double below)
{
	return below > 0 ? above / below : NAN;
}

/*
 * For allocations of a small, bounded size. Anything whose size the user or
 * a peer chooses is allocated with a check and an error instead.
 */
static inline void *must(void *allocated)
{
	if (!allocated) {
		fputs("wirerate: out of memory\n", stderr);
		_Exit(1);
	}
	return allocated;
}

/* Lengthens a plain array of @n items by one, and points at that. */
#define vector_add(v, n) \
	((v) = must(reallocarray(v, (n) + 1, sizeof(*(v)))), &(v)[(n)++])

/* For __cleanup(): these release a variable as it goes out of scope. */
static inline void closep(const int *fd)
{
	if (*fd >= 0)
		close(*fd);
}

static inline void fclosep(FILE **file)
{
	if (*file)
		fclose(*file);
}

/* Takes a descriptor out of such a variable, so that it stays open. */
static inline int take_fd(int *fd)
{
	int taken = *fd;

	*fd = -1;
	return taken;
}

/* In a function like printf(), the text that its arguments make. The caller frees it. */
#define format_args(fmt)                                \
	({                                              \
		char *formatted;                        \
		va_list ap;                             \
		va_start(ap, fmt);                      \
		if (vasprintf(&formatted, fmt, ap) < 0) \
			formatted = NULL;               \
		va_end(ap);                             \
		(char *)must(formatted);                \
	})

static inline u64 be_get(const u8 *p, unsigned int len)
{
	u64 value = 0;

	while (len--)
		value = value << 8 | *p++;
	return value;
}

static inline void be_put(u8 *p, unsigned int len, u64 value)
{
	for (; len--; value >>= 8)
		p[len] = (u8)value;
}

#endif
