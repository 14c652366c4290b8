// SPDX-License-Identifier: GPL-2.0
/* Leads both ends through one test. */
#include "tcp/client.h"

#define STREAM_SIZE (128 << 10)
#define CHECK_NS NSEC_PER_SEC
/* A result keeps this many intervals, with flows only if they are this few. */
#define INTERVALS_KEPT 600
#define DETAIL_FLOWS_MAX 16
/* Some drivers refresh their counters only every two seconds. */
#define COUNTERS_WAIT_NS (3 * NSEC_PER_SEC)
#define COUNTERS_POLL_NS (100 * NSEC_PER_MSEC)
/* A flow needs about this many round trips to fill a long path. A shorter warm-up is none. */
#define WARMUP_ROUND_TRIPS 30
#define WARMUP_LEAST_NS (50 * NSEC_PER_MSEC)
/* The kernel does not pace the first ten segments. */
#define WARMUP_PACED_NS (100 * NSEC_PER_MSEC)
#define WARMUP_MOST_NS (30 * NSEC_PER_SEC)

struct tcp_run {
	struct measurement m;
	struct tcp_client *client;
	struct run *run;
	bool keep;
	u64 setup_ns;
	struct counters before[2]; /* of the ports, if both are ours */
};

static int far_step(struct tcp_client *c, int op,
		    const struct tcp_request *request, struct tcp_side *figures)
{
	return c->options->iperf3 ? iperf3_step(c, op, figures) :
				    remote_step(c, op, request, figures);
}

/* Only the handshake has been timed so far. iperf3's server has been told its warm-up already. */
static void fit_warmup(struct tcp_client *c)
{
	struct sock_sample sample;
	double ns;

	if (c->test.warmup_is_fixed || c->options->iperf3 ||
	    has_transactions(c->test.pattern))
		return;
	sock_read(c->set->flows->fd, &sample);
	ns = WARMUP_ROUND_TRIPS * NSEC_PER_USEC * sample.stats.rtt_min_ns;
	if (c->test.rate_bps)
		ns = fmax(ns, WARMUP_PACED_NS);
	if (ns >= WARMUP_LEAST_NS)
		c->test.warmup_ns =
			MAX(c->test.warmup_ns, (u64)fmin(ns, WARMUP_MOST_NS));
}

static int tcp_prepare(struct measurement *m)
{
	struct tcp_run *t = (struct tcp_run *)m;
	struct tcp_client *c = t->client;
	const struct list none = {};
	DEFINE_LOCAL(tcp_request, request);
	u64 began = now_ns();
	struct list cpus;
	int err;

	if (c->far_port.ifindex) {
		t->before[NEAR] = port_counters(&c->stack.port);
		t->before[FAR] = port_counters(&c->far_port);
	}
	/* A mistake in --cpus should show before anything is sent. */
	err = stack_place(&c->stack, &c->test, &none, &cpus);
	if (!err && !c->set) {
		err = flowset_new(&c->stack, &c->test, &c->set);
		if (!err)
			err = far_step(c, TCP_OP_OPEN, NULL, NULL);
	}
	if (!err)
		err = stack_place(&c->stack, &c->test,
				  c->same_host ? &c->test.cpus[FAR] : &none,
				  &cpus);
	if (!err)
		fit_warmup(c);
	m->warmup_ns = c->test.warmup_ns;
	if (!err)
		err = flowset_prepare(c->set, &c->test, &cpus);
	request.test = c->test;
	request.taken_cpus = c->same_host ? cpus : none;
	if (!err)
		err = far_step(c, TCP_OP_PREPARE, &request, NULL);
	t->setup_ns = now_ns() - began;
	return err;
}

static int tcp_start(struct measurement *m)
{
	struct tcp_run *t = (struct tcp_run *)m;
	int err = far_step(t->client, TCP_OP_GO, NULL, NULL);

	if (err)
		return err;
	flowset_go(t->client->set);
	t->run->start_unix_ns = t->run->start_unix_ns ?:
							clock_ns(CLOCK_REALTIME);
	m->fd = t->client->set->done_fd;
	m->wake_ns = now_ns() + CHECK_NS;
	return 0;
}

static int check_carrier(struct tcp_client *c)
{
	struct port port = c->stack.port;

	if (!link_has(c->link, FAR))
		return 0;
	if (port_refresh(&port))
		return ERR_FAILED;
	return port.carrier ? 0 : fail("%s lost its carrier", port.name);
}

static int tcp_poll(struct measurement *m, bool stop, bool report_due)
{
	struct tcp_client *c = ((struct tcp_run *)m)->client;
	int err;

	m->reports_to_the_end = wait_until(0, m->fd);
	m->done = m->reports_to_the_end || stop;
	if (m->reports_to_the_end)
		return flowset_check(c->set) ? ERR_FAILED : check_carrier(c);
	if (stop)
		return m->time_ns == FOREVER ? 0 : fail("interrupted");
	if (!report_due && now_ns() < m->wake_ns)
		return 0;
	m->wake_ns = now_ns() + CHECK_NS;
	err = check_carrier(c);
	/* Checks that the far end is alive, unless a report is about to ask it anyway. */
	if (err || (report_due && !c->options->iperf3))
		return err;
	return far_step(c, TCP_OP_CHECK, NULL, NULL);
}

