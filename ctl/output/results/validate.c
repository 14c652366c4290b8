// SPDX-License-Identifier: GPL-2.0
/* The result and progress of validate: a table for each RFC 2544 test. */
#include "output/render.h"

#define NOT_OFFERED "(invalid: sent below the rate asked)"

static const char *loss_remark(const void *record)
{
	const struct loss_row *row = record;

	if (row->valid.no)
		return NOT_OFFERED;
	return row->late ? "(the delay kept growing)" : NULL;
}

static const char *burst_remark(const void *record)
{
	const struct burst_row *row = record;

	if (row->valid.no)
		return row->at_least ? "or more " NOT_OFFERED : NOT_OFFERED;
	if (row->lossy_throughput)
		return "(lossy throughput)";
	return row->at_least ? "or more" : NULL;
}

static bool has_loss(const void *record)
{
	const struct loss_row *row = record;

	return row->lost_percent != 0 || loss_remark(row);
}

static bool has_damage(const void *record)
{
	const struct integrity_row *row = record;

	return row->corrupt > 0 || row->crc_errors > 0 ||
	       row->checked < row->frames;
}

static bool met_loss(const void *record)
{
	return !text_is(burst_remark(record), "or more");
}

static bool loses_both_ways(const void *record)
{
	const struct both_ways_row *row = record;

	return row->lost_percent > 0 || row->reverse_lost_percent > 0;
}

static bool falls_short(const void *record)
{
	const struct throughput_row *row = record;

	return row->verdict.limit != LIMIT_LINK;
}

#define EACH_WAY(m)                                        \
	{ offsetof(struct validation, way[WAY_FORWARD].m), \
	  offsetof(struct validation, way[WAY_REVERSE].m) }
#define NO_WAY(m) { offsetof(struct validation, m) }
#define OF(tag, m) offsetof(struct tag##_row, m)

