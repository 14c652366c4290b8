// SPDX-License-Identifier: GPL-2.0
/* Sends the probes and times their answers, in phases, as a measurement. */
#include "base/wire.h"
#include "probe/probe.h"

/* The mean gap; it is longer where that would take more than the share of a link. */
#define GAP_NS (5 * NSEC_PER_MSEC)
#define LINK_SHARE 0.005
/* An answer is known for this many probes, which take 20 s. */
#define WINDOW 4096
#define IDLE_LEAST_NS (100 * NSEC_PER_MSEC)
#define IDLE_MOST_NS NSEC_PER_SEC
/* How long to wait for a first answer: ARP and a switch's learning take time. */
#define OPENING_NS (2 * NSEC_PER_SEC)
/* For answers that are missing: at the least, and once the last probe's has come. */
#define TIMEOUT_NS NSEC_PER_SEC
#define OVERTAKEN_NS (50 * NSEC_PER_MSEC)
#define NAP_NS (2 * NSEC_PER_MSEC)

struct phase {
	u64 due_ns, until_ns;
	u32 first; /* its first probe's number */
	u64 sent, heard_ns;
	struct wr_hist trips;
};

/* The channel's lock covers it. */
struct prober {
	struct channel channel;
	struct probe_path path;
	u64 gap_ns;
	u64 longest_ns; /* of the round trips of any phase */
	u32 next;
	struct phase phase;
	struct pending {
		u64 wall_ns, sent_ns; /* the second is 0 once it is answered */
	} pending[WINDOW];
	struct probe_phase
		idle; /* unknown until the first load is about to begin */
};

struct probe_run {
	struct measurement m;
	struct prober *prober;
	struct run *run;
	const struct measurement
		*load; /* whose warm-up is known once it is prepared */
};

/* The gaps are random, so that probes keep step with no paced load. */
static u64 send_probe(struct channel *c)
{
	struct prober *p = (struct prober *)c;
	struct phase *phase = &p->phase;
	u64 now = now_ns();

	if (now >= phase->due_ns && now < phase->until_ns) {
		struct pending *sent = &p->pending[p->next % WINDOW];
		struct packet probe;

		*sent = (struct pending){ clock_ns(CLOCK_REALTIME), now };
		probe = packet_probe(p->next++, sent->wall_ns, c->to.session);
		channel_send(c, &c->to, &probe);
		phase->sent++;
		phase->due_ns =
			now + p->gap_ns / 2 + wr_random(0, p->next) % p->gap_ns;
	}
	return MAX(now, phase->due_ns) < phase->until_ns ? phase->due_ns :
							   FOREVER;
}

/* The kernel's times are on the wall clock, which either host may set meanwhile. */
static void take_answer(struct channel *c, const struct datagram *d)
{
	u32 number = ntohl(d->packet.echo.number);
	struct prober *p = (struct prober *)c;
	struct pending *sent = &p->pending[number % WINDOW];
	u64 now = now_ns(), trip, held = packet_held_ns(&d->packet);

	if (number - p->phase.first >= p->phase.sent || !sent->sent_ns ||
	    !packet_echoes(&d->packet, sent->wall_ns))
		return;
	trip = MIN(d->received_ns - sent->wall_ns, now - sent->sent_ns);
	wr_hist_add(&p->phase.trips, held < trip ? trip - held : trip);
	p->longest_ns = MAX(p->longest_ns, trip);
	p->phase.heard_ns = now;
	sent->sent_ns = 0;
}

static void phase_begin(struct prober *p, u64 from_ns, u64 time_ns)
{
	pthread_mutex_lock(&p->channel.lock);
	p->phase = (struct phase){
		.due_ns = from_ns,
		.until_ns = time_ns == FOREVER ? FOREVER : from_ns + time_ns,
		.first = p->next,
	};
	pthread_mutex_unlock(&p->channel.lock);
	channel_wake(&p->channel);
}

static void phase_stop(struct prober *p)
{
	pthread_mutex_lock(&p->channel.lock);
	p->phase.until_ns = MIN(p->phase.until_ns, now_ns());
	pthread_mutex_unlock(&p->channel.lock);
}

/* The reflector misses probes while it adopts the first one's tags, so await two. */
static bool is_unanswered(const struct prober *p)
{
	return p->phase.trips.count < 2 && now_ns() < p->phase.until_ns &&
	       !interrupted();
}

/* A probe that is still on its way is not lost. */
static bool awaits_answers(const struct prober *p)
{
	const struct phase *phase = &p->phase;
	bool overtaken = !p->pending[(p->next - 1) % WINDOW].sent_ns;
	u64 timeout = MAX(TIMEOUT_NS, 2 * p->longest_ns);

	return phase->trips.count < phase->sent &&
	       now_ns() < MAX(phase->until_ns, phase->heard_ns) +
				  (overtaken ? OVERTAKEN_NS : timeout);
}

static void wait_while(struct prober *p, bool (*holds)(const struct prober *p))
{
	pthread_mutex_lock(&p->channel.lock);
	while (holds(p)) {
		pthread_mutex_unlock(&p->channel.lock);
		wait_until(now_ns() + NAP_NS, -1);
		pthread_mutex_lock(&p->channel.lock);
	}
	pthread_mutex_unlock(&p->channel.lock);
}

