// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <unistd.h>

#include "host/claim.h"
#include "host/inspect.h"
#include "raw/receiver.h"
#include "raw/sender.h"
#include "raw/site.h"
#include "raw/watch.h"
#include "xdp/xdp.h"

#define SITE_PORTS_MAX (2 * PER_PORT_MAX)
/* Only the lightest sleep states of a CPU end as soon as this. */
#define WAKE_US 10

struct site_port {
	struct port port;
	struct port_watch watch;
};

static struct {
	struct module module;
	struct cpu_claims claims;
	struct cpu_watch watch;
	unsigned int nr_ports, nr_senders, nr_receivers, nr_workers;
	size_t nr_frames, nr_bytes; /* of all the senders' decks */
	struct site_port port[SITE_PORTS_MAX];
	struct sender *sender[WIRERATE_MAX_STREAMS];
	struct receiver receiver[WIRERATE_MAX_RECEIVERS];
} site;

/* They outlast a reset. */
static int listeners[SITE_PORTS_MAX];
static unsigned int nr_listeners;
static int wakeful = -1;

int site_events_fd(void)
{
	return module_events_fd(&site.module);
}

static void site_reset(void)
{
	xdp_idle_all();
	module_close(&site.module);
	for (unsigned int i = 0; i < site.nr_ports; i++)
		port_watch_free(&site.port[i].watch);
	for (unsigned int i = 0; i < site.nr_senders; i++)
		sender_free(site.sender[i]);
	for (unsigned int i = 0; i < site.nr_receivers; i++)
		receiver_free(&site.receiver[i]);
	memset(&site, 0, sizeof(site));
}

static int on_reset(const struct session *s, json_object *in, json_object *out)
{
	site_reset();
	return 0;
}

struct search {
	const struct port *port;
	bool found;
};

static void find_stream(const struct stream_state *state, void *arg)
{
	struct search *search = arg;

	search->found |= !strcmp(state->ifname, search->port->name);
}

static void find_receiver(const struct receiver_state *state, void *arg)
{
	struct search *search = arg;

	search->found |= !strcmp(state->ifname, search->port->name);
}

/* The module also knows the runs of programs that make no claims. */
static int claim_alone(const struct port *port, enum claim claim)
{
	struct search search = { port };
	int err = module_open(&site.module, true);

	err = err ?: claim_port(port, claim);
	err = err ?: module_streams(&site.module, 0, find_stream, &search);
	err = err ?: module_receivers(&site.module, 0, find_receiver, &search);
	return !err && search.found ? claim_refusal(port) : err;
}

/* Replies with the number by which later requests name the port. */
static int on_port(const struct session *s, json_object *in, json_object *out)
{
	struct port port;
	unsigned int i = 0;
	int err = session_port(in, &port);
	cpu_set_t cpus;

	if (!err && res_true(in, "alone"))
		err = claim_alone(&port, res_true(in, "study") ? CLAIM_STUDY :
								 CLAIM_RESET);
	if (err)
		return err;
	while (i < site.nr_ports && site.port[i].port.ifindex != port.ifindex)
		i++;
	if (i == SITE_PORTS_MAX)
		return refuse("more than %d ports", SITE_PORTS_MAX);
	site.port[i].port = port;
	site.nr_ports = MAX(site.nr_ports, i + 1);
	if (res_true(in, "receives"))
		place_receiver(&port, &site.claims);
	cpus_given(&cpus);

	res_set_u64(out, "port", i);
	res_set_str(out, "dev", port.name);
	res_set_str(out, "driver", *port.driver ? port.driver : NULL);
	res_set_u64(out, "mac", be_get(port.mac, sizeof(port.mac)));
	res_set_u64(out, "mtu", port.mtu);
	res_set_u64(out, "tx_queues", port.tx_queues);
	res_set_num(out, "link_bps", port.link_bps);
	res_set_u64(out, "cpus", CPU_COUNT(&cpus));
	res_set_bool(out, "adapter", *port.bus_id);
	res_set_bool(out, "random_payload", true);
	return 0;
}