static const struct section_of_tests {
	const char *title; /* NULL for more rows of the table before */
	size_t rows[WAYS];
	struct column columns[COLUMNS_MAX];
	const char *(*remark)(const void *row);
	const char *round_trip_title; /* used if probes measured the latency */
	/* Without --verbose, only these rows are shown; if there is none, the line @sound. */
	bool (*matters)(const void *row);
	const char *sound;
	bool detail; /* only with --verbose, or if --tests has the @name */
	const char *name;
} tests[] = {
	{ "Throughput: the highest rate that passes",
	  EACH_WAY(throughput),
	  { { "bytes", OF(throughput, size) },
	    { "share", OF(throughput, line_percent), AS_PERCENT },
	    { "rate", OF(throughput, pps), AS_PPS },
	    { "sent", OF(throughput, sent_pps), AS_PPS },
	    { "on the wire", OF(throughput, wire_bps), AS_BPS },
	    { "bus allows", OF(throughput, bus_ceiling_pps), AS_PPS_RANGE },
	    { "limited by", OF(throughput, verdict.limit), AS_LIMIT } } },
	{ NULL,
	  { [WAY_BOTH] = offsetof(struct validation, both_ways) },
	  { { "bytes", OF(both_ways, size) },
	    { "share", OF(both_ways, throughput_percent), AS_PERCENT },
	    { "rate", OF(both_ways, throughput_pps), AS_PPS },
	    { "sent", OF(both_ways, sent_pps), AS_PPS },
	    { "on the wire", OF(both_ways, wire_bps), AS_BPS },
	    { "bus allows", OF(both_ways, bus_ceiling_pps), AS_PPS_RANGE },
	    { "limited by", OF(both_ways, verdict.limit), AS_LIMIT } } },
	{ "The same beside the line's frame rate, and in bits of frames alone",
	  EACH_WAY(throughput),
	  { { "bytes", OF(throughput, size) },
	    { "rate", OF(throughput, pps), AS_PPS },
	    { "line rate", OF(throughput, line_pps), AS_PPS },
	    { "frame bits", OF(throughput, frame_bps), AS_BPS } },
	  .detail = true },
	{ "Each sender alone: what its adapter counted, with no receiver",
	  { offsetof(struct validation, sender_alone[WAY_FORWARD]),
	    offsetof(struct validation, sender_alone[WAY_REVERSE]),
	    offsetof(struct validation, sender_alone[WAY_BOTH]) },
	  { { "bytes", OF(throughput, size) },
	    { "share", OF(throughput, line_percent), AS_PERCENT },
	    { "rate", OF(throughput, pps), AS_PPS },
	    { "bus allows", OF(throughput, bus_ceiling_pps), AS_PPS_RANGE },
	    { "limited by", OF(throughput, verdict.limit), AS_LIMIT } },
	  .matters = falls_short,
	  .sound = "Each sender alone, with no receiver: fills the line" },
	{ "Throughput for each loss that is allowed",
	  EACH_WAY(goals),
	  { { "bytes", OF(goal, size) },
	    { "allowed", OF(goal, max_loss_percent), AS_PERCENT },
	    { "rate", OF(goal, pps), AS_PPS },
	    { "sent", OF(goal, sent_pps), AS_PPS },
	    { "of the line", OF(goal, line_percent), AS_PERCENT },
	    { "trials", OF(goal, trials) },
	    { "lossy", OF(goal, lossy_trials) } } },
	{ "The same, both ways at once",
	  NO_WAY(both_ways_goals),
	  { { "bytes", OF(goal, size) },
	    { "allowed", OF(goal, max_loss_percent), AS_PERCENT },
	    { "each way", OF(goal, pps), AS_PPS },
	    { "sent", OF(goal, sent_pps), AS_PPS },
	    { "of the line", OF(goal, line_percent), AS_PERCENT },
	    { "trials", OF(goal, trials) },
	    { "lossy", OF(goal, lossy_trials) } } },
	{ "Integrity: every frame checked in software",
	  EACH_WAY(integrity),
	  { { "bytes", OF(integrity, size) },
	    { "frames", OF(integrity, frames) },
	    { "checked", OF(integrity, checked) },
	    { "corrupt", OF(integrity, corrupt) },
	    { "bad CRC", OF(integrity, crc_errors) } },
	  .matters = has_damage },
	{ "Latency at the throughput, software-timed",
	  EACH_WAY(latency),
	  { { "bytes", OF(latency, size) },
	    { "at rate", OF(latency, pps), AS_PPS },
	    { "min", OF(latency, latency_ns.min), AS_TIME },
	    { "median", OF(latency, latency_ns.p50), AS_TIME },
	    { "p99", OF(latency, latency_ns.p99), AS_TIME },
	    { "p99.9", OF(latency, latency_ns.p999), AS_TIME },
	    { "max", OF(latency, latency_ns.max), AS_TIME } },
	  .round_trip_title =
		  "Latency at the throughput: the round trip of probes, software-timed" },
	{ "The mean of that latency, and its jitter",
	  EACH_WAY(latency),
	  { { "bytes", OF(latency, size) },
	    { "mean", OF(latency, latency_ns.mean), AS_TIME },
	    { "jitter", OF(latency, latency_ns.jitter), AS_TIME } },
	  .detail = true },
	{ "Loss by rate",
	  EACH_WAY(loss),
	  { { "bytes", OF(loss, size) },
	    { "rate", OF(loss, pps), AS_PPS },
	    { "of the line", OF(loss, line_percent), AS_PERCENT },
	    { "lost", OF(loss, lost_percent), AS_PERCENT } },
	  loss_remark,
	  .matters = has_loss,
	  .sound = "Loss by rate: none at any rate" },
	{ "Back to back: the longest burst with no loss, and the buffer that it shows",
	  EACH_WAY(back_to_back),
	  { { "bytes", OF(burst, size) },
	    { "frames", OF(burst, frames) },
	    { "min", OF(burst, least_frames) },
	    { "max", OF(burst, most_frames) },
	    { "deviation", OF(burst, deviation_frames) },
	    { "buffer frames", OF(burst, buffer_frames) },
	    { "buffer time", OF(burst, buffer_seconds), AS_SECONDS } },
	  burst_remark,
	  .matters = met_loss,
	  .sound =
		  "Back to back: no loss in the longest burst that was tried" },
	{ "What arrives when the line rate is asked for, one way and both",
	  NO_WAY(both_ways),
	  { { "bytes", OF(both_ways, size) },
	    { "one way", OF(both_ways, one_way_pps), AS_PPS },
	    { "both: forward", OF(both_ways, pps), AS_PPS },
	    { "reverse", OF(both_ways, reverse_pps), AS_PPS },
	    { "lost forward", OF(both_ways, lost_percent), AS_PERCENT },
	    { "reverse", OF(both_ways, reverse_lost_percent), AS_PERCENT } },
	  .matters = loses_both_ways },
	{ "Scaling by queue, when the line rate is asked for",
	  NO_WAY(queues),
	  { { "bytes", OF(queues, size) },
	    { "queues", OF(queues, queues) },
	    { "sent", OF(queues, offered_pps), AS_PPS },
	    { "lost", OF(queues, lost_percent), AS_PERCENT },
	    { "arrived", OF(queues, pps), AS_PPS },
	    { "limited by", OF(queues, limit), AS_LIMIT } },
	  .detail = true,
	  .name = "queues" },
};

