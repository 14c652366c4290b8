// SPDX-License-Identifier: GPL-2.0
/* A TCP test repeated over the values of one setting. */
#include "study/study.h"

/* Points with more flows than this keep only their totals. */
#define DETAIL_FLOWS_MAX 64

/* How a range is walked. Half octaves are the powers of two and halfway between: 512, 768. */
enum stride {
	STRIDE_ONE,
	STRIDE_DOUBLE,
	STRIDE_HALF_OCTAVE,
};

#define SETS(one, other) \
	{ offsetof(struct tcp_test, one), offsetof(struct tcp_test, other) }

static const struct axis {
	const char *name;
	int (*parse)(const char *text, u64 min, u64 max, u64 *value);
	u64 min, max;
	enum stride stride;
	bool reusable;
	size_t members[2]; /* a test's u64s to set; none for CPUs */
} axes[] = {
	{ "size", parse_bytes, 1, TCP_SIZE_MAX, STRIDE_HALF_OCTAVE, true,
	  SETS(size[NEAR], size[FAR]) },
	{ "flows", parse_count, 1, TCP_FLOWS_MAX, STRIDE_DOUBLE, false,
	  SETS(flows, flows) },
	{ "mss", parse_bytes, TCP_MSS_LEAST, TCP_MSS_MOST, STRIDE_HALF_OCTAVE,
	  false, SETS(mss_bytes, mss_bytes) },
	{ "buffers", parse_bytes, 1, TCP_BUFFER_MAX, STRIDE_DOUBLE, true,
	  SETS(sndbuf_bytes, rcvbuf_bytes) },
	{ "cpus", parse_count, 0, LIST_MAX - 1, STRIDE_ONE, true },
};

static u64 next_value(enum stride stride, u64 value)
{
	u64 half;

	if (stride != STRIDE_HALF_OCTAVE)
		return stride == STRIDE_DOUBLE ? 2 * value : value + 1;
	half = MAX((1ULL << (63 - __builtin_clzll(value))) / 2, 1);
	return (value / half + 1) * half;
}

static int parse_item(const char *item, void *to)
{
	const char *dash = strchr(item + 1, '-');
	const char *first = dash ? strndupa(item, dash - item) : item;
	struct sweep_options *sweep = to;
	const struct axis *axis = sweep->axis;
	u64 value, last;

	if (axis->parse(first, axis->min, axis->max, &value) ||
	    axis->parse(dash ? dash + 1 : item, axis->min, axis->max, &last))
		return ERR_REFUSED;
	if (value > last)
		return refuse("'%s' runs backwards", item);
	for (;; value = MIN(next_value(axis->stride, value), last)) {
		if (sweep->n == SWEEP_POINTS_MAX)
			return refuse("that is more than %d points",
				      SWEEP_POINTS_MAX);
		sweep->value[sweep->n++] = value;
		if (value == last)
			return 0;
	}
}

int sweep_parse(const char *text, struct sweep_options *sweep)
{
	sweep->n = 0;
	for (size_t i = 0; i < ARRAY_SIZE(axes); i++) {
		size_t len = strlen(axes[i].name);

		sweep->axis = &axes[i];
		if (!strncmp(text, axes[i].name, len) && text[len] == '=')
			return parse_items(text + len + 1, parse_item, sweep);
	}
	return refuse("'%s' is not size, flows, mss, buffers or cpus "
		      "and its values, as in size=1-64KiB or flows=1,8",
		      text);
}

const char *sweep_name(const struct sweep_options *sweep)
{
	return sweep->axis ? sweep->axis->name : NULL;
}

/* A sweep of CPUs tries each with each of --peer-cpus. */
static unsigned int partners(const struct tcp_test *test,
			     const struct sweep_options *sweep)
{
	return text_is(sweep->axis->name, "cpus") ? MAX(test->cpus[FAR].n, 1) :
						    1;
}

static struct tcp_test point_test(const struct tcp_test *base,
				  const struct sweep_options *sweep,
				  unsigned int i)
{
	unsigned int each = partners(base, sweep);
	const size_t *members = sweep->axis->members;
	u64 value = sweep->value[i / each];
	struct tcp_test test = *base;

	for (int m = 0; m < 2 && members[m]; m++)
		memcpy((char *)&test + members[m], &value, sizeof(value));
	if (!*members)
		test.cpus[NEAR] = (struct list){ 1, { value } };
	if (each > 1)
		test.cpus[FAR] =
			(struct list){ 1, { base->cpus[FAR].item[i % each] } };
	return test;
}

int sweep_check(const struct tcp_study *study)
{
	const struct sweep_options *sweep = &study->sweep;
	const struct tcp_test *base = &study->test;
	unsigned int points = sweep->n * partners(base, sweep);
	int err = 0;

	if (base->time_ns == FOREVER)
		return refuse(
			"--time forever would never reach a second point");
	if (points > SWEEP_POINTS_MAX)
		return refuse("%u pairs of CPUs are more than %d points",
			      points, SWEEP_POINTS_MAX);
	if (sweep->reuse && !sweep->axis->reusable)
		return refuse("--reuse cannot change a connection's %s",
			      sweep->axis->name);
	if (sweep->reuse &&
	    (study->options.iperf3 || base->pattern == PATTERN_CRR))
		return refuse("--reuse works with neither --iperf3 nor crr");
	for (unsigned int i = 0; !err && i < points; i++) {
		struct tcp_test test = point_test(base, sweep, i);

		err = tcp_check(&study->link, &study->options, &test);
	}
	return err;
}

/* One point's warnings stand for those of the later ones. */
static struct sweep_point *keep_point(struct run *whole, struct run *run,
				      u64 value)
{
	struct sweep_point *point = array_add(&whole->sweep.points);

	whole->start_unix_ns = whole->start_unix_ns ?: run->start_unix_ns;
	if (!whole->warnings.n)
		lines_merge(&whole->warnings, &run->warnings);
	if (!(run->tcp.goodput_bps <= whole->tcp.goodput_bps))
		record_copy(&whole->tcp, &run->tcp);
	point->value = (double)value;
	record_move(&point->tcp, &run->tcp);
	if (point->flows.n > DETAIL_FLOWS_MAX)
		array_clear(&point->flows);
	return point;
}

int sweep_run(struct tcp_client *client, const struct tcp_study *study,
	      const struct observer *observer, struct run *whole)
{
	const struct sweep_options *sweep = &study->sweep;
	unsigned int each = partners(&study->test, sweep),
		     points = sweep->n * each;
	DEFINE_LOCAL(sweep_progress, progress);
	int err = 0;

	set_text(&whole->sweep.parameter, sweep->axis->name);
	set_text(&progress.parameter, sweep->axis->name);
	whole->sweep.reuse = sweep->reuse;
	for (unsigned int i = 0; i < points; i++) {
		struct tcp_test test = point_test(&study->test, sweep, i);
		unsigned int flags = sweep->reuse && i + 1 < points ? TCP_KEEP :
								      0;
		DEFINE_LOCAL(run, run);

		if (interrupted())
			err = fail("interrupted");
		else
			err = measure(tcp_measurement(client, &test, flags,
						      &run),
				      observer);
		if (err)
			break;
		record_copy(&progress.point,
			    keep_point(whole, &run, sweep->value[i / each]));
		observer_draft(observer);
		observer->progress(&progress, (i + 1.0) / points);
	}
	if (text_is(sweep->axis->name, "size"))
		sweep_fit(&whole->sweep);
	return err == ERR_REFUSED && whole->sweep.points.n ? ERR_FAILED : err;
}
