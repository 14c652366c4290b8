/* SPDX-License-Identifier: GPL-2.0 */
/* Results as text and as a page. Each takes any result: a partial or hostile one too. */
#ifndef WR_OUTPUT_RENDER_H
#define WR_OUTPUT_RENDER_H

#include "model/verdict.h"
#include "output/files/file.h"
#include "output/table.h"
#include "output/text/text.h"

/* result.c: any result as its command prints it, and any report of progress. */
render_fn render_result;
void render_progress(FILE *out, const void *record);
bool is_command(const char *name);

/* What @render writes, from malloc(). */
char *rendered(render_fn *render, const struct result *result);

/* The files: one page that loads nothing and runs nothing, and two for programs. */
render_fn render_html, render_csv, render_junit;
/* The page's tables, its plots with any @second result laid over, and its ports. */
render_fn render_figures;
void render_plots(FILE *out, const struct result *first,
		  const struct result *second);
void render_equipment(FILE *out, const struct inspection *inspection);

/* answer.c. The sentences are from malloc(), or NULL if there is nothing to say. */
render_fn render_answer;
const char *outcome_word(const struct result *result);
char *answer_of_marks(const struct result *result);
char *answer_of_limit(const struct result *result);

/* facts.c: these add what someone needs to repeat a test, each under a label. */
void host_facts(struct pair_array *facts, const struct host_info *host);
void port_facts(struct pair_array *facts, const struct inspected_port *port);
/* Those that change by themselves, such as counts. */
void passing_facts(struct pair_array *facts, const struct inspected_port *port);
void method_facts(struct pair_array *facts, const struct result *result);

render_fn render_raw, render_tcp, render_sockets, render_compare;
render_fn render_validate, render_inspect, render_limits, render_report;
void render_raw_progress(FILE *out, const void *record);
void render_tcp_progress(FILE *out, const void *record);
void render_sweep_progress(FILE *out, const void *record);
void render_sockets_progress(FILE *out, const void *record);
void render_step(FILE *out, const void *record);

/* The parts that several of those have. */
render_fn render_conclusion; /* the verdict, with its direction and the outcome */
render_fn render_study_ports, render_gateways;
void render_contents(FILE *out, const struct study_log *log);
typedef void tables_fn(FILE *out, const struct result *result, table_fn *put);
tables_fn validate_tables, stream_tables, summary_table, marks_table;
tables_fn change_tables;
void render_verdict(FILE *out, const struct verdict *verdict);
/* What a verdict's share of the ceiling stands for, in this kind of result. */
struct delivery {
	const char *noun, *predicate;
};

const struct delivery *delivery_of(const struct result *result);
struct way_text delivery_text(const struct result *result,
			      const struct verdict *v);
/* The direction of a study's limit, in words; or nothing. */
struct way_text verdict_place(const struct result *result);
/* The limit, @where it was met, and what else it may be. */
struct way_text verdict_heading(const struct verdict *verdict,
				const char *where);
void render_findings(FILE *out, const struct inspection *inspection);
void render_tcp_sweep(FILE *out, const struct sweep *sweep);
void render_busiest(FILE *out, const struct load *load);
void render_socket(FILE *out, const struct socket_stats *s, bool sends,
		   bool receives);

/* latency.c: a row that ends in @remark; a run's probes; those of compare. */
void render_latency(FILE *out, const char *label, const struct latency *latency,
		    const char *remark);
void render_probe(FILE *out, const struct probe *probe);
render_fn render_probes;

/* timeline.c: the second line of a live report; when things went wrong; plots. */
void render_interval(FILE *out, const struct port_progress *port);
void render_timeline(FILE *out, const struct timeline *timeline);
render_fn render_timeline_plots;

static inline bool timed_round_trips(const struct result *result)
{
	return array_at(result->validate.way[WAY_FORWARD].latency, 0)
		->round_trip;
}

/* Nothing is to be explained where the link, or the rate asked for, is the limit. */
static inline bool has_account(const struct verdict *v)
{
	return known(v->delivered_percent) && limit_weight(v->limit);
}

/* Less would be shown as 0.0%. */
static inline bool has_unexplained(const struct verdict *v)
{
	return v->unexplained_percent >= 0.05;
}

/* For tables of figures: a member of a result, and of each row of an array there. */
#define IN_RESULT(m) offsetof(struct result, m)
#define IN_ROW(rows, m) offsetof(typeof(**((struct result *)0)->rows.item), m)

static inline const struct result *saved_result(const struct saved *saved)
{
	return saved->result ?: BLANK(result);
}

#endif
