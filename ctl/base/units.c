// SPDX-License-Identifier: GPL-2.0
#include "base/format.h"
#include "base/units.h"

#define DIGITS_MAX 24
#define EXPONENT_MAX 1000
#define BILLION 1000000000ULL
#define DAY_NS (86400 * NSEC_PER_SEC)

/* Stands for digits * 10^exponent * factor, of the unit that follows. */
struct number {
	unsigned __int128 digits;
	int exponent;
	u64 factor;
	const char *unit;
};

struct unit {
	const char *name;
	u64 factor;
};

enum fit {
	FITS,
	FRACTION,
	TOO_LARGE
};

/* The two-letter prefixes come first, so that "Ki" is not read as "k". */
static const struct unit prefixes[] = {
	{ "Ki", 1ULL << 10 }, { "Mi", 1ULL << 20 },    { "Gi", 1ULL << 30 },
	{ "Ti", 1ULL << 40 }, { "k", 1000 },	       { "M", 1000000 },
	{ "G", BILLION },     { "T", 1000 * BILLION },
};

static const struct unit time_units[] = {
	{ "", NSEC_PER_SEC },	      { "ns", 1 },
	{ "us", NSEC_PER_USEC },      { "ms", NSEC_PER_MSEC },
	{ "s", NSEC_PER_SEC },	      { "sec", NSEC_PER_SEC },
	{ "m", 60 * NSEC_PER_SEC },   { "min", 60 * NSEC_PER_SEC },
	{ "h", 3600 * NSEC_PER_SEC }, { "d", DAY_NS },
};

/* @names has a bar on both sides of each name. */
static bool one_of(const char *unit, const char *names)
{
	return !strchr(unit, '|') && strcasestr(names, TEXTF("|%s|", unit));
}

/* Moves @p past a mantissa and returns how many digits it had. */
static int read_digits(const char **p, struct number *n)
{
	bool point = false;
	int count = 0;

	for (;; ++*p) {
		if (**p == '.' && !point && isdigit((u8)(*p)[1])) {
			point = true;
			continue;
		}
		if (!isdigit((u8) * *p))
			return count;
		n->digits = n->digits * 10 + (**p - '0');
		n->exponent -= point;
		count++;
	}
}

static int read_number(const char *text, const char *examples, struct number *n)
{
	const char *p = text;
	int digits;

	*n = (struct number){ .factor = 1 };
	if (strchr(text, ','))
		return refuse("'%s' is ambiguous: a comma may mark decimals or "
			      "thousands; write it without, as in %s",
			      text, examples);
	if (*p == '-' && isdigit((u8)p[1]))
		return refuse("'%s' is negative; try %s", text, examples);
	digits = read_digits(&p, n);
	if (!digits)
		return refuse("'%s' is not a number; try %s", text, examples);
	if (digits > DIGITS_MAX)
		return refuse("'%s' has too many digits; try %s", text,
			      examples);
	if ((*p == 'e' || *p == 'E') &&
	    isdigit((u8)p[1 + (p[1] == '-' || p[1] == '+')])) {
		char *end;
		long power = strtol(p + 1, &end, 10);

		if (power < -EXPONENT_MAX || power > EXPONENT_MAX)
			return refuse("'%s' is out of range; try %s", text,
				      examples);
		n->exponent += (int)power;
		p = end;
	}
	n->unit = p + (*p == ' ' && p[1]);
	return 0;
}

static void read_prefix(struct number *n)
{
	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
		size_t len = strlen(prefixes[i].name);

		if (!strncasecmp(n->unit, prefixes[i].name, len)) {
			n->factor = prefixes[i].factor;
			n->unit += len;
			return;
		}
	}
}

/* @value becomes @n times @scale, if that is whole and at most @max. */
static enum fit evaluate(const struct number *n, u64 scale, u64 max, u64 *value)
{
	unsigned __int128 v;

	if (__builtin_mul_overflow(n->digits, n->factor, &v) ||
	    __builtin_mul_overflow(v, scale, &v))
		return TOO_LARGE;
	for (int e = n->exponent; e < 0; e++, v /= 10)
		if (v % 10)
			return FRACTION;
	for (int e = n->exponent; e > 0 && v <= max; e--)
		v *= 10;
	if (v > max)
		return TOO_LARGE;
	*value = v;
	return FITS;
}

static int unknown_unit(const char *text, const char *examples)
{
	return refuse("'%s' has an unknown unit; try %s", text, examples);
}

