// SPDX-License-Identifier: GPL-2.0
#include "raw/agent/agent.h"
#include "sys/xdp.h"

/* The wake-up latency that we allow a CPU, which rules out its deep sleep states. */
#define WAKE_US 10

static struct {
	struct module module;
	struct cpu_use cpu_use;
	struct watch watch;
	unsigned int nr_senders, nr_receivers, nr_workers;
	u64 started_ns;
	u64 polled_ns; /* when the latest poll began, if it is for the timeline */
	size_t nr_frames, nr_bytes; /* of all the senders' sets */
	struct sender *sender[WIRERATE_MAX_STREAMS];
	struct receiver receiver[WIRERATE_MAX_RECEIVERS];
} run;

/* Sockets that keep ports promiscuous. They stay open from one run to the next. */
static int listeners[AGENT_PORTS_MAX];
static unsigned int nr_listeners;
static int wakeful = -1;

int raw_events_fd(void)
{
	return module_events_fd(&run.module);
}

bool raw_has_senders(void)
{
	return run.nr_senders;
}

static int on_reset(const void *request, void *reply)
{
	xdp_idle_all();
	module_close(&run.module);
	for (unsigned int i = 0; i < run.nr_senders; i++)
		sender_free(run.sender[i]);
	for (unsigned int i = 0; i < run.nr_receivers; i++)
		receiver_free(&run.receiver[i]);
	memset(&run, 0, sizeof(run));
	agent_ports.n = 0;
	return 0;
}

static void close_listeners(void)
{
	while (nr_listeners)
		close(listeners[--nr_listeners]);
}

static void close_all(void)
{
	on_reset(NULL, NULL);
	xdp_detach_all();
	close_listeners();
	close(take_fd(&wakeful));
}

static int on_close(const void *request, void *reply)
{
	close_all();
	return 0;
}

static int on_listen(const void *request, void *reply)
{
	const struct port_request *in = request;
	struct port port;
	int err;

	if (nr_listeners == AGENT_PORTS_MAX)
		return refuse("more than %d ports", AGENT_PORTS_MAX);
	agent_on_close(close_all);
	/* The link may be down, if the port at its other end has just been reset. */
	err = agent_find_port(in->dev, in->force, &port);
	if (err)
		return err;
	/* If XDP cannot be attached, each receiver later says why and uses the module. */
	if (in->xdp && !agent_lock_alone(&port, LOCK_STUDY))
		xdp_attach(&port, true);
	return receiver_accept_all(&port, &listeners[nr_listeners++]);
}

static int named_port(u64 number, struct port *port)
{
	if (number >= agent_ports.n || run.module.run)
		return refuse("the requests for this run came out of order");
	agent_on_close(close_all);
	*port = agent_ports.port[number];
	return 0;
}

static int on_sender(const void *request, void *reply)
{
	const struct sender_request *in = request;
	struct sender_reply *out = reply;
	struct frameset *frames;
	struct sender *sender;
	struct port port;
	int err;

	if (run.nr_senders == WIRERATE_MAX_STREAMS)
		return refuse("more than %d streams", WIRERATE_MAX_STREAMS);
	if (named_port(in->port, &port))
		return ERR_REFUSED;
	for (unsigned int i = 0; !run.nr_senders && i < agent_ports.n; i++)
		if (agent_ports.receives[i])
			place_interrupts(&agent_ports.port[i], &run.cpu_use);

	sender = must(calloc(1, sizeof(*sender)));
	sender->port = port;
	if (run.nr_senders)
		sender->previous = run.sender[run.nr_senders - 1];
	out->sender = run.nr_senders;
	run.sender[run.nr_senders++] = sender;
	frames = &sender->config.frameset;
	frames->others_frames = run.nr_frames;
	frames->others_bytes = run.nr_bytes;
	err = sender_plan(sender, in, &run.cpu_use, &run.module, out);
	if (!frames->lent) {
		run.nr_frames += frames->nr_frames;
		run.nr_bytes += frames->nr_bytes;
	}
	run.nr_workers += sender->config.nr_workers;
	if (!err && run.nr_workers > WIRERATE_MAX_STREAMS)
		return refuse("more than %d workers in all",
			      WIRERATE_MAX_STREAMS);
	return err;
}