static bool is_shown(const struct doc *doc, const struct result *result,
		     const struct section_of_tests *test)
{
	const char *asked = pair_text(&result->options, "tests");

	/* A two-way flood may have run with no search. */
	if (!test->title)
		return known(
			array_at(result->validate.both_ways, 0)->first_trial);
	return !test->detail || doc->verbose ||
	       (asked && test->name && strcasestr(asked, test->name));
}

/* Returns whether the test has rows, shown or not. */
static bool fill_table(struct table *table, const struct validation *v,
		       const struct section_of_tests *test, bool verbose)
{
	bool has_rows = false;

	for (enum way way = 0; way < WAYS; way++) {
		struct way_text name = way_text(&v->log, way);
		const char *heading = way || test->rows[1] ? name.s : NULL;

		if (!test->rows[way])
			continue;
		for_each(row, ARRAY_AT(v, test->rows[way])) {
			has_rows = true;
			if (!verbose && test->matters && !test->matters(row))
				continue;
			table_add_row(table, heading, row);
			heading = NULL;
		}
	}
	return has_rows;
}

static void validate_tables(struct doc *doc, const struct result *result)
{
	const char *sound[ARRAY_SIZE(tests)];
	struct table table = {};
	size_t n = 0;

	for (const struct section_of_tests *test = tests;
	     test < tests + ARRAY_SIZE(tests); test++) {
		if (!is_shown(doc, result, test))
			continue;
		if (test->title) {
			doc_table(doc, &table);
			table.title =
				test->round_trip_title &&
						timed_round_trips(result) ?
					test->round_trip_title :
					test->title;
		}
		table.columns = test->columns;
		table.remark = test->remark;
		if (fill_table(&table, &result->validate, test, doc->verbose) &&
		    !table.n && test->sound)
			sound[n++] = test->sound;
	}
	doc_table(doc, &table);
	for (size_t i = 0; i < n; i++) {
		if (!i)
			doc_gap(doc);
		doc_line(doc, "%s", sound[i]);
	}
}

static void render_format(struct doc *doc, const char *label,
			  const struct pair_array *format)
{
	bool tagged = pair_find(format, "vlan") || pair_find(format, "svlan") ||
		      pair_find(format, "mpls");
	char *text = NULL;

	for_each(field, *format)
		set_textf(&text, "%.2000s%s%s %s", text ?: "", text ? ", " : "",
			  text_of(field->key), text_of(field->text));
	if (text)
		doc_put(doc, BLOCK_PARAGRAPH, label, "%s%s", text,
			tagged ? "" : ", no tags");
	free(text);
}

