// SPDX-License-Identifier: GPL-2.0
/*
 * A thread that opens and closes an end's window, and samples its sockets in
 * between. Static functions are called with the end's lock held.
 */
#include <sys/eventfd.h>

#include "host/load.h"
#include "tcp/engine.h"
#include "tcp/sockstat.h"

#define VLAN_DRIVER "802.1Q VLAN Support"
#define RECOUNT_NS (NSEC_PER_SEC / 4)

/* Figures are kept for two spans at once. */
enum span {
	INTERVAL,
	WINDOW,
	SPANS
};

struct gauge {
	struct sock_sample last;
	struct sock_tally tally[SPANS];
	struct counts now, from[SPANS];
};

struct meter {
	pthread_t thread;
	bool running;
	u64 go_ns, now_ns, from_ns[SPANS];
	struct load load, load_from[SPANS];
	/* Totals until the window closes, and from then on what they gained. */
	json_object *port, *stack;
	struct gauge gauge[];
};

static void read_host(const struct end *end, bool closing)
{
	const struct site *site = end->site;
	struct meter *m = end->meter;
	json_object *port = m->port, *stack = m->stack;

	if (site->port.ifindex)
		m->port = closing ? port_counters_since(&site->port, port) :
				    port_counters(&site->port);
	netns_enter(site->netns);
	m->stack = closing ? stack_counters_since(stack) : stack_counters();
	netns_leave(site->netns);
	json_object_put(port);
	json_object_put(stack);
}

/*
 * The counts are read together, so that they belong to one instant. The clock
 * is read on their outer side, so that a delay in between cannot raise a rate.
 */
static void read_progress(const struct end *end, bool opening)
{
	struct meter *m = end->meter;

	m->now_ns = now_ns();
	for (u64 i = 0; i < end->test.flows; i++) {
		const struct counts *live = &end->flows[i].counts;

		m->gauge[i].now = (struct counts){
			.sent = peek(live->sent),
			.received = peek(live->received),
			.transactions = peek(live->transactions),
		};
	}
	if (!opening)
		m->now_ns = now_ns();
}

static void read_load(const struct end *end)
{
	load_read(&end->meter->load, end->site->irqs, end->site->nr_irqs);
}

static void sample_sockets(const struct end *end, bool first)
{
	for (u64 i = 0; i < end->nr_connected; i++) {
		struct gauge *g = &end->meter->gauge[i];
		struct sock_sample sample;

		sock_read(end->flows[i].fd, &sample);
		for (int span = 0; !first && span < SPANS; span++)
			tally_add(&g->tally[span], &g->last, &sample);
		g->last = sample;
	}
}

static void begin_span(const struct end *end, enum span span)
{
	struct meter *m = end->meter;

	m->from_ns[span] = m->now_ns;
	m->load_from[span] = m->load;
	for (u64 i = 0; i < end->test.flows; i++) {
		m->gauge[i].from[span] = m->gauge[i].now;
		m->gauge[i].tally[span] = (struct sock_tally){};
	}
}

/* The sockets bound the counts, so their samples enclose the window closely. */
static void open_window(struct end *end)
{
	read_load(end);
	sample_sockets(end, true);
	read_progress(end, true);
	poke(end->phase, PHASE_WINDOW);
	begin_span(end, WINDOW);
	begin_span(end, INTERVAL);
}

static void close_window(struct end *end)
{
	bool was_open = end->phase == PHASE_WINDOW;

	if (was_open)
		read_progress(end, false);
	poke(end->phase, PHASE_OVER);
	if (was_open) {
		sample_sockets(end, false);
		read_load(end);
	}
	read_host(end, true);
	eventfd_write(end->done_fd, 1);
	pthread_cond_broadcast(&end->changed);
}

static u64 closing_ns(const struct end *end)
{
	if (end->test.time_ns == FOREVER)
		return FOREVER;
	return end->meter->from_ns[WINDOW] + end->test.time_ns;
}

/* Returns false if the test was cut short. */
static bool sleep_until(struct end *end, u64 deadline)
{
	struct timespec until = to_timespec(deadline);

	while (!end->cut_short &&
	       !pthread_cond_clockwait(&end->changed, &end->lock,
				       CLOCK_MONOTONIC, &until))
		;
	return !end->cut_short;
}

static void watch_window(struct end *end)
{
	u64 period = sock_period_ns(end->test.flows), last = closing_ns(end);
	unsigned int seed = 1;

	for (;;) {
		/* An even beat could fall in step with the traffic's own. */
		u64 next = now_ns() + period / 2 + rand_r(&seed) % period;

		if (next + period / 2 >= last)
			next = last;
		if (!sleep_until(end, next) || next == last)
			return;
		sample_sockets(end, false);
	}
}

/* What the host does while we wait for --start-at is no part of the test. */
static void await_go(struct end *end)
{
	while (end->phase == PHASE_READY && !end->cut_short) {
		struct timespec until = to_timespec(now_ns() + RECOUNT_NS);

		if (pthread_cond_clockwait(&end->changed, &end->lock,
					   CLOCK_MONOTONIC, &until) &&
		    end->phase == PHASE_READY)
			read_host(end, false);
	}
}

static void *meter_main(void *arg)
{
	struct end *end = arg;

	pthread_mutex_lock(&end->lock);
	await_go(end);
	if (end->phase == PHASE_WARMUP &&
	    sleep_until(end, end->meter->go_ns + end->test.warmup_ns)) {
		read_host(end, false);
		open_window(end);
	}
	if (end->phase == PHASE_WINDOW)
		watch_window(end);
	close_window(end);
	pthread_mutex_unlock(&end->lock);
	return NULL;
}

