// SPDX-License-Identifier: GPL-2.0
/*
 * A thread that opens and closes an end's window, and samples its sockets in
 * between. Static functions are called with the end's lock held.
 */
#include <sys/eventfd.h>

#include "tcp/flowset.h"

#define VLAN_DRIVER "802.1Q VLAN Support"
/* A sleep that overruns by this much means that the process was stopped or frozen. */
#define HELD_UP_NS (50 * NSEC_PER_MSEC)
/* For crr: the most quick connections that one sample stands for, and what is not quick. */
#define CALLS_PER_SAMPLE 64
#define SLOW_CALL_NS (10 * NSEC_PER_MSEC)
#define RECOUNT_NS (NSEC_PER_SEC / 4)

/* Figures are kept for two spans at once. */
enum span {
	INTERVAL,
	WINDOW,
	SPANS
};

struct gauge {
	struct sock_sample last;
	struct sock_totals totals[SPANS];
	struct flow_counts now, from[SPANS];
};

struct meter {
	pthread_t thread;
	bool running;
	u64 go_ns, now_ns, from_ns[SPANS];
	struct load_reading load, load_from[SPANS];
	/* Totals until the window closes, and from then on what they gained. */
	struct counters port;
	struct qdiscs qdiscs;
	struct stack_counters stack;
	double held_up_ns, throttled_seconds;
	struct port link;
	bool link_changed;
	struct gauge gauge[];
};

static void read_host(const struct flowset *set, bool closing)
{
	const struct stack *stack = set->stack;
	struct meter *m = set->meter;

	if (stack->port.ifindex) {
		struct port now = stack->port;

		m->link_changed =
			!port_refresh(&now) && closing &&
			(now.carrier_changes != m->link.carrier_changes ||
			 now.link_bps < m->link.link_bps);
		m->link = now;
		port_qdiscs_since(&stack->port, closing ? &m->qdiscs : NULL,
				  &m->qdiscs);
		m->port = port_counters_since(&stack->port,
					      closing ? &m->port : NULL);
	}
	m->throttled_seconds = cgroup_throttled_seconds() -
			       (closing ? m->throttled_seconds : 0);
	netns_enter(stack->netns);
	m->stack = stack_counters_since(closing ? &m->stack : NULL);
	netns_leave(stack->netns);
}

/*
 * The counts are read together, so that they belong to one instant. The clock
 * is read on their outer side, so that a delay in between cannot raise a rate.
 */
static void read_progress(const struct flowset *set, bool opening)
{
	struct meter *m = set->meter;

	m->now_ns = now_ns();
	for (u64 i = 0; i < set->test.flows; i++) {
		const struct flow_counts *live = &set->flows[i].counts;

		m->gauge[i].now = (struct flow_counts){
			.sent = peek(live->sent),
			.received = peek(live->received),
			.transactions = peek(live->transactions),
		};
	}
	if (!opening)
		m->now_ns = now_ns();
}

static void read_load(const struct flowset *set)
{
	load_read(&set->meter->load, set->stack->irqs, set->stack->nr_irqs);
}

static void sample_sockets(const struct flowset *set, bool first)
{
	for (u64 i = 0; i < set->nr_connected; i++) {
		struct gauge *g = &set->meter->gauge[i];
		struct sock_sample sample;

		sock_read(set->flows[i].fd, &sample);
		for (int span = 0; !first && span < SPANS; span++)
			totals_add(&g->totals[span], &g->last, &sample);
		g->last = sample;
	}
}

static void begin_span(const struct flowset *set, enum span span)
{
	struct meter *m = set->meter;

	m->from_ns[span] = m->now_ns;
	m->load_from[span] = m->load;
	for (u64 i = 0; i < set->test.flows; i++) {
		m->gauge[i].from[span] = m->gauge[i].now;
		m->gauge[i].totals[span] = (struct sock_totals){};
	}
}

/* The sockets bound the counts, so their samples enclose the window closely. */
static void open_window(struct flowset *set)
{
	for (unsigned int i = 0; i < set->cpus.n; i++)
		if (set->workers[i].tid)
			set->workers[i].opened =
				thread_time(set->workers[i].tid);
	read_load(set);
	sample_sockets(set, true);
	read_progress(set, true);
	poke(set->phase, PHASE_WINDOW);
	begin_span(set, WINDOW);
	begin_span(set, INTERVAL);
}

static void close_window(struct flowset *set)
{
	bool was_open = set->phase == PHASE_WINDOW;

	if (was_open)
		read_progress(set, false);
	poke(set->phase, PHASE_OVER);
	if (was_open) {
		sample_sockets(set, false);
		read_load(set);
	}
	read_host(set, true);
	eventfd_write(set->done_fd, 1);
	pthread_cond_broadcast(&set->changed);
}