static void render_frames(struct doc *doc, const struct study_log *log)
{
	char *text = NULL;

	set_textf(&text, "Frames: %s", log->protocol);
	for_each(option, log->contents)
		set_textf(&text, "%.1000s%s --%s %s", text,
			  index_of(option, log->contents) ? "" : ", with",
			  text_of(option->key), text_of(option->text));
	doc_put(doc, BLOCK_PARAGRAPH, NULL, "%s", text);
	free(text);
	render_format(doc, "Sent", &log->frame_format);
	render_format(doc, "Sent back", &log->reverse_frame_format);
}

void render_contents(struct doc *doc, const struct study_log *log)
{
	if (!log->protocol)
		return;
	if (doc->verbose)
		render_frames(doc, log);
	if (log->duplicate_frames > 0 || log->reordered_frames > 0 ||
	    (doc->verbose && known(log->duplicate_frames)))
		doc_line(doc, "In all trials: duplicates %s, reordered %s",
			 COUNT(log->duplicate_frames),
			 COUNT(log->reordered_frames));
	for_each(change, log->changes)
		doc_put(doc, BLOCK_PARAGRAPH, "Changed", "%s",
			text_of(change->text));
	if (log->only_checksums)
		doc_line(
			doc,
			"Only checksums were verified in some trials, whose frames the receiver could not rebuild.");
}

/* What the RFCs ask a report to state about its method. */
static void render_method(struct doc *doc, const struct method *method)
{
	if (method->shortened)
		doc_line(
			doc,
			"A shortened run, with trials of %s; --full has RFC 2544's durations.",
			SECONDS(method->trial_seconds));
	if (known(method->burst_repeats))
		doc_put(doc, BLOCK_PARAGRAPH, "Bursts",
			"%s search%s at each size, to a step of %g%% or one frame, with %s of rest before each burst%s",
			COUNT(method->burst_repeats),
			method->burst_repeats == 1 ? "" : "es",
			method->burst_step_percent,
			SECONDS(method->burst_rest_seconds),
			method->shortened ?
				", which follows --time up to RFC 9004's 2 s" :
				"");
	if (method->left_out)
		doc_put(doc, BLOCK_PARAGRAPH, "Left out", "%s",
			method->left_out);
}

void render_validate(struct doc *doc, const struct result *result)
{
	const struct validation *v = &result->validate;

	if (!search_row(v, WAY_FORWARD, 0))
		return;
	doc_line(doc, "%s: %s -> %s, %s, trials of %s", test_title(result),
		 text_of(v->dev), text_of(v->to), BPS(v->link_bps),
		 SECONDS(v->method.trial_seconds));
	if (doc->verbose || v->method.device)
		doc_put(doc, BLOCK_PARAGRAPH, "Device", "%s",
			v->method.device ?: "not stated");
	render_gateways(doc, result);
	render_contents(doc, &v->log);
	if (v->method.max_loss_percent > 0)
		doc_line(doc, "A trial passes with a loss of up to %g%%.",
			 v->method.max_loss_percent);
	if (doc->verbose)
		render_method(doc, &v->method);
	validate_tables(doc, result);
	render_error_test(doc, v);
	doc_gap(doc);
	render_findings(doc, &v->inspection);
}

void render_step(FILE *out, const void *record)
{
	const struct step *step = record;

	if (!known(step->size)) {
		fprintf(out, "%.0f of %.0f: %s\n", step->step, step->steps,
			step->test);
		return;
	}
	if (isnan(step->step))
		render_error_step(out, step);
	else
		fprintf(out, "step %.0f of %.0f: %s at %.0f bytes", step->step,
			step->steps, step->test, step->size);
	if (step->direction == WAY_REVERSE)
		fputs(", the way back", out);
	if (known(step->seconds_left))
		fprintf(out, "; about %.0f s left", ceil(step->seconds_left));
	fputc('\n', out);
}
