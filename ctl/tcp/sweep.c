// SPDX-License-Identifier: GPL-2.0
#include "cli/interrupt.h"
#include "render/output.h"
#include "render/tcp.h"
#include "tcp/sweep.h"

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
	test->mss = value;
}

static void apply_buffers(struct tcp_test *test, u64 value)
{
	test->sndbuf = value;
	test->rcvbuf = value;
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

static int parse_item(char *item, struct sweep *sweep)
{
	char *dash = *item ? strchr(item + 1, '-') : NULL;
	const struct axis *axis = sweep->axis;
	u64 value, last;
	int err;

	if (dash)
		*dash++ = '\0';
	err = axis->parse(item, axis->min, axis->max, &value);
	err = err ?: axis->parse(dash ?: item, axis->min, axis->max, &last);
	if (err)
		return err;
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

int sweep_parse(const char *text, struct sweep *sweep)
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

const char *sweep_name(const struct sweep *sweep)
{
	return sweep->axis ? sweep->axis->name : NULL;
}

/* A sweep of CPUs tries each with each of --peer-cpus. */
static unsigned int partners(const struct tcp_test *test,
			     const struct sweep *sweep)
{
	return sweep->axis->apply == apply_cpus ? test->cpus[FAR].n ?: 1 : 1;
}

static struct tcp_test point_test(const struct tcp_test *base,
				  const struct sweep *sweep, unsigned int i)
{
	unsigned int each = partners(base, sweep);
	struct tcp_test test = *base;

	sweep->axis->apply(&test, sweep->value[i / each]);
	if (each > 1)
		test.cpus[FAR] =
			(struct list){ 1, { base->cpus[FAR].item[i % each] } };
	return test;
}

static int check(const struct tcp_path *path, const struct tcp_test *base,
		 const struct sweep *sweep, unsigned int points)
{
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
	if (sweep->reuse && (path->iperf3 || base->pattern == PATTERN_CRR))
		return refuse("--reuse works with neither --iperf3 nor crr");
	for (unsigned int i = 0; !err && i < points; i++) {
		struct tcp_test test = point_test(base, sweep, i);

		err = tcp_check(path, &test);
	}
	return err;
}

/* One point's warnings stand for those of the later ones. */
static void keep_point(json_object *result, json_object *run, u64 value)
{
	json_object *tcp = res_get(run, "tcp"), *point = res_new(), *warning;

	if (!res_get(result, "start_unix_ns"))
		res_set_u64(result, "start_unix_ns",
			    res_u64(run, "start_unix_ns"));
	if (!res_len(result, "warnings"))
		res_for_each(warning, run, "warnings")
			res_warn(result, "%s", res_str(warning, ""));
	if (!(res_num(tcp, "goodput_bps") <=
	      res_num(result, "tcp.goodput_bps")))
		res_set(result, "tcp", json_object_get(tcp));

	res_set_u64(point, "value", value);
	json_object_object_foreach(tcp, key, member)
		res_set(point, key, json_object_get(member));
	if (res_len(tcp, "flows") > DETAIL_FLOWS_MAX)
		res_array(point, "flows");
	res_set(res_get(result, "sweep.points"), NULL, point);
}

static void report_point(json_object *sweep, unsigned int i, unsigned int of)
{
	json_object *progress = res_new();

	res_set_str(progress, "parameter", res_str(sweep, "parameter"));
	res_set(progress, "point", json_object_get(res_at(sweep, "points", i)));
	output_interval(progress, (i + 1.0) / of, render_tcp_point);
}

int tcp_sweep(const struct tcp_path *path, const struct tcp_test *base,
	      const struct sweep *sweep, json_object *result)
{
	unsigned int each = partners(base, sweep), points = sweep->n * each;
	struct tcp_client *client;
	json_object *o;
	int err;

	err = check(path, base, sweep, points) ?: tcp_open(path, &client);
	if (err)
		return err;
	o = res_object(result, "sweep");
	res_set_str(o, "parameter", sweep->axis->name);
	res_set_bool(o, "reuse", sweep->reuse);
	res_array(o, "points");
	res_set(o, "fit", NULL);
	for (unsigned int i = 0; !err && i < points; i++) {
		struct tcp_test test = point_test(base, sweep, i);
		bool keep = sweep->reuse && i + 1 < points;
		json_object *run = res_new();

		err = interrupted() ? fail("interrupted") : 0;
		err = err ?: tcp_run(client, &test, keep ? TCP_KEEP : 0, run);
		if (!err) {
			keep_point(result, run, sweep->value[i / each]);
			report_point(o, i, points);
		}
		json_object_put(run);
	}
	tcp_close(client);
	if (sweep->axis->apply == apply_size)
		sweep_fit(o);
	return err && res_len(o, "points") ? ERR_FAILED : err;
}
