// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>

#include "base/format.h"
#include "base/wire.h"
#include "cli/options.h"
#include "output/output.h"

#define AHEAD_MAX_NS (366 * 86400ULL * NSEC_PER_SEC)

/* Reads the whole seconds, and returns what follows them; NULL if it cannot. */
static const char *take_seconds(const char *text, time_t today, time_t *seconds)
{
	static const char *const forms[] = { "%Y-%m-%dT%H:%M:%S",
					     "%Y-%m-%d %H:%M:%S", "%H:%M:%S",
					     "%H:%M" };
	const char *digits = text + (*text == '@');
	size_t len = strspn(digits, "0123456789");
	struct tm tm;

	if (len > 4 && len < 12) {
		*seconds = strtoll(digits, NULL, 10);
		return digits + len;
	}
	for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
		bool utc = *text && toupper((u8)text[strlen(text) - 1]) == 'Z';
		const char *rest;
		int day;

		(utc ? gmtime_r : localtime_r)(&today, &tm);
		tm.tm_sec = 0;
		tm.tm_isdst = -1;
		rest = strptime(text, forms[i], &tm);
		day = tm.tm_mday;
		*seconds = utc ? timegm(&tm) : mktime(&tm);
		/* The 30th of February would otherwise become a day in March. */
		if (rest && day == tm.tm_mday)
			return rest;
	}
	return NULL;
}

int parse_start(const char *text, u64 now, u64 *ns)
{
	u64 fraction = 0, unit = NSEC_PER_SEC;
	time_t seconds = 0;
	const char *rest =
		take_seconds(text, (time_t)(now / NSEC_PER_SEC), &seconds);

	if (rest && *rest == '.')
		for (rest++; isdigit((u8)*rest) && unit > 1; rest++) {
			unit /= 10;
			fraction += (*rest - '0') * unit;
		}
	if (!rest || (*rest && strcasecmp(rest, "Z") != 0))
		return refuse(
			"'%s' is not a time; give 14:30:00, 2030-01-31T14:30:00Z or seconds since 1970, as from 'date +%%s'",
			text);
	if (seconds > (time_t)((now + AHEAD_MAX_NS) / NSEC_PER_SEC))
		return refuse("'%s' is over a year away", text);
	*ns = MAX(seconds, 0) * NSEC_PER_SEC + fraction;
	if (*ns < now)
		return refuse(
			"'%s' passed %s ago by this host's clock; allow more time",
			text, fmt_ns((double)(now - *ns)).s);
	return 0;
}

static int opt_start(const struct opt *opt, const char *text, void *to)
{
	return parse_start(text, clock_ns(CLOCK_REALTIME), to);
}

static int opt_share(const struct opt *opt, const char *text, void *to)
{
	struct floors *floors = to;

	*floors = (struct floors){ 1, { { .rate.unit = RATE_PERCENT } } };
	return parse_percent(text, &floors->at->rate.value);
}

int opt_least(const struct opt *opt, const char *text, void *to)
{
	struct floors *floors = to;

	floors->n = 1;
	return opt_floor(opt, text, &floors->at->rate);
}

/* [SIZE:]RATE. No rate can be zero, but a share can. */
static int take_floor(const char *item, void *to)
{
	const char *colon = strchr(item, ':'), *rate = colon ? colon + 1 : item;
	struct floor floor = { .rate.unit = RATE_PERCENT };
	struct floors *floors = to;

	rate += strspn(rate, " ");
	if ((colon && parse_bytes(TEXTF("%.*s", (int)strcspn(item, ": "), item),
				  FRAME_MIN, FRAME_MAX, &floor.size)) ||
	    (parse_percent(rate, &floor.rate.value) &&
	     opt_floor(NULL, rate, &floor.rate)))
		return ERR_REFUSED;
	for (unsigned int i = 0; i < floors->n; i++)
		if (floors->at[i].size == floor.size)
			return refuse(
				"'%s' is a second rate for the same size; write each as in 64:14Mpps,1518:99.5%%",
				item);
	if (floors->n == FLOORS_MAX)
		return refuse("more than %d rates", FLOORS_MAX);
	floors->at[floors->n++] = floor;
	return 0;
}

