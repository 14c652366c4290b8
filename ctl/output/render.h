/* SPDX-License-Identifier: GPL-2.0 */
/* Results as text and as a page. Each takes any result: a partial or hostile one too. */
#ifndef WR_OUTPUT_RENDER_H
#define WR_OUTPUT_RENDER_H

#include "model/verdict.h"
#include "output/file.h"
#include "output/table.h"
#include "output/text.h"

/* result.c: any result as its command prints it, and any report of progress. */
render_fn render_result;
void render_progress(FILE *out, const void *record);
bool is_command(const char *name);

/* One page that loads nothing and runs nothing, and every plot that has figures. */
render_fn render_html, render_plots;

render_fn render_raw, render_tcp, render_sockets, render_compare;
render_fn render_validate, render_inspect, render_limits, render_report;
void render_raw_progress(FILE *out, const void *record);
void render_tcp_progress(FILE *out, const void *record);
void render_sweep_progress(FILE *out, const void *record);
void render_sockets_progress(FILE *out, const void *record);
void render_step(FILE *out, const void *record);

/* The parts that several of those have. */
render_fn render_conclusion; /* the verdict, with its direction and the outcome */
render_fn render_study_ports, render_changes, render_gateways;
void render_contents(FILE *out, const struct study_log *log);
void validate_tables(FILE *out, const struct result *result, table_fn *put);
void stream_tables(FILE *out, const struct result *result, table_fn *put);
void render_verdict(FILE *out, const struct verdict *verdict);
/* The direction of a study's limit, in words; or nothing. */
struct way_text verdict_place(const struct result *result);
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

/* What is left of a sum may be only its rounding. */
static inline double unexplained_to_show(const struct verdict *v)
{
	return v->unexplained_percent < 1e-6 ? 0 : v->unexplained_percent;
}

/* For tables of figures: a member of a result, and of each row of an array there. */
#define IN_RESULT(m) offsetof(struct result, m)
#define IN_ROW(rows, m) offsetof(typeof(**((struct result *)0)->rows.item), m)

static inline const struct result *saved_result(const struct saved *saved)
{
	return saved->result ?: BLANK(result);
}

#endif