static int plan_receiver(const struct receiver_request *in)
{
	struct receiver *r = &run.receiver[run.nr_receivers];

	if (run.nr_receivers == WIRERATE_MAX_RECEIVERS)
		return refuse("more than %d receivers", WIRERATE_MAX_RECEIVERS);
	if (named_port(in->port, &r->port))
		return ERR_REFUSED;
	run.nr_receivers++;
	r->socket = -1;
	record_copy(&r->plan, in);
	if (in->filtered)
		close_listeners();
	return direct_plan(r, &run.cpu_use, &run.nr_frames, &run.nr_bytes);
}

static int lock_to_attach(const struct port *port, bool wanted)
{
	if (!wanted || xdp_has_program(port))
		return 0;
	return agent_lock_alone(port, LOCK_RESET);
}

/* Every port is locked before any is reset. */
static int on_attach(const void *request, void *reply)
{
	const struct attach_request *in = request;
	int err = module_open(&run.module, true);

	for_each(receiver, in->receivers)
		err = err ?: plan_receiver(receiver);
	for (unsigned int i = 0; !err && i < run.nr_senders; i++)
		err = lock_to_attach(&run.sender[i]->port,
				     run.sender[i]->config.engine ==
					     WIRERATE_ENGINE_XDP);
	for (unsigned int i = 0; !err && i < run.nr_receivers; i++)
		err = lock_to_attach(&run.receiver[i].port,
				     run.receiver[i].plan.xdp);
	for (unsigned int i = 0; !err && i < run.nr_senders; i++)
		err = sender_attach(run.sender[i]);
	for (unsigned int i = 0; !err && i < run.nr_receivers; i++)
		err = receiver_attach(&run.receiver[i]);
	return err;
}

/* A ring overflows in the time that a CPU takes to come out of a deep sleep. */
static void keep_cpus_awake(void)
{
	const s32 us = WAKE_US;

	if (wakeful >= 0)
		return;
	wakeful = open("/dev/cpu_dma_latency", O_WRONLY | O_CLOEXEC);
	if (wakeful >= 0 && write(wakeful, &us, sizeof(us)) < 0)
		close(take_fd(&wakeful));
}

static int on_arm(const void *request, void *reply)
{
	const struct run_request *in = request;
	int err = module_open(&run.module, true);

	keep_cpus_awake();
	/* A reset at either end of a cable takes the link down at both. */
	for (unsigned int i = 0; !err && i < agent_ports.n; i++)
		err = port_ready(&agent_ports.port[i], LINK_WAIT_NS);
	if (!err)
		err = module_run_new(&run.module, in->time_ns, run.nr_frames,
				     run.nr_bytes, in->keep_going);
	for (unsigned int i = 0; !err && i < run.nr_senders; i++)
		err = sender_add(run.sender[i], &run.module);
	for (unsigned int i = 0; !err && i < run.nr_receivers; i++)
		err = receiver_add(&run.receiver[i], &run.module);
	locks_relax();
	return err;
}

static int check_armed(void)
{
	return run.module.run ? 0 : fail("there is no run");
}

static int on_learn(const void *request, void *reply)
{
	const struct run_request *in = request;
	int err = check_armed();

	for (unsigned int i = 0; !err && i < run.nr_receivers; i++)
		err = receiver_announce(&run.receiver[i], in->again);
	return err;
}

static void take_receiver(const struct receiver_state *state, void *arg)
{
	if (state->index < run.nr_receivers)
		run.receiver[state->index].state = *state;
}

static int on_mark(const void *request, void *reply)
{
	int err = check_armed();

	if (!err)
		err = module_receivers(&run.module, run.module.run,
				       take_receiver, NULL);
	for (unsigned int i = 0; i < run.nr_receivers; i++)
		run.receiver[i].other_before = run.receiver[i].state.other;
	watch_begin(&run.watch);
	return err;
}

static int on_start(const void *request, void *reply)
{
	int err = check_armed();

	run.started_ns = now_ns();
	if (!err)
		err = module_run_start(&run.module);
	/* The run ended before it began, and a poll will tell why. */
	return err == -EALREADY ? 0 : err;
}

static int on_stop(const void *request, void *reply)
{
	const struct run_request *in = request;

	return check_armed() ?:
		       module_run_stop(&run.module, run.module.run, in->part);
}

static void take_run(const struct run_state *state, void *reply)
{
	struct poll_reply *out = reply;

	out->state = (int)state->state;
	out->end = (int)state->end;
	out->elapsed_ns = (double)state->elapsed_ns;
}

