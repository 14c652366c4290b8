// SPDX-License-Identifier: GPL-2.0
/* Latency percentiles, and the round trips of the probes. */
#include "output/render.h"

void render_latency(struct doc *doc, const char *label, const struct latency *l,
		    const char *remark)
{
	if (record_known(l))
		doc_row(doc, label,
			"min %s, p50 %s, p99 %s, p99.9 %s, max %s, jitter %s%s",
			NS(l->min), NS(l->p50), NS(l->p99), NS(l->p999),
			NS(l->max), NS(l->p999 - l->min), remark);
}

static void print_phase(struct doc *doc, const char *label,
			const struct probe_phase *phase)
{
	if (!record_known(phase))
		return;
	render_latency(doc, label, &phase->latency_ns, "");
	if (record_known(&phase->latency_ns))
		label = "";
	if (phase->lost > 0)
		doc_row(doc, label,
			"%s of %s probes lost (%s), %s of them on the way back",
			COUNT(phase->lost), COUNT(phase->sent),
			PERCENT(phase->lost_percent), COUNT(phase->lost_back));
	else if (doc->verbose)
		doc_row(doc, label, "%s probes, none lost", COUNT(phase->sent));
}

static const char *queue_text(const struct probe *p)
{
	if (p->queue_on_this_host.yes)
		return p->queue == QUEUE_FAR ?
			       "the queue is on this host, at the far port" :
			       "the queue is on this host, at the near port";
	if (p->queue == QUEUE_FAR)
		return "the queue is not on this host, but at the far port";
	if (p->queue == QUEUE_ELSEWHERE)
		return "the queue is not on our way out, but on the path or in the receiver";
	return p->queue_on_this_host.no ?
		       "the queue is not on this host" :
		       "where the queue is could not be told";
}

static void print_added(struct doc *doc, const struct probe *p)
{
	if (p->queue == QUEUE_NONE)
		doc_row(doc, "added", "%s, so the load built no queue",
			NS(p->added_ns));
	else if (known(p->added_ns))
		doc_row(doc, "added", "%s, or %s at the load's rate; %s",
			NS(p->added_ns), BYTES(p->queue_bytes), queue_text(p));
}

void render_probe(struct doc *doc, const struct probe *p)
{
	if (!record_known(p))
		return;
	doc_heading(doc, "Round trips of probes");
	print_phase(doc, "idle", &p->idle);
	print_phase(doc, "under load", &p->loaded);
	print_added(doc, p);
}

static void add_run(struct table *added, struct table *spread,
		    const struct run *run)
{
	static const char *const places[] = { "near port", "far port",
					      "elsewhere", "none", "unknown" };
	const struct probe *p = &run->probe;
	const struct latency *l = &p->loaded.latency_ns;
	enum way way = pattern_way(run->tcp.pattern);
	const char *name = TEXTF("%s, %s",
				 COUNTED(run->tcp.settings.flows, "flow"),
				 way_names[way]);

	table_add_cells(added, name, NS(p->added_ns), NS(l->p99), NS(l->jitter),
			PERCENT(p->loaded.lost_percent), places[p->queue]);
	table_add_cells(spread, name, NS(l->min), NS(l->p50), NS(l->max));
}

void render_probes(struct doc *doc, const struct result *result)
{
	static const struct column queueing[] = { { "beside TCP with",
						    .kind = AS_TEXT },
						  { "added" },
						  { "p99" },
						  { "jitter" },
						  { "lost" },
						  { "queue", .kind = AS_TEXT },
						  {} };
	static const struct column range[] = { { "round trip with",
						 .kind = AS_TEXT },
					       { "min" },
					       { "p50" },
					       { "max" },
					       {} };
	struct table added = { NULL, queueing }, spread = { NULL, range };

	render_probe(doc, &result->run.probe);
	if (!doc->verbose || !record_known(&result->run.probe.loaded))
		return;
	for_each(run, result->compare.tcp_runs)
		add_run(&added, &spread, run);
	doc_gap(doc);
	doc_table(doc, &added);
	doc_gap(doc);
	doc_table(doc, &spread);
	doc_gap(doc);
}