static int tcp_report(struct measurement *m, u64 elapsed_ns)
{
	struct tcp_run *t = (struct tcp_run *)m;
	struct tcp_client *c = t->client;
	bool few = c->test.flows <= DETAIL_FLOWS_MAX;
	DEFINE_LOCAL(tcp_interval, interval);
	DEFINE_LOCAL(tcp_request, request);
	int err;

	request.detail = few || m->observer->wants_detail;
	flowset_interval(c->set, request.detail, &interval.side[NEAR]);
	err = far_step(c, TCP_OP_INTERVAL, &request, &interval.side[FAR]);
	if (m->reports_to_the_end)
		elapsed_ns = m->time_ns;
	interval.elapsed_seconds = to_seconds(elapsed_ns);
	tcp_summarize(&interval.span, &c->test);
	/* A slow answer can make the previous interval the last. */
	if (!fmax(interval.seconds, interval.side[FAR].seconds))
		return err;
	m->observer->progress(&interval, measurement_share(m, elapsed_ns));
	if (!few)
		array_clear(&interval.flows);
	if (t->run->tcp.intervals.n < INTERVALS_KEPT)
		record_move(array_add(&t->run->tcp.intervals), &interval);
	return err;
}

/* When the far end fails, that is also why our connections did. */
static int halt(struct tcp_client *c, int err, bool keep,
		struct tcp_side side[2])
{
	DEFINE_LOCAL(tcp_request, request);
	int far_err;

	flowset_finish(c->set);
	if (keep && !err)
		err = flowset_drain(c->set);
	request.reuse = keep && !err;
	far_err = far_step(c, TCP_OP_STOP, &request, &side[FAR]);
	if (request.reuse && !far_err)
		err = flowset_drain(c->set);
	flowset_halt(c->set, &side[NEAR]);
	return err || far_err ? ERR_FAILED : 0;
}

/* Whether both ports counted what the other end of @sender received. */
static bool carried(const struct tcp_result *tcp, enum side sender)
{
	const struct counters *port = tcp->cable.side;

	return fmin(port[sender].tx_bytes, port[!sender].rx_bytes) >=
	       tcp->side[!sender].received_bytes;
}

static int prove_cable(const struct tcp_run *t, struct tcp_result *tcp)
{
	const struct port *near = &t->client->stack.port,
			  *far = &t->client->far_port;
	u64 deadline = now_ns() + COUNTERS_WAIT_NS;

	for (;;) {
		tcp->cable.side[NEAR] =
			port_counters_since(near, &t->before[NEAR]);
		tcp->cable.side[FAR] =
			port_counters_since(far, &t->before[FAR]);
		tcp->cable.crossed = carried(tcp, NEAR) && carried(tcp, FAR);
		if (tcp->cable.crossed)
			return 0;
		if (now_ns() > deadline)
			return fail(
				"%s and %s counted fewer bytes than TCP moved, so the data did not cross a cable between them",
				near->name, far->name);
		wait_until(now_ns() + COUNTERS_POLL_NS, -1);
	}
}

static void describe(struct tcp_result *tcp, const struct tcp_client *c)
{
	union address local = c->stack.local, remote = c->stack.remote;

	local.v4.sin_port = 0;
	remote.v4.sin_port = 0;
	tcp->pattern = c->test.pattern;
	set_text(&tcp->server, c->options->iperf3 ? "iperf3" : "wirerate");
	set_text(&tcp->local, address_text(&local).s);
	set_text(&tcp->remote, address_text(&remote).s);
	tcp->ip_version = remote.any.sa_family == AF_INET ? 4 : 6;
	tcp->same_host = c->same_host;
	/* The name of a server that was dialled has its TCP port too. */
	if (!c->same_host && c->host)
		set_text(&tcp->side[FAR].port.host, link_has(c->link, FAR) ?
							    host_name(c->host) :
							    tcp->remote);
	tcp->settings = c->test;
	record_move(&tcp->latency_ns, &tcp->side[NEAR].latency_ns);
	tcp_summarize(&tcp->span, &c->test);
	tcp_set_ceilings(tcp, c->link->options.bps);
}

static int tcp_finish(struct measurement *m, int err)
{
	struct tcp_run *t = (struct tcp_run *)m;
	struct tcp_result *tcp = &t->run->tcp;
	struct tcp_client *c = t->client;

	if (m->started) {
		err = halt(c, err, t->keep, tcp->side);
		tcp->setup_seconds = to_seconds(t->setup_ns);
		describe(tcp, c);
		tcp_warn(tcp, &t->run->warnings);
		if (!err && !(tcp->bytes > 0))
			err = fail("nothing arrived within the measured time");
	}
	c->nr_tests++;
	if (err || !m->started || !t->keep) {
		flowset_free(c->set);
		c->set = NULL;
	}
	return !err && m->started && c->far_port.ifindex ? prove_cable(t, tcp) :
							   err;
}

struct measurement *tcp_measurement(struct tcp_client *c,
				    const struct tcp_test *test,
				    unsigned int flags, struct run *run)
{
	static const struct measurement_ops ops = {
		.prepare = tcp_prepare,
		.start = tcp_start,
		.poll = tcp_poll,
		.report = tcp_report,
		.finish = tcp_finish,
	};
	u64 size = has_transactions(test->pattern) ? 1 : STREAM_SIZE;
	struct tcp_run *t = must(calloc(1, sizeof(*t)));

	c->test = *test;
	c->test.size[NEAR] = test->size[NEAR] ?: size;
	c->test.size[FAR] = test->size[FAR] ?: size;
	t->m.ops = &ops;
	t->m.time_ns = test->time_ns;
	t->m.reports = flags & TCP_INTERVALS;
	t->keep = flags & TCP_KEEP;
	t->client = c;
	t->run = run;
	return &t->m;
}
