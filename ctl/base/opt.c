// SPDX-License-Identifier: GPL-2.0
#include "base/format.h"
#include "base/opt.h"

/* A flag has a value only in a profile. */
int opt_flag(const struct opt *opt, const char *text, void *to)
{
	static const char *const words[] = { "no",  "yes", "false", "true",
					     "off", "on",  "0",	    "1" };

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		if (!strcasecmp(text ?: "yes", words[i])) {
			*(bool *)to = i % 2;
			return 0;
		}
	}
	return refuse("'%s' is neither yes nor no", text);
}

int opt_text(const struct opt *opt, const char *text, void *to)
{
	if (!*text)
		return refuse("the value is empty");
	if (opt->max && strlen(text) > opt->max)
		return refuse("'%.20s...' has %zu bytes, and the most is %llu",
			      text, strlen(text), opt->max);
	*(const char **)to = text;
	return 0;
}

int opt_count(const struct opt *opt, const char *text, void *to)
{
	return parse_count(text, opt->min, opt->max, to);
}

int opt_bytes(const struct opt *opt, const char *text, void *to)
{
	return parse_bytes(text, opt->min, opt->max, to);
}

int opt_time(const struct opt *opt, const char *text, void *to)
{
	int err = parse_time(text, to);
	u64 ns = *(u64 *)to;

	if (!err && ns < opt->min)
		return refuse("'%s' is too short; give %s or more", text,
			      fmt_ns((double)opt->min).s);
	if (!err && ns == FOREVER && opt->max != FOREVER)
		return refuse("'%s' will not do here; give a time, such as 2s",
			      text);
	return err;
}

int opt_percent(const struct opt *opt, const char *text, void *to)
{
	return parse_percent(text, to);
}

static bool has_no_unit(const char *text)
{
	return !text[strspn(text, "0123456789.eE+-")];
}

int opt_rate(const struct opt *opt, const char *text, void *to)
{
	const struct rate *rate = to;
	int err = parse_rate(text, to);
	bool share = rate->value <= 100;

	if (!err && has_no_unit(text))
		warning_add(
			"--%s %s has no unit, so it is %s; for frames a second write %spps, %s %s%s",
			opt->name, text, BPS(rate->value), text,
			share ? "and for a share of the line" :
				"and for megabits",
			text, share ? "%" : "M");
	return err;
}

/* A guess at a mark's unit would be a guess at its outcome. */
static int need_unit(const char *text, const char *likely, const char *other)
{
	if (!*text || !has_no_unit(text))
		return 0;
	return refuse("'%s' needs a unit; did you mean %s%s, or %s%s?", text,
		      text, likely, text, other);
}

int opt_floor(const struct opt *opt, const char *text, void *to)
{
	const struct rate *rate = to;

	if (parse_rate(text, to))
		return ERR_REFUSED;
	if (rate->unit == RATE_MAX)
		return refuse(
			"'%s' is no figure; give one such as 99%%, 9.5M or 100kpps",
			text);
	if (rate->value >= 1e6)
		return need_unit(text, "bit", "pps");
	return rate->value <= 100 ? need_unit(text, "%", "M") :
				    need_unit(text, "M", "pps");
}

int opt_delay(const struct opt *opt, const char *text, void *to)
{
	if (need_unit(text, "us", "ms") || opt_time(opt, text, to))
		return ERR_REFUSED;
	if (strchr("mM", text[strlen(text) - 1]))
		return refuse("'%s' would be minutes; did you mean %ss?", text,
			      text);
	return 0;
}

int opt_bps(const struct opt *opt, const char *text, void *to)
{
	struct rate rate;

	if (parse_rate(text, &rate))
		return ERR_REFUSED;
	if (rate.unit != RATE_BPS)
		return refuse("'%s' is not a bit rate, such as 100M or 10G",
			      text);
	*(double *)to = rate.value;
	/* ethtool and sysfs give a link's speed in megabits. */
	return need_unit(text, rate.value < 1e6 ? "M" : "bit",
			 rate.value <= 800 ? "G" : "k");
}

int opt_list(const struct opt *opt, const char *text, void *to)
{
	return parse_list(text, to);
}

int opt_choice(const struct opt *opt, const char *text, void *to)
{
	for (int i = 0; opt->choices[i]; i++) {
		if (!strcasecmp(text, opt->choices[i])) {
			*(int *)to = i;
			return 0;
		}
	}
	error_set("'%s' is not one of %s", text, opt->choices[0]);
	for (int i = 1; opt->choices[i]; i++)
		error_set("%s, %s", error_message(), opt->choices[i]);
	return ERR_REFUSED;
}

struct picks {
	const struct opt *opt;
	unsigned int mask;
};

static int take_pick(const char *item, void *to)
{
	struct picks *picks = to;
	int which = 0, err = opt_choice(picks->opt, item, &which);

	picks->mask |= 1U << which;
	return err;
}

int opt_choices(const struct opt *opt, const char *text, void *to)
{
	struct picks picks = { opt };
	int err = parse_items(text, take_pick, &picks);

	*(unsigned int *)to = picks.mask;
	return err;
}

int opt_per_port(const struct opt *opt, const char *text, void *to)
{
	struct per_port *values = to;

	if (values->n == PER_PORT_MAX)
		return refuse("given more than %d times", PER_PORT_MAX);
	return opt_text(opt, text, &values->text[values->n++]);
}

int parse_items(const char *text, int (*take)(const char *item, void *to),
		void *to)
{
	for (const char *p = text;; p++) {
		size_t len;
		char *item;
		int err;

		p += strspn(p, " ");
		len = strcspn(p, ",");
		item = must(strndup(p, len));
		p += len;
		while (len && item[len - 1] == ' ')
			item[--len] = '\0';
		err = len ? take(item, to) :
			    refuse("'%s' has an empty item", text);
		free(item);
		if (err || !*p)
			return err;
	}
}

int per_port_check(const struct per_port *values, const char *option,
		   unsigned int ports)
{
	if (values->n <= 1 || values->n == ports)
		return 0;
	return refuse(
		"--%s is given %u times for %s; give it once for all, or once for each",
		option, values->n, COUNTED(ports, "port"));
}

const char *per_port_get(const struct per_port *values, unsigned int i)
{
	return values->n ? values->text[values->n > 1 ? i : 0] : NULL;
}
