// SPDX-License-Identifier: GPL-2.0
#include <iconv.h>

#include "base/format.h"
#include "base/record.h"

char *format_into(char *room, const char *fmt, ...)
{
	va_list ap;

	va_start(ap, fmt);
	vsnprintf(room, TEXTF_MAX, fmt, ap);
	va_end(ap);
	return room;
}

static __printf(2, 3) struct fmt if_known(double value, const char *fmt, ...)
{
	struct fmt f = { "unknown" };
	va_list ap;

	va_start(ap, fmt);
	if (isfinite(value))
		vsnprintf(f.s, sizeof(f.s), fmt, ap);
	va_end(ap);
	return f;
}

struct fmt fmt_count(double n)
{
	struct fmt digits = if_known(n, "%.0f", n), f = { "" };
	size_t len = strlen(digits.s), at = 0;

	if (!(n >= 0 && n < 1e30))
		return digits;
	for (size_t i = 0; i < len; i++) {
		if (i && (len - i) % 3 == 0)
			f.s[at++] = ',';
		f.s[at++] = digits.s[i];
	}
	return f;
}

struct fmt fmt_counted(double n, const char *noun)
{
	struct fmt f;

	snprintf(f.s, sizeof(f.s), "%.26s %.19s%s", COUNT(n), noun,
		 round(n) == 1 ? "" : "s");
	return f;
}

struct fmt fmt_si(double value, const char *unit)
{
	static const char *const prefix[] = { "", "k", "M", "G", "T" };
	size_t i = 0;
	int decimals;

	for (; value >= 999.95 && i < ARRAY_SIZE(prefix) - 1; i++)
		value /= 1000;
	decimals = value >= 99.995 ? 1 : 2;
	if (value < 9.9995 && (i || (value > 0 && value < 0.1)))
		decimals = 3;
	return if_known(value, "%.*f %s%s", decimals, value, prefix[i], unit);
}

struct fmt fmt_bytes(double bytes)
{
	static const char *const unit[] = { "B", "KiB", "MiB", "GiB", "TiB" };
	size_t i = 0;

	/* A small size that is not a whole number of KiB stays exact. */
	if (bytes < 100000 && fmod(bytes, 1024) != 0)
		return if_known(bytes, "%.0f B", bytes);
	for (; bytes >= 1024 && i < ARRAY_SIZE(unit) - 1; i++)
		bytes /= 1024;
	return if_known(bytes, "%.4g %s", bytes, unit[i]);
}

struct fmt fmt_ns(double ns)
{
	static const char *const unit[] = { "ns", "us", "ms", "s" };
	size_t i = 0;

	for (; ns >= 999.5 && i < ARRAY_SIZE(unit) - 1; i++)
		ns /= 1000;
	return if_known(ns, ns >= 999.5 ? "%.0f %s" : "%.3g %s", ns, unit[i]);
}

struct fmt fmt_percent(double percent)
{
	/* A tie must round alike before and after a result is saved. */
	percent *= 1 + 1e-12;
	/* A loss of one frame in millions must not read as none. */
	if (percent > 0 && percent < 0.1)
		return if_known(percent, "%.2g%%", percent);
	return if_known(percent, "%.1f%%", percent);
}

char *shell_escape(const char *text)
{
	char *escaped = must(calloc(4 * strlen(text) + 1, 1)), *end = escaped;

	for (; *text; text++)
		end = *text == '\'' ? stpcpy(end, "'\\''") :
				      mempcpy(end, text, 1);
	return escaped;
}

char *shell_quote(const char *text)
{
	char *word = shell_escape(text);
	bool plain = *text;

	for (; *text; text++)
		plain &= isalnum((u8)*text) || strchr("_-.,:@%/=+", *text);
	if (!plain)
		set_textf(&word, "'%s'", word);
	return word;
}

struct fmt word_of(const char *name)
{
	char *word = shell_quote(text_of(name));
	struct fmt f = { "NAME" };

