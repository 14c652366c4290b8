// SPDX-License-Identifier: GPL-2.0
/* What compare measures: floods of raw frames, and then TCP tests. */
#include "base/wire.h"
#include "study/trial.h"

#define STRAGGLERS_NS (200 * NSEC_PER_MSEC)

static const char *const raw_steps[WAYS] = {
	"raw frames, one way",
	"raw frames, the way back",
	"raw frames, both ways",
};

/* Scripts index "tcp_runs", so a new step goes at the end. */
static const struct tcp_step {
	const char *name;
	enum tcp_pattern pattern;
	bool several;
} tcp_steps[] = {
	{ "TCP, the idle round trip", PATTERN_RR },
	{ "TCP, one flow, one way", PATTERN_STREAM },
	{ "TCP, several flows, one way", PATTERN_STREAM, true },
	{ "TCP, one flow, both ways", PATTERN_DUPLEX },
	{ "TCP, several flows, both ways", PATTERN_DUPLEX, true },
	{ "TCP, one flow, the way back", PATTERN_REVERSE },
	{ "TCP, several flows, the way back", PATTERN_REVERSE, true },
};

#define ONE_WAY_TCP_STEPS 3

struct comparing {
	struct study study;
	const struct compare_options *options;
	struct comparison *result;
	struct tcp_test test; /* what all the steps share */
	struct prober *prober;
	size_t nr_raw, nr_tcp, done;
};

static int begin_step(struct comparing *c, const char *name)
{
	DEFINE_LOCAL(step, step);

	if (interrupted())
		return fail("interrupted");
	if (c->done)
		observer_draft(c->study.observer);
	set_text(&step.test, name);
	step.step = (double)++c->done;
	step.steps = (double)(c->nr_raw + c->nr_tcp);
	c->study.observer->progress(&step, (step.step - 1) / step.steps);
	return 0;
}

/* By default the frames are as long as TCP's, so that both meet the same limits. */
static int run_raw(struct comparing *c)
{
	const struct trial flood = { NAN, c->options->time_ns };
	const struct sizes *sizes = &c->study.sizes;
	struct series series = {
		&c->study,
		.size = sizes->n ? sizes_mean(sizes) : c->study.longest,
		.mixed = sizes_differ(sizes),
	};
	struct run_array *trials = &c->result->trials;
	int err = study_begin(&c->study);

	for (enum way way = 0; !err && way < MIN(c->nr_raw, WAYS); way++) {
		series.way = way;
		err = begin_step(c, raw_steps[way]);
		if (!err)
			err = series_trial(&series, &flood);
		if (!err)
			record_copy(&c->result->raw[way].run,
				    trials->item[way]);
	}
	for (enum way way = 0; !err && way < c->nr_raw; way++) {
		series.way = way;
		err = series_experiment(&series, way, flood.time_ns);
	}
	for (enum way way = 0; !err && way < MIN(c->nr_raw, WAY_BOTH); way++)
		err = outcome_of_arrivals(trials->item[way]);
	return study_end(&c->study, err);
}

static int run_step(struct comparing *c, struct tcp_client *client,
		    const struct tcp_step *step)
{
	struct tcp_test test = c->test;
	struct run *whole = c->study.whole;
	DEFINE_LOCAL(run, run);
	int err;

	if (begin_step(c, step->name))
		return ERR_FAILED;
	test.pattern = step->pattern;
	test.cpus[NEAR] = c->options->cpus[NEAR];
	test.cpus[FAR] = c->options->cpus[FAR];
	test.flows = step->several ? c->options->flows : 1;
	test.time_ns = c->options->time_ns;
	if (step->pattern == PATTERN_RR)
		test.time_ns = MIN(test.time_ns / 3, NSEC_PER_SEC);
	else
		test.warmup_ns = MIN(test.time_ns / 3, 2 * NSEC_PER_SEC);
	err = measure_probed(tcp_measurement(client, &test, 0, &run),
			     step->pattern == PATTERN_RR ? NULL : c->prober,
			     &run, c->study.observer);
	lines_merge(&whole->warnings, &run.warnings);
	/* Heavy loss can stall TCP for a whole run, and that is a figure too. */
	if (err && !(run.tcp.bytes == 0 && !interrupted() &&
		     run.tcp.seconds * NSEC_PER_SEC >= (double)test.time_ns))
		return err;
	if (step->pattern == PATTERN_RR) {
		record_move(&c->result->round_trip, &run.tcp);
		return 0;
	}
	if (!c->result->tcp_runs.n)
		record_copy(&whole->tcp, &run.tcp);
	record_move(array_add(&c->result->tcp_runs), &run);
	return 0;
}

