/* SPDX-License-Identifier: GPL-2.0 */
/* Renders results. Every function takes any result, even a partial or hostile one. */
#ifndef WR_OUTPUT_RENDER_H
#define WR_OUTPUT_RENDER_H

#include "model/verdict.h"
#include "output/doc.h"
#include "output/files/file.h"

/* The output formats. */
render_fn render_text, render_html, render_csv, render_junit;
void render_progress(FILE *out, const void *record);
bool is_command(const char *name);

typedef void part_fn(struct doc *doc, const struct result *result);

/* result.c: a result as its command prints it; and with its equipment and method. */
part_fn render_result, render_in_full;
/* NULL for a command that measures nothing. */
const char *test_title(const struct result *result);

/*
 * html/: the plots of a result, with any @second one drawn over them. The @leading
 * ones answer the question, and the others give detail.
 */
void render_plots(FILE *out, const struct result *first,
		  const struct result *second, bool leading);

/* answer.c: NULL for no outcome. */
const char *outcome_word(enum outcome outcome);
/* Why the result did not pass or its command failed, or NULL. */
const char *reason_of(const struct result *result);
/* Whether the answer and the table of marks say all that the error does. */
bool answer_has_error(const struct result *result);

/* facts.c: these add what someone needs to repeat a test, each under a label. */
void host_facts(struct pair_array *facts, const struct host_info *host);
void port_facts(struct pair_array *facts, const struct inspected_port *port);
/* The facts that change between runs, such as counters and IRQ placement. */
void volatile_facts(struct pair_array *facts,
		    const struct inspected_port *port);
void method_facts(struct pair_array *facts, const struct result *result);

part_fn render_raw, render_tcp, render_sockets, render_compare;
part_fn render_validate, render_limits, render_report;
void render_raw_progress(FILE *out, const void *record);
void render_tcp_progress(FILE *out, const void *record);
void render_sweep_progress(FILE *out, const void *record);
void render_sockets_progress(FILE *out, const void *record);
void render_error_test(struct doc *doc, const struct validation *v);
void render_error_step(FILE *out, const struct step *step);
void render_step(FILE *out, const void *record);

/* The parts that several commands share. */
part_fn render_answer, render_gateways, render_probes, render_conclusion;
part_fn stream_tables, summary_table, marks_table;
void render_contents(struct doc *doc, const struct study_log *log);
void render_verdict(struct doc *doc, const struct verdict *verdict);
/* The share of the ceiling that was delivered, in words. */
struct way_text delivery_text(const struct result *result,
			      const struct verdict *v);
/* The direction of a study's limit, in words; or nothing. */
struct way_text verdict_place(const struct result *result);
void render_facts(struct doc *doc, struct pair_array *facts);
void render_ports(struct doc *doc, const struct inspection *inspection);
void render_findings(struct doc *doc, const struct inspection *inspection);
void render_tcp_sweep(struct doc *doc, const struct sweep *sweep);
void render_busiest(struct doc *doc, const struct load *load);
void render_socket(struct doc *doc, const struct socket_stats *s, bool sends,
		   bool receives);
void render_latency(struct doc *doc, const char *label,
		    const struct latency *latency, const char *remark);
void render_probe(struct doc *doc, const struct probe *probe);
void render_timeline(struct doc *doc, const struct timeline *timeline);
/* The line of progress that has a port's loss and latency. */
void render_interval(FILE *out, const struct port_progress *port);

static inline bool timed_round_trips(const struct result *result)
{
	return array_at(result->validate.way[WAY_FORWARD].latency, 0)
		->round_trip;
}

/* For tables of figures: a member of a result, and of each row of an array there. */
#define IN_RESULT(m) offsetof(struct result, m)
#define IN_ROW(rows, m) offsetof(typeof(**((struct result *)0)->rows.item), m)

static inline const struct result *saved_result(const struct saved *saved)
{
	return saved->result ?: BLANK(result);
}

/* For any record with a host and a dev. */
#define PORT_NAME(p)                                           \
	TEXTF("%s%s%s", (p)->host ?: "", (p)->host ? ":" : "", \
	      text_of((p)->dev))
/* batch.c: sets the row that stands for @result among others. */
void batch_row_of(struct batch_row *row, const struct result *result);
/* Sets the outcome of a batch that has all its rows, and its warnings. */
void batch_finish(struct report *report);
part_fn render_batch;
/* Whether so many results get only a row each, and not their own rows. */
bool is_batch(size_t results);
/* pairs.c: nothing, unless ports share senders or receivers. */
void pair_tables(struct doc *doc, const struct run *run);

#endif