static int on_inspect(const struct session *s, json_object *in,
		      json_object *out)
{
	struct port port;
	int err = port_find(res_str(in, "dev") ?: "", &port);

	if (!err)
		inspect_port(&port, res_object(out, "port"));
	return err;
}

static int on_listen(const struct session *s, json_object *in, json_object *out)
{
	struct port port;
	int err;

	if (nr_listeners == SITE_PORTS_MAX)
		return refuse("more than %d ports", SITE_PORTS_MAX);
	err = module_open(&site.module, true);
	/* The link may be down, if the port at its other end has just been reset. */
	err = err ?: port_find(res_str(in, "dev") ?: "", &port);
	if (!err && !res_true(in, "force"))
		err = port_guard(&port);
	/* A refusal is reported by each receiver that then does without. */
	if (!err && res_true(in, "xdp") && !claim_alone(&port, CLAIM_STUDY))
		xdp_attach(&port, true);
	return err ?: receiver_accept_all(&port, &listeners[nr_listeners++]);
}

static int named_port(json_object *in, struct port *port)
{
	u64 i = res_u64(in, "port");

	if (i >= site.nr_ports || site.module.run)
		return refuse("the requests for this run came out of order");
	*port = site.port[i].port;
	return 0;
}

static int on_sender(const struct session *s, json_object *in, json_object *out)
{
	struct sender *sender;
	struct deck *deck;
	int err;

	if (site.nr_senders == WIRERATE_MAX_STREAMS)
		return refuse("more than %d streams", WIRERATE_MAX_STREAMS);
	sender = must(calloc(1, sizeof(*sender)));
	if (site.nr_senders)
		sender->previous = site.sender[site.nr_senders - 1];
	site.sender[site.nr_senders++] = sender;
	deck = &sender->config.deck;
	deck->others_frames = site.nr_frames;
	deck->others_bytes = site.nr_bytes;
	err = named_port(in, &sender->port) ?:
		      sender_plan(sender, in, &site.claims, &site.module, out);
	if (!deck->lent) {
		site.nr_frames += deck->nr_frames;
		site.nr_bytes += deck->nr_bytes;
	}
	site.nr_workers += sender->config.nr_workers;
	if (!err && site.nr_workers > WIRERATE_MAX_STREAMS)
		return refuse("more than %d workers in all",
			      WIRERATE_MAX_STREAMS);
	res_set_u64(out, "sender", site.nr_senders - 1);
	return err;
}

static int on_receiver(const struct session *s, json_object *in,
		       json_object *out)
{
	struct receiver *r = &site.receiver[site.nr_receivers];

	if (site.nr_receivers == WIRERATE_MAX_RECEIVERS)
		return refuse("more than %d receivers", WIRERATE_MAX_RECEIVERS);
	res_set_u64(out, "receiver", site.nr_receivers++);
	r->socket = -1;
	r->plan = json_object_get(in);
	return named_port(in, &r->port);
}

static void site_close(void)
{
	site_reset();
	xdp_detach_all();
	while (nr_listeners)
		close(listeners[--nr_listeners]);
	if (wakeful >= 0)
		close(wakeful);
	wakeful = -1;
	claims_drop();
}

static int on_close(const struct session *s, json_object *in, json_object *out)
{
	site_close();
	return 0;
}

static int claim_to_attach(const struct port *port, bool wanted)
{
	if (!wanted || xdp_has_program(port))
		return 0;
	return claim_alone(port, CLAIM_RESET);
}

