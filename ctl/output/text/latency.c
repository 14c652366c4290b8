// SPDX-License-Identifier: GPL-2.0
/* Latencies as text, and the round trips of the probes. */
#include "output/render.h"

void render_latency(FILE *out, const char *label, const struct latency *l,
		    const char *remark)
{
	if (record_known(l))
		text_row(
			out, label,
			"min %s, p50 %s, p99 %s, p99.9 %s, max %s, jitter %s%s",
			NS(l->min), NS(l->p50), NS(l->p99), NS(l->p999),
			NS(l->max), NS(l->p999 - l->min), remark);
}

static void print_phase(FILE *out, const char *label,
			const struct probe_phase *phase)
{
	bool timed = record_known(&phase->latency_ns);

	if (!record_known(phase))
		return;
	render_latency(out, label, &phase->latency_ns, "");
	if (phase->lost > 0)
		text_row(
			out, timed ? "" : label,
			"%s of %s probes lost (%s), %s of them on the way back",
			COUNT(phase->lost), COUNT(phase->sent),
			PERCENT(phase->lost_percent), COUNT(phase->lost_back));
	else
		text_row(out, timed ? "" : label, "%s probes, none lost",
			 COUNT(phase->sent));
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

static void print_added(FILE *out, const struct probe *p)
{
	if (p->queue == QUEUE_NONE)
		text_row(out, "added", "%s, so the load built no queue",
			 NS(p->added_ns));
	else if (known(p->added_ns))
		text_row(out, "added", "%s, or %s at the load's rate; %s",
			 NS(p->added_ns), BYTES(p->queue_bytes), queue_text(p));
}

void render_probe(FILE *out, const struct probe *p)
{
	if (!record_known(p))
		return;
	fputs("Round trips of probes\n", out);
	print_phase(out, "idle", &p->idle);
	print_phase(out, "under load", &p->loaded);
	print_added(out, p);
}

static void print_run(FILE *out, const struct run *run)
{
	static const char *const places[] = { "near port", "far port",
					      "elsewhere", "none", "unknown" };
	const struct probe *p = &run->probe;
	enum way way = pattern_way(run->tcp.pattern);
	char name[48];

	snprintf(name, sizeof(name), "%llu flow%s, %s", run->tcp.settings.flows,
		 run->tcp.settings.flows == 1 ? "" : "s", way_names[way]);
	text_printf(out, "  %-20s %9s %9s %9s %7s  %s\n", name, NS(p->added_ns),
		    NS(p->loaded.latency_ns.p99),
		    NS(p->loaded.latency_ns.jitter),
		    PERCENT(p->loaded.lost_percent), places[p->queue]);
}

void render_probes(FILE *out, const struct result *result)
{
	const struct comparison *c = &result->compare;

	render_probe(out, &result->run.probe);
	if (!record_known(&result->run.probe.loaded))
		return;
	fprintf(out, "\n  %-20s %9s %9s %9s %7s  %s\n", "beside TCP with",
		"added", "p99", "jitter", "lost", "queue");
	for_each(run, c->tcp_runs)
		print_run(out, run);
	fputc('\n', out);
}