/* Warns of options that only the raw frames get, and that may change their path. */
static void warn_of_contents(const struct comparing *c)
{
	static const char *const raw_only[] = { "mpls", "dst-mac",
						"vlan-priority",
						"svlan-priority" };

	for (size_t i = 0; i < ARRAY_SIZE(raw_only); i++)
		if (traffic_given(&c->study.contents, raw_only[i]))
			line_add(
				&c->study.whole->warnings,
				"--%s applies to the raw frames and not to TCP, so the path may treat the two differently",
				raw_only[i]);
}

/* The first address of the raw frames, unless it is a group's, or only a route leads to it. */
static const char *address_of_side(const struct study *s, enum side side,
				   struct ip_text *room)
{
	const struct range *range =
		&s->contents.range[side == NEAR ? VARY_SRC : VARY_DST];
	struct block block = { ip_from(range->first, range->len), 1 };

	if (!traffic_given(&s->contents, side == NEAR ? "src" : "dst") ||
	    group_mac(range->first, range->len))
		return NULL;
	*room = ip_text(&block.first);
	if (link_is_routed(&s->link) &&
	    subnet_clip(&s->link.subnet[side], room->s, &block))
		return NULL;
	return block.n ? room->s : NULL;
}

static int run_tcp(struct comparing *c)
{
	struct ip_text addresses[2];
	struct tcp_options options = c->options->tcp;
	struct tcp_client *client = NULL;
	int err;

	c->result->tcp_runs.known = true;
	options.ipv6 = c->study.contents.ipv6;
	for (enum side side = NEAR; side <= FAR; side++)
		options.address[side] =
			address_of_side(&c->study, side, &addresses[side]);
	c->test.dscp = range_first(&c->study.contents.range[VARY_DSCP], 0);
	warn_of_contents(c);
	err = interrupted() ? fail("interrupted") :
			      tcp_open(&c->study.link, &options, &client);
	if (!err)
		err = tcp_prober(client, &c->test, &c->prober);
	for (size_t i = 0; !err && i < c->nr_tcp; i++)
		err = run_step(c, client, &tcp_steps[i]);
	prober_close(c->prober);
	tcp_close(client, NULL);
	err = routed_connection(&c->study.link, err);
	if (err && c->study.one_way && !interrupted() &&
	    !record_known(&c->result->round_trip)) {
		line_add(&c->study.whole->warnings, "TCP is left out%s: %s",
			 err == ERR_REFUSED ? "" :
					      ", since it needs a way back",
			 error_message());
		return 0;
	}
	/* Frames have been sent, so it is too late to refuse. */
	return err == ERR_REFUSED ? ERR_FAILED : err;
}

/* Raw frames go first: some ports stop receiving while TCP's are taken down. */
int study_compare(const struct compare_options *o,
		  const struct observer *observer, struct result *result)
{
	struct comparing c = {
		.study.wait_ns = STRAGGLERS_NS,
		.study.job.xdp_recv = o->xdp_recv ? XDP_RECV_ON : XDP_RECV_OFF,
		.study.job.direct_recv = o->direct_recv,
		.study.engine = o->engine,
		.study.asker = FOR_COMPARE,
		.study.contents = o->contents,
		.study.cpus = { o->cpus[NEAR], o->cpus[FAR] },
		.study.observer = observer,
		.study.log = &result->compare.log,
		.study.whole = &result->run,
		.options = o,
		.test = TCP_TEST_DEFAULTS,
		.result = &result->compare,
		.nr_raw = o->link.one_way ? 1 : ARRAY_SIZE(raw_steps),
		.nr_tcp = o->link.one_way ? ONE_WAY_TCP_STEPS :
					    ARRAY_SIZE(tcp_steps),
	};
	int err;

	/* Checks TCP's options now, so that they are not refused after the floods. */
	if (tcp_check(&o->link, &o->tcp, &c.test))
		return ERR_REFUSED;
	result->run.probed = true;
	err = study_open(&c.study, &o->link);
	if (!err)
		err = run_raw(&c);
	if (!err)
		err = run_tcp(&c);
	link_free(&c.study.link);
	result->run.measured = !err;
	result->run.start_unix_ns = c.result->raw[WAY_FORWARD].start_unix_ns;
	return err;
}