/* Every port is claimed before any is reset. */
static int on_attach(const struct session *s, json_object *in, json_object *out)
{
	int err = module_open(&site.module, true);

	for (unsigned int i = 0; !err && i < site.nr_senders; i++)
		err = claim_to_attach(&site.sender[i]->port,
				      site.sender[i]->config.engine ==
					      WIRERATE_ENGINE_XDP);
	for (unsigned int i = 0; !err && i < site.nr_receivers; i++)
		err = claim_to_attach(&site.receiver[i].port,
				      res_str(site.receiver[i].plan, "xdp"));
	for (unsigned int i = 0; !err && i < site.nr_senders; i++)
		err = sender_attach(site.sender[i]);
	for (unsigned int i = 0; !err && i < site.nr_receivers; i++)
		err = receiver_attach(&site.receiver[i]);
	return err;
}

/* A ring overflows in the time that a CPU takes to come out of a deep sleep. */
static void keep_cpus_awake(void)
{
	const s32 us = WAKE_US;

	if (wakeful >= 0)
		return;
	wakeful = open("/dev/cpu_dma_latency", O_WRONLY | O_CLOEXEC);
	if (wakeful >= 0 && write(wakeful, &us, sizeof(us)) < 0) {
		close(wakeful);
		wakeful = -1;
	}
}

static int on_arm(const struct session *s, json_object *in, json_object *out)
{
	int err = module_open(&site.module, true);

	keep_cpus_awake();
	/* A reset at either end of a cable takes the link down at both. */
	for (unsigned int i = 0; !err && i < site.nr_ports; i++)
		err = port_ready(&site.port[i].port, LINK_WAIT_NS);
	err = err   ?:
		      module_run_new(&site.module, res_u64(in, "time_ns"),
				     site.nr_frames, site.nr_bytes);
	for (unsigned int i = 0; !err && i < site.nr_senders; i++)
		err = sender_add(site.sender[i], &site.module);
	for (unsigned int i = 0; !err && i < site.nr_receivers; i++)
		err = receiver_add(&site.receiver[i], &site.module);
	claims_relax();
	res_set_u64(out, "run", site.module.run);
	return err;
}

static int armed(void)
{
	return site.module.run ? 0 : fail("there is no run");
}

static int on_teach(const struct session *s, json_object *in, json_object *out)
{
	int err = armed();

	for (unsigned int i = 0; !err && i < site.nr_receivers; i++)
		err = receiver_teach(&site.receiver[i], res_true(in, "again"));
	return err;
}

static void take_receiver(const struct receiver_state *state, void *arg)
{
	if (state->index < site.nr_receivers)
		site.receiver[state->index].state = *state;
}

static int on_mark(const struct session *s, json_object *in, json_object *out)
{
	int err = armed() ?:
			    module_receivers(&site.module, site.module.run,
					     take_receiver, NULL);

	for (unsigned int i = 0; i < site.nr_receivers; i++)
		site.receiver[i].other_before = site.receiver[i].state.other;
	for (unsigned int i = 0; i < site.nr_ports; i++)
		port_watch_begin(&site.port[i].watch, &site.port[i].port);
	cpu_watch_begin(&site.watch);
	return err;
}

static int on_start(const struct session *s, json_object *in, json_object *out)
{
	int err = armed() ?: module_run_start(&site.module);

	res_set_u64(out, "unix_ns", clock_ns(CLOCK_REALTIME));
	/* The run ended before it began, and a poll will tell why. */
	return err && errno == EALREADY ? 0 : err;
}

static int on_stop(const struct session *s, json_object *in, json_object *out)
{
	enum wirerate_part part = WIRERATE_PART_EITHER;

	if (res_str(in, "part"))
		part = res_is(in, "part", "senders") ? WIRERATE_PART_SENDERS :
						       WIRERATE_PART_RECEIVERS;
	return armed() ?: module_run_stop(&site.module, site.module.run, part);
}

static void take_run(const struct run_state *state, void *out)
{
	res_set_str(out, "state", module_state_name(state->state));
	res_set_str(out, "end", module_end_name(state->end));
	res_set_u64(out, "elapsed_ns", state->elapsed_ns);
}