/* A far end that cannot report leaves only its own figures unknown. */
static void phase_end(struct prober *p, struct probe_phase *o)
{
	DEFINE_LOCAL(reflect_reply, far);
	double answered;

	phase_stop(p);
	wait_while(p, awaits_answers);
	record_clear(o);
	pthread_mutex_lock(&p->channel.lock);
	answered = (double)p->phase.trips.count;
	o->sent = (double)p->phase.sent;
	latency_set(&o->latency_ns, &p->phase.trips);
	channel_report(&p->channel, &o->side[NEAR]);
	pthread_mutex_unlock(&p->channel.lock);
	host_call(p->path.host, &probe_ops[PROBE_REPORT], NULL, &far);
	o->side[FAR] = far.queues;
	o->lost = o->sent - answered;
	o->lost_percent = 100 * ratio(o->lost, o->sent);
	if (known(far.reflected))
		o->lost_back = fmin(fmax(far.reflected - answered, 0), o->lost);
}

/* A part of the time until --start-at, so that the start is not put off. */
static u64 time_to_spare(const struct observer *observer)
{
	u64 now = clock_ns(CLOCK_REALTIME);

	return observer->start_at_ns > now ? (observer->start_at_ns - now) / 4 :
					     FOREVER;
}

/* Sends probes to open the path. If none is answered, they are reported as lost. */
static int probe_prepare(struct measurement *m)
{
	u64 idle_ns = MAX(MIN(m->time_ns / 3, IDLE_MOST_NS), IDLE_LEAST_NS);
	struct prober *p = ((struct probe_run *)m)->prober;
	u64 spare_ns = time_to_spare(m->observer);

	if (record_known(&p->idle))
		return 0;
	phase_begin(p, now_ns(), MIN(OPENING_NS, spare_ns));
	wait_while(p, is_unanswered);
	phase_end(p, &p->idle);
	if (p->idle.lost == p->idle.sent || interrupted())
		return 0;
	idle_ns = MIN(idle_ns, spare_ns);
	phase_begin(p, now_ns(), idle_ns);
	wait_until(now_ns() + idle_ns, -1);
	phase_end(p, &p->idle);
	return 0;
}

static bool path_is_open(const struct prober *p)
{
	return p->idle.lost < p->idle.sent;
}

static int probe_start(struct measurement *m)
{
	struct prober *p = ((struct probe_run *)m)->prober;

	m->warmup_ns = ((struct probe_run *)m)->load->warmup_ns;
	if (path_is_open(p))
		phase_begin(p, now_ns() + m->warmup_ns, m->time_ns);
	return 0;
}

static int probe_poll(struct measurement *m, bool stop, bool report_due)
{
	m->done = stop;
	if (stop)
		phase_stop(((struct probe_run *)m)->prober);
	return 0;
}

static int probe_finish(struct measurement *m, int err)
{
	struct probe_run *r = (struct probe_run *)m;
	struct probe *o = &r->run->probe;
	struct prober *p = r->prober;

	if (!m->started)
		return err;
	r->run->probed = true;
	o->same_host = p->path.same_host;
	o->idle = p->idle;
	if (path_is_open(p))
		phase_end(p, &o->loaded);
	else
		line_add(
			&r->run->warnings,
			"no probe was answered, so there are no round trips; %s",
			p->channel.framed ?
				"they need a way back, and ports that are under no bridge or bond" :
				"a firewall or port forward must pass UDP too, to a port that --data-port can name");
	return err;
}

int measure_probed(struct measurement *load, struct prober *prober,
		   struct run *run, const struct observer *observer)
{
	static const struct measurement_ops ops = {
		.prepare = probe_prepare,
		.start = probe_start,
		.poll = probe_poll,
		.finish = probe_finish,
	};
	struct probe_run *r;

	if (!prober)
		return measure(load, observer);
	r = must(malloc(sizeof(*r)));
	*r = (struct probe_run){ { .ops = &ops,
				   .time_ns = load->time_ns,
				   .beside = true,
				   .wake_ns = FOREVER,
				   .fd = -1 },
				 prober,
				 run,
				 load };
	return measure_all((struct measurement *[]){ load, &r->m }, 2,
			   observer);
}

int prober_open(const struct channel *channel, const struct probe_path *path,
		struct prober **prober)
{
	struct prober *p = must(calloc(1, sizeof(*p)));
	double least_ns = NSEC_PER_SEC / wire_pps(LINK_SHARE * path->link_bps,
						  PROBE_FRAME_MAX);
	int err;

	p->channel = *channel;
	p->channel.tick = send_probe;
	p->channel.take = take_answer;
	p->path = *path;
	p->gap_ns = (u64)fmin(fmax(least_ns, GAP_NS), IDLE_LEAST_NS);
	p->idle = UNKNOWN(probe_phase);
	err = channel_start(&p->channel);
	if (err)
		prober_close(p);
	*prober = err ? NULL : p;
	return err;
}

void prober_close(struct prober *p)
{
	struct error earlier = {};

	if (!p)
		return;
	error_keep(&earlier, ERR_FAILED);
	channel_close(&p->channel);
	host_call(p->path.host, &probe_ops[PROBE_CLOSE], NULL, NULL);
	free(p);
	error_resume(&earlier);
}