int meter_start(struct end *end)
{
	struct meter *m;

	m = calloc(1, sizeof(*m) + end->test.flows * sizeof(*m->gauge));
	if (!m)
		return fail("there is no memory for the flows' statistics");
	end->meter = m;
	/* With no warm-up, this is too slow to do as the window opens. */
	read_host(end, false);
	m->running = !thread_start(&m->thread, -1, meter_main, end);
	return m->running ? 0 : ERR_FAILED;
}

void meter_go(struct end *end)
{
	if (end->phase != PHASE_READY)
		return;
	end->meter->go_ns = now_ns();
	if (end->test.warmup_ns)
		poke(end->phase, PHASE_WARMUP);
	else
		open_window(end);
}

void meter_note_socket(struct end *end, const struct flow *f)
{
	struct sock_sample sample;

	sock_read(f->fd, &sample);
	pthread_mutex_lock(&end->lock);
	for (int span = 0; end->phase == PHASE_WINDOW && span < SPANS; span++)
		tally_add(&end->meter->gauge[f - end->flows].tally[span], NULL,
			  &sample);
	pthread_mutex_unlock(&end->lock);
}

void meter_join(struct end *end)
{
	if (end->meter && end->meter->running) {
		pthread_join(end->meter->thread, NULL);
		end->meter->running = false;
	}
}

void meter_free(struct end *end)
{
	if (end->meter) {
		json_object_put(end->meter->port);
		json_object_put(end->meter->stack);
	}
	free(end->meter);
	end->meter = NULL;
}

static void report_counts(json_object *o, const struct counts *counts,
			  const struct sock_tally *tally)
{
	res_set_u64(o, "sent_bytes", counts->sent);
	res_set_u64(o, "received_bytes", counts->received);
	res_set_u64(o, "transactions", counts->transactions);
	tally_report(res_object(o, "socket"), tally);
}

static json_object *report_span(const struct end *end, enum span span,
				bool detail)
{
	const struct meter *m = end->meter;
	double seconds = (double)(m->now_ns - m->from_ns[span]) / NSEC_PER_SEC;
	json_object *o = res_new(), *flows = res_array(o, "flows");
	struct sock_tally all = {};
	struct counts sum = {};

	for (u64 i = 0; i < end->test.flows; i++) {
		const struct gauge *g = &m->gauge[i];
		struct counts gain = {
			g->now.sent - g->from[span].sent,
			g->now.received - g->from[span].received,
			g->now.transactions - g->from[span].transactions,
		};

		sum.sent += gain.sent;
		sum.received += gain.received;
		sum.transactions += gain.transactions;
		tally_merge(&all, &g->tally[span]);
		if (detail) {
			json_object *flow = res_object(flows, NULL);

			res_set_u64(flow, "cpu",
				    end->cpus.item[i % end->cpus.n]);
			report_counts(flow, &gain, &g->tally[span]);
		}
	}
	res_set_num(o, "seconds", seconds);
	report_counts(o, &sum, &all);
	load_report(res_object(o, "load"), &m->load_from[span], &m->load,
		    seconds, span == WINDOW);
	return o;
}

json_object *meter_interval(struct end *end, bool detail)
{
	json_object *o;

	/* The last interval must reach the end of a window that closes late. */
	while (end->phase == PHASE_WINDOW && now_ns() >= closing_ns(end))
		pthread_cond_wait(&end->changed, &end->lock);
	if (end->phase == PHASE_WINDOW) {
		read_progress(end, false);
		sample_sockets(end, false);
		read_load(end);
	}
	o = report_span(end, INTERVAL, detail);
	begin_span(end, INTERVAL);
	return o;
}

static void report_port(json_object *o, const struct end *end, double seconds)
{
	const struct port *port = &end->site->port;
	const struct meter *m = end->meter;
	bool named = !end->site->public;

	res_set_str(o, "dev", named ? port->name : NULL);
	res_set_str(o, "driver", named && *port->driver ? port->driver : NULL);
	res_set_num(o, "link_bps", port->link_bps);
	res_set_bool(o, "vlan", !strcmp(port->driver, VLAN_DRIVER));
	port_report_pause(port, o);
	res_set_num(o, "tx_pps", ratio(res_num(m->port, "tx_frames"), seconds));
	res_set_num(o, "rx_pps", ratio(res_num(m->port, "rx_frames"), seconds));
	res_set_num(o, "interrupts_per_second",
		    ratio(m->load.port_interrupts -
				  m->load_from[WINDOW].port_interrupts,
			  seconds));
	res_set(o, "counters", json_object_get(m->port));
	o = res_array(o, "irq_cpus");
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
		if (CPU_ISSET(cpu, &end->site->irq_cpus))
			res_set_u64(o, NULL, cpu);
}

json_object *meter_total(struct end *end)
{
	json_object *o = report_span(end, WINDOW, true);
	double busy_ns = res_num(o, "load.busy_seconds") * NSEC_PER_SEC;
	double bytes = res_num(o, "sent_bytes") + res_num(o, "received_bytes");

	res_set_num(res_get(o, "load"), "ns_per_byte", ratio(busy_ns, bytes));
	res_set_num(res_get(o, "load"), "ns_per_transaction",
		    ratio(busy_ns, res_num(o, "transactions")));
	res_set(o, "stack", json_object_get(end->meter->stack));
	if (end->site->port.ifindex)
		report_port(res_object(o, "port"), end, res_num(o, "seconds"));
	else
		res_set(o, "port", NULL);
	return o;
}
