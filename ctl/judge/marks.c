// SPDX-License-Identifier: GPL-2.0
#include "cli/format.h"
#include "judge/marks.h"
#include "judge/outcome.h"
#include "judge/verdict.h"

/* In rising order of weight: one sure failure outweighs any doubt. */
enum outcome {
	PASS,
	INCONCLUSIVE,
	FAIL
};

struct tally {
	enum outcome outcome;
	struct error why;
};

/* Takes the message that was recorded last as the reason for @outcome. */
static void tally_add(struct tally *t, enum outcome outcome)
{
	if (outcome <= t->outcome)
		return;
	t->outcome = outcome;
	t->why.err = 0;
	error_keep(&t->why, ERR_FAILED);
}

/* A run that did not finish has not shown that the rest would pass. */
static int conclude(json_object *result, const struct tally *t,
		    const struct error *run)
{
	static const char *const names[] = { "pass", "inconclusive", "fail" };
	enum outcome outcome = MAX(t->outcome, run->err ? INCONCLUSIVE : PASS);

	if (run->err == ERR_REFUSED)
		return error_resume(run);
	res_set_str(result, "outcome", names[outcome]);
	if (run->err)
		return error_resume(run);
	error_resume(&t->why);
	return outcome == INCONCLUSIVE ?
		       error_prefix(ERR_FAILED, "inconclusive") :
		       t->why.err;
}

/* Whether the verdict leaves the link in the clear, or perhaps so. */
static bool may_be_the_host(json_object *verdict)
{
	if (verdict_limit(verdict) != LIMIT_UNDETERMINED)
		return limit_is_host(verdict_limit(verdict));
	return !res_len(verdict, "suspects") ||
	       verdict_suspects(verdict, LIMIT_SENDER_CPU) ||
	       verdict_suspects(verdict, LIMIT_RECEIVER_CPU);
}

static void mark_rate(struct tally *t, json_object *result, enum way_id way,
		      json_object *row, double mark)
{
	double percent = res_true(row, "at_line") ? 100 :
						    throughput_percent(row);
	json_object *verdict = res_get(row, "verdict");
	enum limit limit = verdict_limit(verdict);
	bool doubt;

	if (percent >= mark)
		return;
	/* With the line all but full, a stall of the test host explains the rest. */
	doubt = isnan(percent) || limit == LIMIT_LINK ||
		may_be_the_host(verdict);
	error_set(
		"at %.0f bytes, %s, the throughput is %s of the line, and --%s asks for %g%%; the limit is %s%s",
		res_num(row, "size"), way_text(result, way).s,
		fmt_percent(percent).s,
		way == WAY_BOTH ? "min-duplex" : "min-throughput", mark,
		limit_name(limit),
		limit_is_host(limit) ? ", in the test host" : "");
	tally_add(t,
		  doubt && !res_u64(row, "crc_errors") ? INCONCLUSIVE : FAIL);
}

/* Without a count of corrupt frames, as from release 1.0, a warning has to do. */
static void mark_integrity(struct tally *t, json_object *result,
			   enum way_id way, json_object *row)
{
	if (!(res_num(row, "checked") < res_num(row, "frames")))
		return;
	error_set(
		"at %.0f bytes, %s, only %s of %s frames still had checksums that could be verified",
		res_num(row, "size"), way_text(result, way).s,
		COUNT(row, "checked"), COUNT(row, "frames"));
	tally_add(t, INCONCLUSIVE);
}

/* A host that has no CPU to spare delays frames by itself. */
static void mark_latency(struct tally *t, json_object *result, enum way_id way,
			 size_t i, double mark)
{
	json_object *row = res_at(result, way_key(way, "latency").s, i);
	json_object *rate = res_at(result, way_key(way, "throughput").s, i);
	double p99 = res_num(row, "latency_ns.p99");
	bool host = limit_is_host(verdict_limit(res_get(rate, "verdict")));

	if (p99 <= mark)
		return;
	error_set(
		"at %.0f bytes, %s, the latency's 99th percentile is %s, and --max-latency allows %s%s",
		res_num(rate, "size"), way_text(result, way).s, fmt_ns(p99).s,
		fmt_ns(mark).s, host ? "; the test host was at its limit" : "");
	/* The least delay owes nothing to a queue. */
	host &= !(res_num(row, "latency_ns.min") > mark);
	tally_add(t, isnan(p99) || host ? INCONCLUSIVE : FAIL);
}

static void mark_way(struct tally *t, json_object *result, enum way_id way,
		     const struct marks *m)
{
	double least = way == WAY_BOTH ? m->min_duplex : m->min_throughput;
	json_object *row;

	res_for_each(row, throughput_rows(result, way), "") {
		if (!isnan(least))
			mark_rate(t, result, way, row, least);
		if (way == WAY_BOTH)
			continue;
		mark_integrity(t, result, way,
			       res_at(result, way_key(way, "integrity").s,
				      row_i));
		if (!isnan(m->max_latency_ns))
			mark_latency(t, result, way, row_i, m->max_latency_ns);
	}
}

int marks_of_validation(json_object *result, const struct marks *m, int err)
{
	struct error run = {};
	struct tally t = {};

	if (isnan(m->min_throughput) && isnan(m->min_duplex) &&
	    isnan(m->max_latency_ns))
		return err ? err : outcome_of_trials(result);
	error_keep(&run, err);
	/* A path that passes no frame ends the run before it has a figure. */
	if (outcome_of_trials(result) ||
	    (!res_len(result, "throughput") &&
	     res_is(result, "verdict.limit", "loss")))
		tally_add(&t, FAIL);
	for (enum way_id way = 0; way < WAYS; way++)
		mark_way(&t, result, way, m);
	return conclude(result, &t, &run);
}

int marks_of_loss(json_object *result, double max_loss, int err)
{
	struct error run = {};
	struct tally t = {};
	json_object *port;

	if (isnan(max_loss))
		return err;
	error_keep(&run, err);
	res_for_each(port, result, "ports") {
		json_object *rx = res_get(port, "rx");
		double percent = res_num(rx, "lost_percent");
		/* What is left once the frames that the host dropped are set aside. */
		double on_path =
			percent * (1 - host_drops(rx) / res_num(rx, "lost"));
		double damaged = percent *
				 (double)(res_u64(rx, "corrupt") +
					  res_u64(rx, "crc_errors")) /
				 res_num(rx, "lost");
		bool sure = on_path > max_loss || damaged > max_loss ||
			    !res_u64(rx, "frames");

		if (!rx || percent <= max_loss)
			continue;
		error_set(
			"%s: the loss is %s (%s frames), and --max-loss allows %g%%%s",
			text_of(rx, "dev"), fmt_percent(percent).s,
			COUNT(rx, "lost"), max_loss,
			on_path <= max_loss && !sure ?
				"; the receiving host dropped them" :
				"");
		tally_add(&t, sure && !isnan(percent) ? FAIL : INCONCLUSIVE);
	}
	return conclude(result, &t, &run);
}