static int parse_whole(const char *text, const char *units,
		       const char *examples, u64 min, u64 max, u64 *out)
{
	struct number n;
	enum fit fit;
	u64 value;

	if (read_number(text, examples, &n))
		return ERR_REFUSED;
	read_prefix(&n);
	if (!one_of(n.unit, units))
		return unknown_unit(text, examples);
	fit = evaluate(&n, 1, max, &value);
	if (fit == FRACTION)
		return refuse("'%s' is not a whole number; try %s", text,
			      examples);
	if (fit == TOO_LARGE || value < min)
		return refuse("'%s' is out of range; use %llu to %llu", text,
			      min, max);
	*out = value;
	return 0;
}

int parse_count(const char *text, u64 min, u64 max, u64 *count)
{
	return parse_whole(text, "||", "1000, 1e6 or 1.5M", min, max, count);
}

int parse_bytes(const char *text, u64 min, u64 max, u64 *bytes)
{
	return parse_whole(text, "||B|byte|bytes|", "1500, 1.5k or 32KiB", min,
			   max, bytes);
}

int parse_time(const char *text, u64 *ns)
{
	static const char examples[] = "10s, 1.5s, 500ms, 2m or forever";
	struct number n;
	enum fit fit;
	size_t i = 0;
	u64 value;

	if (!strcasecmp(text, "forever")) {
		*ns = FOREVER;
		return 0;
	}
	if (read_number(text, examples, &n))
		return ERR_REFUSED;
	while (strcasecmp(n.unit, time_units[i].name) != 0)
		if (++i == ARRAY_SIZE(time_units))
			return unknown_unit(text, examples);
	fit = evaluate(&n, time_units[i].factor, 3653 * DAY_NS, &value);
	if (fit == FRACTION)
		return refuse("'%s' is not a whole number of nanoseconds; "
			      "use fewer decimals",
			      text);
	if (fit == TOO_LARGE || !value)
		return refuse("'%s' is out of range; use 1ns to ten years, "
			      "or forever",
			      text);
	*ns = value;
	return 0;
}

int parse_percent(const char *text, double *percent)
{
	static const char examples[] = "0, 0.1% or 99%";
	struct number n;
	u64 value;

	if (read_number(text, examples, &n))
		return ERR_REFUSED;
	if (!one_of(n.unit, "||%|"))
		return unknown_unit(text, examples);
	if (!*n.unit && n.digits)
		return refuse("'%s' is ambiguous: it may be a fraction or a "
			      "percentage; add a %% sign",
			      text);
	if (evaluate(&n, BILLION, 100 * BILLION, &value) != FITS)
		return refuse("'%s' is out of range; use 0%% to 100%%, with at "
			      "most nine decimals",
			      text);
	*percent = (double)value / BILLION;
	return 0;
}

static const struct rate_unit {
	const char *names, *range;
	u64 steps, max;
} rate_units[] = {
	[RATE_PERCENT] = { "|%|",
			   "more than 0% and at most 100% (nine decimals)",
			   BILLION, 100 },
	[RATE_PPS] = { "|pps|p/s|fps|", "0.001pps to 10Gpps, in thousandths",
		       1000, 10 * BILLION },
	[RATE_BPS] = { "||b|bps|b/s|bit|bits|bit/s|bits/s|",
		       "1bit to 1Tbit, in whole bits a second", 1,
		       1000 * BILLION },
};

/* The one place where letter case matters: many tools read "B" as bytes. */
static bool means_bytes(const char *unit)
{
	return one_of(unit, "|byte|bytes|byte/s|bytes/s|") ||
	       (*unit == 'B' && one_of(unit, "|B|Bps|B/s|"));
}

int parse_rate(const char *text, struct rate *rate)
{
	static const char examples[] = "max, 50%, 100kpps, 300M or 1.5Gbit";
	const struct rate_unit *u = &rate_units[RATE_PERCENT];
	struct number n;
	u64 value;

	if (!strcasecmp(text, "max")) {
		*rate = (struct rate){ .unit = RATE_MAX };
		return 0;
	}
	if (read_number(text, examples, &n))
		return ERR_REFUSED;
	if (!strchr(n.unit, '%'))
		read_prefix(&n);
	if (means_bytes(n.unit))
		return refuse("'%s' is ambiguous: it reads as bytes, and rates "
			      "count bits; write bits, as in 80Mbit for 10MB/s",
			      text);
	while (!one_of(n.unit, u->names))
		if (++u == rate_units + ARRAY_SIZE(rate_units))
			return unknown_unit(text, examples);
	if (evaluate(&n, u->steps, u->max * u->steps, &value) != FITS || !value)
		return refuse("'%s' is out of range; use %s, or max", text,
			      u->range);
	rate->unit = u - rate_units;
	rate->value = (double)value / (double)u->steps;
	return 0;
}
