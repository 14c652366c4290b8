// SPDX-License-Identifier: GPL-2.0
/* A TCP test repeated over the values of one setting. */
#include "study/study.h"

/* Points with more flows than this keep only their totals. */
#define DETAIL_FLOWS_MAX 64
#define TEXT_MAX 4096

struct axis {
	const char *name;
	int (*parse)(const char *text, u64 min, u64 max, u64 *value);
	u64 min, max;
	u64 (*next)(u64 value); /* within a range */
	void (*apply)(struct tcp_test *test, u64 value);
	bool reusable;
};

static u64 next_one(u64 value)
{
	return value + 1;
}

static u64 next_double(u64 value)
{
	return 2 * value;
}

/* Powers of two and the points halfway between: 512, 768, 1024. */
static u64 next_half_octave(u64 value)
{
	u64 step = MAX((1ULL << (63 - __builtin_clzll(value))) / 2, 1);

	return (value / step + 1) * step;
}

static void apply_size(struct tcp_test *test, u64 value)
{
	test->size[NEAR] = value;
	test->size[FAR] = value;
}

static void apply_flows(struct tcp_test *test, u64 value)
{
	test->flows = value;
}

static void apply_mss(struct tcp_test *test, u64 value)
{
	test->mss_bytes = value;
}

static void apply_buffers(struct tcp_test *test, u64 value)
{
	test->sndbuf_bytes = value;
	test->rcvbuf_bytes = value;
}

static void apply_cpus(struct tcp_test *test, u64 value)
{
	test->cpus[NEAR] = (struct list){ 1, { value } };
}

static const struct axis axes[] = {
	{ "size", parse_bytes, 1, TCP_SIZE_MAX, next_half_octave, apply_size,
	  true },
	{ "flows", parse_count, 1, TCP_FLOWS_MAX, next_double, apply_flows },
	{ "mss", parse_bytes, TCP_MSS_LEAST, TCP_MSS_MOST, next_half_octave,
	  apply_mss },
	{ "buffers", parse_bytes, 1, TCP_BUFFER_MAX, next_double, apply_buffers,
	  true },
	{ "cpus", parse_count, 0, LIST_MAX - 1, next_one, apply_cpus, true },
};

static int parse_item(char *item, struct sweep_options *sweep)
{
	char *dash = *item ? strchr(item + 1, '-') : NULL;
	const struct axis *axis = sweep->axis;
	u64 value, last;

	if (dash)
		*dash++ = '\0';
	if (axis->parse(item, axis->min, axis->max, &value) ||
	    axis->parse(dash ?: item, axis->min, axis->max, &last))
		return ERR_REFUSED;
	if (value > last)
		return refuse("'%s-%s' runs backwards", item, dash);
	for (;; value = MIN(axis->next(value), last)) {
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
	char copy[TEXT_MAX], *rest = copy, *name;
	int err = 0;

	if (snprintf(copy, sizeof(copy), "%s", text) >= TEXT_MAX)
		return refuse("the text is longer than %d bytes", TEXT_MAX - 1);
	name = strsep(&rest, "=");
	sweep->axis = NULL;
	sweep->n = 0;
	for (size_t i = 0; rest && i < ARRAY_SIZE(axes); i++)
		if (!strcmp(name, axes[i].name))
			sweep->axis = &axes[i];
	if (!sweep->axis)
		return refuse("'%s' is not size, flows, mss, buffers or cpus "
			      "and its values, as in size=1-64KiB or flows=1,8",
			      text);
	while (!err && rest)
		err = parse_item(strsep(&rest, ","), sweep);
	return err;
}

const char *sweep_name(const struct sweep_options *sweep)
{
	return sweep->axis ? sweep->axis->name : NULL;
}

/* A sweep of CPUs tries each with each of --peer-cpus. */
static unsigned int partners(const struct tcp_test *test,
			     const struct sweep_options *sweep)
{
	return sweep->axis->apply == apply_cpus ? MAX(test->cpus[FAR].n, 1) : 1;
}

static struct tcp_test point_test(const struct tcp_test *base,
				  const struct sweep_options *sweep,
				  unsigned int i)
{
	unsigned int each = partners(base, sweep);
	struct tcp_test test = *base;

	sweep->axis->apply(&test, sweep->value[i / each]);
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
	if (sweep->axis->apply == apply_size)
		sweep_fit(&whole->sweep);
	return err == ERR_REFUSED && whole->sweep.points.n ? ERR_FAILED : err;
}