	if (strlen(word) < sizeof(f.s))
		snprintf(f.s, sizeof(f.s), "%s", word);
	free(word);
	return f;
}

struct fmt fmt_mac(u64 mac)
{
	struct fmt text;

	for (size_t i = 0; i < 6; i++)
		snprintf(text.s + 3 * i, 4, i < 5 ? "%02x:" : "%02x",
			 (u8)(mac >> (40 - 8 * i)));
	return text;
}

/* The caller says which way to round, so that a bound still holds. */
struct fmt fmt_power(double value, double (*rounding)(double))
{
	double power = floor(log10(value) + 1e-9);
	double digits = rounding(round(value / pow(10, power - 7)) / 1e6) / 10;

	if (!(value > 0))
		return fmt_count(value);
	return if_known(value, "%ge%g", digits < 10 ? digits : 1,
			power + (digits >= 10));
}

struct fmt fmt_figure(double value, const char *unit)
{
	if (!unit)
		return fmt_count(value);
	if (!strcmp(unit, "%"))
		return fmt_percent(value);
	if (!strcmp(unit, "ratio"))
		return fmt_power(value, ceil);
	if (!strcmp(unit, "ns") || !strcmp(unit, "s"))
		return fmt_ns(*unit == 's' ? value * NSEC_PER_SEC : value);
	return fmt_si(value, unit);
}

struct fmt fmt_beside(double value, double mark, const char *unit)
{
	struct fmt f = fmt_figure(value, unit);
	double gap = fabs(value - mark);
	/* Rounding to these moves a figure by less than the gap. */
	int decimals = (int)fmin(fmax(ceil(-log10(1.9 * gap)), 0), 9);

	if (!unit || *unit == 'r' || !(gap > 0) ||
	    strcmp(f.s, fmt_figure(mark, unit).s) != 0)
		return f;
	return if_known(value, "%.*f%s%s", decimals, value,
			*unit == '%' ? "" : " ", unit);
}

struct fmt fmt_time_of_day(u64 unix_ns, bool with_day)
{
	time_t seconds = (time_t)(unix_ns / NSEC_PER_SEC);
	struct fmt f = { "unknown" };
	struct tm tm;

	if (unix_ns && localtime_r(&seconds, &tm))
		strftime(f.s, sizeof(f.s), with_day ? "%F %T %Z" : "%T", &tm);
	return f;
}

size_t utf8_decode(const u8 *s, u32 *code)
{
	static iconv_t decoder;
	size_t left = strnlen((const char *)s, 4), room = sizeof(*code);
	char *from = (char *)s, *to = (char *)code;

	*code = *s;
	if (*s < 0x80)
		return 1;
	decoder = decoder ?: iconv_open("WCHAR_T", "UTF-8");
	if ((intptr_t)decoder != -1)
		iconv(decoder, &from, &left, &to, &room);
	return *code > 0x10ffff ? 0 : from - (char *)s;
}

bool is_control(u32 code)
{
	return code < ' ' || (code >= 0x7f && code < 0xa0) ||
	       (code >= 0x2028 && code <= 0x202e) ||
	       (code >= 0x2066 && code <= 0x2069) || (code | 1) == 0xffff;
}

size_t put_character(FILE *out, const u8 *s, const char *allowed)
{
	u32 code;
	size_t len = utf8_decode(s, &code);

	if (len && (!is_control(code) || strchr(allowed, *s)))
		fwrite(s, 1, len, out);
	else
		fputc('?', out);
	return len ?: 1;
}

/* The value of a variable in front may hold spaces, so no word after it is trusted. */
struct fmt program_of(const char *command)
{
	const char *word = command + strspn(command, " \t'\"");
	const char *end = word + strcspn(word, " \t\n'\"\\=;&|<>()");
	const char *slash = memrchr(word, '/', end - word);
	struct fmt name = { "env" };

	word = slash ? slash + 1 : word;
	if (*end != '=')
		snprintf(name.s, sizeof(name.s), "%.*s", (int)(end - word),
			 word);
	return name;
}