/* Where a comma is the decimal point, 64:99,5% would pass for two rates. */
int opt_floors(const struct opt *opt, const char *text, void *to)
{
	for (const char *p = strchr(text, ','); p; p = strchr(p + 1, ','))
		if (p > text && isdigit((u8)p[-1]))
			return refuse(
				"'%s' is ambiguous; give each rate its unit, and write 99.5%% with a point",
				text);
	return parse_items(text, take_floor, to);
}

int call_traffic(const struct call *call, const struct section *section,
		 unsigned int i, struct traffic *t)
{
	const struct setting *s, *same,
		*end = call->setting + call->nr_settings;

	for (s = call->setting; s < end; s++) {
		struct per_port values = {};

		if (!s->group->per_stream || s->group->apart ||
		    !s->opt->repeats || s->section != section)
			continue;
		for (same = call->setting; same < end; same++)
			if (same->opt == s->opt && same->section == section &&
			    opt_per_port(s->opt, same->text, &values))
				return ERR_REFUSED;
		if (per_port_check(&values, s->opt->name, call->nr_operands) ||
		    traffic_parse(t, s->opt->name, per_port_get(&values, i)))
			return ERR_REFUSED;
	}
	return 0;
}

#define OPT_TYPE struct output
#define JSON_OPT                      \
	OPT("json", NULL, flag, json, \
	    "print one JSON document and nothing else")

#define VERBOSE_OPT \
	OPT("verbose", NULL, flag, verbose, "print all the tables and evidence")

static const struct opt plain_opts[] = { JSON_OPT, VERBOSE_OPT, {} };

static const struct opt run_opts[] = {
	OPT("profile", "FILE", text, profile,
	    "read options from this file, as 'name = value'; flags override it"),
	OPT("start-at", "TIME", start, start_at_ns,
	    "begin at this time on the wall clock, to start with other hosts"),
	OPT("interval", "TIME", time, interval_ns,
	    "time between progress reports (1s)", .min = NSEC_PER_MSEC),
	VERBOSE_OPT,
	JSON_OPT,
	OPT("json-stream", NULL, flag, json_stream,
	    "print a line of JSON for each interval, then one for the result"),
	OPT("save", "FILE", text, save, "also write the result there, as JSON"),
	{}
};

const struct opt output_file_opts[] = {
	OPT("html", "FILE", text, html, "write a report there, as one page"),
	OPT("csv", "FILE", text, csv, "write the main table there"),
	OPT("junit", "FILE", text, junit,
	    "write a test case for each pass mark there, as XML"),
	OPT("note", "TEXT", text, note,
	    "a line for the report, of up to 4096 bytes", .max = 4096),
	{}
};

const struct opt_group output_group = { "Output", plain_opts,
					.of_output = true };
const struct opt_group output_run_group = { "Every run", run_opts,
					    .of_output = true };
const struct opt_group output_file_group = OUTPUT_FILES;

#undef OPT_TYPE
#define OPT_TYPE struct marks

const struct opt tcp_mark_opts[] = {
	OPT("min-throughput", "PERCENT", share, min_throughput,
	    "fail if TCP gets less of what the link allows it"),
	OPT("max-latency", "TIME", delay, max_latency_ns,
	    "fail if the 99th percentile of the round trip is longer. Probes time it beside a stream; "
	    "tcp's rr and crr time their own"),
	{}
};

#undef OPT_TYPE
#define OPT_TYPE struct study_link

struct study_link {
	struct link_options link;
};

const struct opt study_link_opts[] = {
	OPT_TO(link),
	OPT_GATEWAY(link),
	OPT("one-way", NULL, flag, link.one_way,
	    "leave out the way back, for a path that has none"),
	OPT_SPEED(link),
	OPT_RSH(link),
	OPT_FAR_PROGRAM(link),
	OPT_FORCE(link),
	{}
};