static u64 closing_ns(const struct flowset *set)
{
	if (set->test.time_ns == FOREVER)
		return FOREVER;
	return set->meter->from_ns[WINDOW] + set->test.time_ns;
}

/* Returns false if the test was cut short. */
static bool sleep_until(struct flowset *set, u64 deadline)
{
	while (!set->cut_short &&
	       cond_wait_until(&set->changed, &set->lock, deadline))
		;
	return !set->cut_short;
}

/* The time for which this thread ran or was ready to, interrupts included. */
static double wanted_ns(void)
{
	struct thread_time time = thread_time(gettid());

	return or_zero(time.running_ns + time.waiting_ns);
}

/*
 * Of a sleep that ended @late_ns too late, the part in which the thread neither ran
 * nor wanted to: the process was stopped or frozen. Updates @last_wanted_ns.
 */
static double held_up_ns(double late_ns, double *last_wanted_ns)
{
	double before = *last_wanted_ns;

	if (late_ns < HELD_UP_NS)
		return 0;
	*last_wanted_ns = wanted_ns();
	return fmax(late_ns - (*last_wanted_ns - before), 0);
}

static void watch_window(struct flowset *set)
{
	u64 period = sock_period_ns(set->test.flows), last = closing_ns(set);
	double wanted = wanted_ns();
	unsigned int seed = 1;

	for (;;) {
		/* Samples at random gaps, so as not to keep step with the traffic. */
		u64 next = now_ns() + period / 2 + rand_r(&seed) % period;

		if (next + period / 2 >= last)
			next = last;
		if (!sleep_until(set, next))
			return;
		set->meter->held_up_ns +=
			held_up_ns((double)now_ns() - (double)next, &wanted);
		if (next == last)
			return;
		sample_sockets(set, false);
	}
}

/* What the host does while we wait for --start-at is no part of the test. */
static void await_go(struct flowset *set)
{
	while (set->phase == PHASE_READY && !set->cut_short)
		if (!cond_wait_until(&set->changed, &set->lock,
				     now_ns() + RECOUNT_NS) &&
		    set->phase == PHASE_READY)
			read_host(set, false);
}

static void *meter_main(void *arg)
{
	struct flowset *set = arg;

	pthread_mutex_lock(&set->lock);
	await_go(set);
	if (set->phase == PHASE_WARMUP &&
	    sleep_until(set, set->meter->go_ns + set->test.warmup_ns)) {
		read_host(set, false);
		open_window(set);
	}
	if (set->phase == PHASE_WINDOW)
		watch_window(set);
	close_window(set);
	pthread_mutex_unlock(&set->lock);
	return NULL;
}

int meter_start(struct flowset *set)
{
	struct meter *m;

	m = calloc(1, sizeof(*m) + set->test.flows * sizeof(*m->gauge));
	if (!m)
		return fail("there is no memory for the flows' statistics");
	set->meter = m;
	m->qdiscs = UNKNOWN(qdiscs);
	/* With no warm-up, this is too slow to do as the window opens. */
	read_host(set, false);
	m->running = !thread_start(&m->thread, -1, meter_main, set);
	return m->running ? 0 : ERR_FAILED;
}

void flowset_go(struct flowset *set)
{
	pthread_mutex_lock(&set->lock);
	if (set->phase == PHASE_READY) {
		set->meter->go_ns = now_ns();
		if (set->test.warmup_ns)
			poke(set->phase, PHASE_WARMUP);
		else
			open_window(set);
	}
	pthread_cond_broadcast(&set->changed);
	pthread_mutex_unlock(&set->lock);
}

/*
 * Reading a socket costs a fifth of a quick connection, so of those one stands for several.
 * Any that waited for a timeout is slow, and is read.
 */
void meter_note_socket(struct flowset *set, struct flow *f)
{
	u64 now = now_ns(), took = now - f->closed_ns, weight = 1;
	struct sock_totals one;
	struct sock_sample sample;

	f->closed_ns = now;
	if (took < SLOW_CALL_NS) {
		if (++f->unread <
		    MIN(f->counts.transactions / 8, CALLS_PER_SAMPLE))
			return;
		weight = f->unread;
		f->unread = 0;
	}
	sock_read(f->fd, &sample);
	one = (struct sock_totals){};
	totals_add(&one, NULL, &sample);
	pthread_mutex_lock(&set->lock);
	for (int span = 0; set->phase == PHASE_WINDOW && span < SPANS; span++)
		totals_merge(&set->meter->gauge[f - set->flows].totals[span],
			     &one, weight);
	pthread_mutex_unlock(&set->lock);
}

void flowset_finish(struct flowset *set)
{
	flowset_signal(set, &set->cut_short);
	if (set->meter && set->meter->running) {
		pthread_join(set->meter->thread, NULL);
		set->meter->running = false;
	}
}

