// SPDX-License-Identifier: GPL-2.0
/* The validate command: RFC 2544's tests, with pass marks. */
#include "cli/options.h"
#include "judge/judge.h"
#include "output/output.h"
#include "study/study.h"

#define OPT_TYPE struct validate_args

struct validate_args {
	struct validate_options v;
	struct marks marks;
};

static const struct validate_args defaults = {
	.v.time_ns = NSEC_PER_SEC,
	.marks = NO_MARKS,
};

static int take_loss(const char *item, void *to)
{
	struct aims *aims = to;

	if (aims->n == GOALS_MAX)
		return refuse("more than %d losses", GOALS_MAX);
	return parse_percent(item, &aims->max_loss[aims->n++]);
}

/* Where a comma is the decimal point, 0,5% would pass for two goals. */
static int opt_losses(const struct opt *opt, const char *text, void *to)
{
	for (const char *p = strchr(text, ','); p; p = strchr(p + 1, ','))
		if (p == text || p[-1] != '%')
			return refuse(
				"'%s' is ambiguous; write one loss as 0.5%%, and several as 0%%,0.5%%",
				text);
	return parse_items(text, take_loss, to);
}

static int opt_ber(const struct opt *opt, const char *text, void *to)
{
	char *end;
	double ber = strtod(text, &end);

	*(double *)to = ber;
	if (*end || !(ber >= 1e-16 && ber <= 1e-3))
		return refuse(
			"'%s' is not a ratio from 1e-16 to 1e-3, such as 1e-12",
			text);
	return 0;
}

static const struct opt opts[] = {
	OPT("tests", "LIST", choices, v.tests,
	    "some of latency, loss, back-to-back, both-ways and queues (all); throughput and integrity always run, each way",
	    .choices = validation_tests),
	OPT("time", "TIME", time, v.time_ns,
	    "the length of a trial (1s); under 1s, the error test lasts 30 times that",
	    .letter = 't', .min = 10 * NSEC_PER_MSEC),
	OPT("full", NULL, flag, v.full,
	    "the durations and repeats of RFC 2544, which take many hours"),
	OPT("device", "TEXT", text, v.device,
	    "the device's version and settings, for the report; up to 4096 bytes",
	    .max = 4096),
	OPT("engine", "NAME", choice, v.engine, "as for send",
	    .choices = engine_names),
	OPT("cpus", "LIST", list, v.cpus, "as for send"),
	OPT("direct-recv", NULL, flag, v.direct_recv, DIRECT_RECV_HELP),
	OPT("no-xdp-recv", NULL, flag, v.no_xdp,
	    "do not count in XDP, which resets the ports"),
	{}
};

static const struct opt mark_opts[] = {
	OPT("min-throughput", "RATES", floors, marks.min_throughput,
	    "fail if either direction alone gets less: 99% for all sizes, or 64:14Mpps,1518:9.9G"),
	OPT("min-duplex", "RATES", floors, marks.min_duplex,
	    "likewise with both directions at once"),
	OPT("frame-bits", NULL, flag, marks.frame_bits, FRAME_BITS_HELP),
	OPT("ber", "RATIO", ber, marks.ber,
	    "the bit error ratio that the error test must exclude, however long that takes "
	    "(1e-10 on 1000BASE-T, else what up to 5 minutes show)"),
	OPT_FAIL_ON(marks.fail_on),
	OPT("max-latency", "TIME", delay, marks.max_latency_ns,
	    "fail if any size's 99th percentile is longer"),
	OPT("max-loss", "LIST", losses, v.aims,
	    "the loss with which a trial still passes (0%, as in the RFC); "
	    "give up to four, such as 0%,0.5%; pass marks use the first"),
	{}
};

static int validate_run(const struct call *call, struct result *result)
{
	struct validate_args *args = call->args;
	const struct marks marks = args->marks;
	struct validate_options *v = &args->v;
	int err;

	if (marks.max_latency_ns && !validation_has(v, TEST_LATENCY))
		return refuse("--max-latency needs latency among the --tests");
	if (v->tests && marks.min_duplex.n)
		v->tests |= 1 << TEST_BOTH_WAYS;
	v->needs_both_ways = marks.min_duplex.n ||
			     v->tests >> TEST_BOTH_WAYS & 1;
	v->marks = &args->marks;
	if (call_traffic(call, NULL, 0, &v->contents))
		return ERR_REFUSED;
	v->link.dev = call->operand[0];
	err = study_validate(v, output_observer(), result);
	judge_validate(&result->validate, &result->run.verdict);
	return judge_outcome(result, &marks, 1, err);
}

const struct command cmd_validate = {
	.name = "validate",
	.operands = "DEV --to PORT",
	.summary =
		"Find an adapter's or a device's limits with the tests of RFC 2544; never on a production network",
	.examples =
		"wirerate validate eth2 --to eth3 --html cx4.html\n"
		"wirerate validate eth2 --to root@far:eth2 --size 64,1518 --min-throughput 99%\n"
		"wirerate validate eth0 --to eth1 --gateway 198.18.0.254,198.19.0.254 -s imix\n",
	.min_operands = 1,
	.max_operands = 1,
	.groups = { { "The cable", study_link_opts,
		      offsetof(OPT_TYPE, v.link) },
		    { "The run", opts },
		    STUDY_CONTENTS(
			    "Contents; a plain list of sizes gives a row for each (64 to 1518, and jumbo)",
			    offsetof(OPT_TYPE, v.contents)),
		    STUDY_REFUSALS,
		    { "Pass marks", mark_opts } },
	.defaults = &defaults,
	.size = sizeof(defaults),
	.is_run = true,
	.unlisted = " interval ",
	.run = validate_run,
};