static void take_worker(struct worker_state *w,
			const struct carrier_log *carrier, void *reply)
{
	struct poll_reply *out = reply;
	u64 sender = w->sender;

	while (out->senders.n <= sender)
		array_add(&out->senders);
	w->carrier_lost = carrier->n;
	if (run.polled_ns && sender < run.nr_senders)
		snapshot_carrier(carrier, &run.sender[sender]->outages_told,
				 run.polled_ns, &w->gaps);
	record_move(array_add(&out->senders.item[sender]->workers), w);
}

static void take_track(u32 receiver, const struct wr_track *track, void *arg)
{
	struct receiver *r = &run.receiver[receiver % WIRERATE_MAX_RECEIVERS];

	if (receiver >= run.nr_receivers)
		return;
	arrivals_add(&r->arrivals, track);
	if (track->queue != r->state.queue)
		r->direct.elsewhere += track->seq.frames;
}

/* Sets the CPU that each worker's queue interrupts. The xdp and direct engines have none. */
static void describe_workers(struct sender_state *state,
			     const struct port *port)
{
	int cpus[LIST_MAX];

	port_queue_cpus(port, false, cpus);
	for_each(w, state->workers)
		if (w->queue < LIST_MAX && cpus[(int)w->queue] >= 0 &&
		    w->engine != WIRERATE_ENGINE_XDP &&
		    w->engine != WIRERATE_ENGINE_DIRECT)
			w->irq_cpu = cpus[(int)w->queue];
}

static void report_receiver(struct receiver *r, const struct run_request *in,
			    struct poll_reply *out)
{
	struct receiver_counts *counts = array_add(&out->receivers);

	r->arrivals.end_ns = run.started_ns + (u64)or_zero(out->elapsed_ns);
	receiver_report(r, counts, in->final || in->interval);
	if (in->gaps)
		receiver_snapshot(r, counts, run.polled_ns, in->interval,
				  out->state == WIRERATE_STATE_ENDED);
	arrivals_free(&r->arrivals);
	r->direct.elsewhere = 0;
}

/* The state is read first, so that the counts of an ended run are final. */
static int on_poll(const void *request, void *reply)
{
	const struct run_request *in = request;
	bool timed = in->final || in->interval;
	struct module *m = &run.module;
	struct poll_reply *out = reply;
	int err = check_armed();

	module_events_clear(m);
	if (!err)
		err = module_runs(m, m->run, take_run, out);
	run.polled_ns = in->gaps ? now_ns() : 0;
	if (!err && run.nr_senders && out->state > WIRERATE_STATE_SENDING)
		watch_sending_ended(&run.watch);
	if (!err)
		err = module_workers(m, m->run, take_worker, out);
	if (!err && run.nr_receivers)
		err = module_receivers(m, m->run, take_receiver, NULL);
	for (unsigned int i = 0; timed && i < run.nr_receivers; i++)
		if (run.receiver[i].xdp)
			xdp_turn(&run.receiver[i].port);
	if (!err && run.nr_receivers)
		err = module_tracks(m, m->run, timed, in->gaps, take_track,
				    NULL);
	for (unsigned int i = 0; i < run.nr_receivers; i++)
		report_receiver(&run.receiver[i], in, out);
	if (in->interval && !in->final)
		watch_receivers(&run.watch, out);
	if (err || !in->final)
		return err;
	watch_report(&run.watch, out);
	for (size_t i = 0; i < MIN(out->senders.n, run.nr_senders); i++)
		describe_workers(out->senders.item[i], &run.sender[i]->port);
	return 0;
}

/* Building large pools takes time, and so does a link's return after a reset. */
const struct op raw_ops[RAW_OPS + 1] = {
	[RAW_LISTEN] = { "raw-listen", on_listen, port_request_type,
			 nothing_type },
	[RAW_SENDER] = { "raw-sender", on_sender, sender_request_type,
			 sender_reply_type },
	[RAW_ATTACH] = { "raw-attach", on_attach, attach_request_type,
			 nothing_type, 60 },
	[RAW_ARM] = { "raw-arm", on_arm, run_request_type, nothing_type, 60 },
	[RAW_LEARN] = { "raw-teach", on_learn, run_request_type, nothing_type },
	[RAW_MARK] = { "raw-mark", on_mark, nothing_type, nothing_type },
	[RAW_START] = { "raw-start", on_start, nothing_type, nothing_type },
	[RAW_STOP] = { "raw-stop", on_stop, run_request_type, nothing_type },
	[RAW_POLL] = { "raw-poll", on_poll, run_request_type, poll_reply_type },
	[RAW_RESET] = { "raw-reset", on_reset, nothing_type, nothing_type },
	[RAW_CLOSE] = { "raw-close", on_close, nothing_type, nothing_type },
};