static void take_stream(const struct stream_state *s, void *senders)
{
	json_object *o;

	while (res_len(senders, "") <= s->sender)
		res_array(senders, NULL);
	o = res_object(res_at(senders, "", s->sender), NULL);
	res_set_str(o, "dev", s->ifname);
	res_set_str(o, "engine", module_engine_name(s->engine));
	res_set_str(o, "end", module_end_name(s->end));
	res_set_u64(o, "cpu", s->cpu);
	res_set_u64(o, "queue", s->queue);
	res_set_u64(o, "frames", s->frames);
	res_set_u64(o, "bytes", s->bytes);
	res_set_u64(o, "dropped", s->dropped);
	res_set_u64(o, "busy", s->busy);
	res_set_u64(o, "held", s->held);
	res_set_u64(o, "first_ns", s->first_ns);
	res_set_u64(o, "last_ns", s->last_ns);
	res_set_u64(o, "blocked_ns", s->blocked_ns);
	res_set_u64(o, "idle_ns", s->idle_ns);
	res_set_u64(o, "absent_ns", s->absent_ns);
	res_set_u64(o, "slipped_ns", s->slipped_ns);
	res_set_u64(o, "pool_bytes", s->pool_bytes);
}

static void take_track(u32 receiver, const struct wr_track *track, void *arg)
{
	if (receiver < site.nr_receivers)
		arrivals_add(&site.receiver[receiver].arrivals, track);
}

/* A queue is emptied on the CPU that it interrupts. The xdp engine's go by CPU. */
static void put_irq_cpus(json_object *senders)
{
	json_object *workers, *w;

	res_for_each(workers, senders, "") {
		res_for_each(w, workers, "") {
			int cpu = port_queue_cpu(&site.sender[workers_i]->port,
						 res_u64(w, "queue"));

			if (cpu >= 0 && !res_is(w, "engine", "xdp"))
				res_set_u64(w, "irq_cpu", cpu);
		}
	}
}

/* The state is read first, so that the counts of an ended run are final. */
static int on_poll(const struct session *s, json_object *in, json_object *out)
{
	json_object *receivers = res_array(out, "receivers");
	json_object *nics = res_array(out, "nics");
	struct module *m = &site.module;
	bool final = res_true(in, "final");
	int err = armed();

	module_events_clear(m);
	err = err ?: module_runs(m, m->run, take_run, out);
	err = err   ?:
		      module_streams(m, m->run, take_stream,
				     res_array(out, "senders"));
	if (!err && site.nr_receivers)
		err = module_receivers(m, m->run, take_receiver, NULL) ?:
			      module_tracks(m, m->run, final, take_track, NULL);
	for (unsigned int i = 0; i < site.nr_receivers; i++)
		receiver_report(&site.receiver[i], res_object(receivers, NULL));
	if (!final)
		return err;
	cpu_watch_report(&site.watch, out);
	for (unsigned int i = 0; i < site.nr_ports; i++)
		res_set(nics, NULL,
			port_watch_report(&site.port[i].watch,
					  &site.port[i].port));
	put_irq_cpus(res_get(out, "senders"));
	return err;
}

const struct handler site_handlers[SITE_OPS + 1] = {
	[SITE_PORT] = { "raw-port", on_port, true },
	[SITE_INSPECT] = { "raw-inspect", on_inspect, true },
	[SITE_LISTEN] = { "raw-listen", on_listen, true },
	[SITE_SENDER] = { "raw-sender", on_sender, true },
	[SITE_RECEIVER] = { "raw-receiver", on_receiver, true },
	[SITE_ATTACH] = { "raw-attach", on_attach, true },
	[SITE_ARM] = { "raw-arm", on_arm, true },
	[SITE_TEACH] = { "raw-teach", on_teach, true },
	[SITE_MARK] = { "raw-mark", on_mark, true },
	[SITE_START] = { "raw-start", on_start, true },
	[SITE_STOP] = { "raw-stop", on_stop, true },
	[SITE_POLL] = { "raw-poll", on_poll, true },
	[SITE_RESET] = { "raw-reset", on_reset, true },
	[SITE_CLOSE] = { "raw-close", on_close, true, site_close },
};