void meter_free(struct flowset *set)
{
	if (set->meter)
		record_clear(&set->meter->qdiscs);
	free(set->meter);
	set->meter = NULL;
}

/* Adds what a flow moved during @span. */
static void add_counts(struct tcp_traffic *o, const struct gauge *g,
		       enum span span)
{
	const struct flow_counts *from = &g->from[span];

	o->sent_bytes =
		or_zero(o->sent_bytes) + (double)(g->now.sent - from->sent);
	o->received_bytes = or_zero(o->received_bytes) +
			    (double)(g->now.received - from->received);
	o->transactions = or_zero(o->transactions) +
			  (double)(g->now.transactions - from->transactions);
}

static void report_span(const struct flowset *set, enum span span, bool detail,
			struct tcp_side *o)
{
	const struct meter *m = set->meter;
	struct sock_totals all = {};

	for (u64 i = 0; i < set->test.flows; i++) {
		const struct gauge *g = &m->gauge[i];

		add_counts(&o->all, g, span);
		totals_merge(&all, &g->totals[span], 1);
		if (detail) {
			struct tcp_traffic *flow = array_add(&o->flows);

			flow->cpu = set->cpus.item[i % set->cpus.n];
			add_counts(flow, g, span);
			totals_report(&flow->socket, &g->totals[span]);
		}
	}
	o->seconds = to_seconds(m->now_ns - m->from_ns[span]);
	totals_report(&o->socket, &all);
	load_report(&o->load, &m->load_from[span], &m->load, o->seconds,
		    span == WINDOW);
}

void flowset_interval(struct flowset *set, bool detail,
		      struct tcp_side *figures)
{
	pthread_mutex_lock(&set->lock);
	/* The last interval must reach the end of a window that closes late. */
	while (set->phase == PHASE_WINDOW && now_ns() >= closing_ns(set))
		pthread_cond_wait(&set->changed, &set->lock);
	if (set->phase == PHASE_WINDOW) {
		read_progress(set, false);
		sample_sockets(set, false);
		read_load(set);
	}
	report_span(set, INTERVAL, detail, figures);
	begin_span(set, INTERVAL);
	pthread_mutex_unlock(&set->lock);
}

static void report_port(struct tcp_port *o, const struct flowset *set,
			double seconds)
{
	const struct port *port = &set->stack->port;
	const struct meter *m = set->meter;

	if (!set->stack->public) {
		set_text(&o->dev, port->name);
		set_text(&o->driver, *port->driver ? port->driver : NULL);
	}
	o->link_bps = port->link_bps;
	o->link_changed = m->link_changed;
	o->max_mtu = port->max_mtu ?: NAN;
	o->vlan = !strcmp(port->driver, VLAN_DRIVER);
	o->added_tags = set->stack->nr_tags;
	o->ignores_pause = port_ignores_pause(port);
	o->tx_pps = ratio(m->port.tx_frames, seconds);
	o->rx_pps = ratio(m->port.rx_frames, seconds);
	o->interrupts_per_second = ratio(
		m->load.port_interrupts - m->load_from[WINDOW].port_interrupts,
		seconds);
	o->counters = m->port;
	o->half_duplex = port->half_duplex;
	record_copy(&o->qdiscs, &m->qdiscs);
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
		if (CPU_ISSET(cpu, &set->stack->irq_cpus))
			o->irq_cpus.item[o->irq_cpus.n++] = cpu;
}

static void report_threads(struct tcp_side *o, const struct flowset *set)
{
	double span_ns = o->seconds * NSEC_PER_SEC;

	for (unsigned int i = 0; i < set->cpus.n; i++) {
		struct tcp_thread *thread = array_add(&o->threads);
		const struct worker *w = &set->workers[i];
		double ran = w->ended.running_ns - w->opened.running_ns;
		double waited = w->ended.waiting_ns - w->opened.waiting_ns;
		/* A thread outlives the window a little. */
		double whole = fmax(span_ns, ran + waited);

		thread->cpu = set->cpus.item[i];
		thread->running_percent = 100 * ratio(ran, whole);
		thread->waiting_percent = 100 * ratio(waited, whole);
	}
}

void meter_total(struct flowset *set, struct tcp_side *o)
{
	double busy_ns;

	report_span(set, WINDOW, true, o);
	busy_ns = o->load.busy_seconds * NSEC_PER_SEC;
	o->load.ns_per_byte = ratio(busy_ns, o->sent_bytes + o->received_bytes);
	o->load.ns_per_transaction = ratio(busy_ns, o->transactions);
	o->stack = set->meter->stack;
	o->held_up_seconds = set->meter->held_up_ns / NSEC_PER_SEC;
	o->throttled_seconds = set->meter->throttled_seconds;
	report_threads(o, set);
	if (set->stack->port.ifindex)
		report_port(&o->port, set, o->seconds);
}
