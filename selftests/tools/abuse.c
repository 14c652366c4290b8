// SPDX-License-Identifier: GPL-2.0
/*
 * Runs from eth0 to eth1 with the controller's own requests, and spoils them on
 * their way to the module. For a guest only.
 *
 *   abuse mutate RUNS SEED   changes a few words of some requests
 *   abuse starve             fails each allocation of each request in turn
 *   abuse repeat RUNS        spoils nothing
 */
#include <fcntl.h>
#include <linux/genetlink.h>
#include <unistd.h>

#include <json-c/json.h>
#include <wirerate/rate.h>

#include "base/interrupt.h"
#include "base/json.h"
#include "raw/frames/frames.h"
#include "sys/netlink.h"
#include "sys/port.h"
#include "sys/xdp.h"

static const char *const specs[] = {
	"{}",
	"{'engine':'copy','size':'imix','rate':'1M','src':'10.0.0.0/8','random':'src'}",
	"{'engine':'qdisc','vlan':'1-9','mpls':'16-99,17','proto':'tcp','ipv6':'yes'}",
	"{'engine':'inject','stamp':'pktgen','dst-port':'1-9'}",
	"{'engine':'offload','proto':'tcp'}",
	"{'engine':'offload','ipv6':'yes','vlan':'3'}",
	"{'engine':'xdp','size':'imix','dst':'10.0.0.0/24'}",
	"{'engine':'direct','size':'imix','src-port':'1-5'}",
};

static struct module module;
static u64 seed, draws, refused, started;
static bool mutating, starving;

static u64 draw(u64 below)
{
	return wr_random(seed, draws++) % below;
}

static void mutate(struct nlmsghdr *request)
{
	static const u32 edges[] = { 0,	 1,  2,	 8,	 12,	   54,
				     56, 58, 60, 0xffff, 1U << 31, ~0U };
	size_t words = (request->nlmsg_len - NLMSG_HDRLEN - GENL_HDRLEN) / 4;
	u32 *word = mnl_nlmsg_get_payload_offset(request, GENL_HDRLEN);

	for (u64 n = draw(3); words && n; n--) {
		u32 *victim = &word[draw(words)];

		if (draw(2))
			*victim = edges[draw(ARRAY_SIZE(edges))];
		else if (draw(8))
			*victim += draw(2) ? 2 * draw(9) - 8 : 1U << draw(32);
		else
			request->nlmsg_len = (char *)victim - (char *)request;
	}
}

/*
 * Makes the @n-th allocation from now fail, and returns whether the last one
 * asked for has. If it has not, it may strike the calls made here.
 */
static bool fail_nth(unsigned int n)
{
	static int fd;
	char text[16];
	bool struck;

	fd = fd ?: open("/proc/thread-self/fail-nth", O_RDWR);
	struck = pread(fd, text, sizeof(text), 0) > 0 && text[0] == '0';
	for (int tries = 0; dprintf(fd, "%u", n) < 0; tries++)
		if (tries)
			exit(fprintf(stderr, "no fault injection: %m\n") != 0);
	return struck;
}

int __real_nl_talk(struct nl *nl, nl_reply_fn *fn, void *arg);
int __wrap_nl_talk(struct nl *nl, nl_reply_fn *fn, void *arg);

static unsigned int requests, victim, nth;
static bool injected;

int __wrap_nl_talk(struct nl *nl, nl_reply_fn *fn, void *arg)
{
	struct nlmsghdr *request = (struct nlmsghdr *)nl->buffer;
	const struct genlmsghdr *header = mnl_nlmsg_get_payload(request);
	bool building = request->nlmsg_type == module.family.id &&
			module.events &&
			(header->cmd <= WIRERATE_CMD_RUN_START ||
			 header->cmd == WIRERATE_CMD_REFERENCE_ADD);
	int err;

	/* The module takes a reference unread, and most of one is payload. */
	if (building && mutating && header->cmd == WIRERATE_CMD_REFERENCE_ADD)
		for (int i = 0; i < 8; i++)
			mutate(request);

	if (building && mutating &&
	    (header->cmd == WIRERATE_CMD_SENDER_ADD || !draw(4)))
		mutate(request);
	if (!building || !starving || requests++ != victim)
		return __real_nl_talk(nl, fn, arg);
	fail_nth(nth);
	err = __real_nl_talk(nl, fn, arg);
	injected = fail_nth(0);
	return err;
}

static void take_state(const struct run_state *state, void *sending)
{
	*(bool *)sending = state->state == WIRERATE_STATE_SENDING;
}

/* The xdp engine needs a program on the port, which stays until the end. */
static int attach(void)
{
	struct port from, to;
	int err = port_find("eth0", &from);

	err = err ?: port_find("eth1", &to);
	err = err ?: xdp_attach(&from, false);
	err = err ?: port_ready(&from, LINK_WAIT_NS);
	return err ?: port_ready(&to, LINK_WAIT_NS);
}

/* Returns what the receiver is to expect. */
static struct wr_reference *plan(struct module_sender *s, const char *text)
{
	struct wr_reference *reference = reference_new(0, 2);
	DEFINE_LOCAL(sender_request, request);
	json_object *json = json_object_new_object();
	struct traffic t;

	*s = (struct module_sender){ .ifindex = (int)if_nametoindex("eth0"),
				     .count = 40,
				     .slots = 4,
				     .nr_workers = 2,
				     .worker[1].cpu = 1 };
	json_object_object_add(json, "spec", json_tokener_parse(text));
	pair_set(&request.spec, "dst-mac", "02:00:00:00:98:01");
	if (json_decode_request(json, &request) ||
	    traffic_from_options(&t, &request.spec) ||
	    frames_build(&t, "eth0", 1500, s) ||
	    (t.engine == WIRERATE_ENGINE_XDP && attach()))
		exit(fprintf(stderr, "%s\n", error_message()) != 0);
	s->engine = t.engine;
	s->bps = (u64)(100 * t.rate.value);
	json_object_put(json);
	if (t.stamp == STAMP_WIRERATE)
		reference_add(&reference,
			      &(struct id_group){ .ids = 2,
						  .spec = request.spec,
						  .mtu = 1500 });
	return reference;
}

/* Closing the socket ends the run, so a mutated time or count does no harm. */
static int run(const char *spec)
{
	struct module_receiver rx = { .ifindex = (int)if_nametoindex("eth1"),
				      .tracks = 2 };
	u64 deadline =
		now_ns() + (mutating ? 50 * NSEC_PER_MSEC : 20 * NSEC_PER_SEC);
	static struct module_sender s;
	struct wr_reference *reference = plan(&s, spec);
	bool sending = false;
	int err;

	rx.reference = reference;
	requests = 0;
	err = module_open(&module, true);
	err = err   ?:
		      module_run_new(&module, NSEC_PER_SEC,
				     s.frameset.nr_frames, s.frameset.nr_bytes,
				     s.engine != WIRERATE_ENGINE_DIRECT);
	err = err ?: module_sender_add(&module, &s);
	err = err ?: module_receiver_add(&module, &rx);
	err = err ?: module_run_start(&module);
	do {
		module_events_clear(&module);
	} while (!err &&
		 !module_runs(&module, module.run, take_state, &sending) &&
		 sending && wait_until(deadline, module_events_fd(&module)));
	module_close(&module);
	frameset_free(&s.frameset);
	free(reference);
	if (err && !mutating && !starving)
		fprintf(stderr, "%s: %s\n", spec, error_message());
	refused += !!err;
	started += !err;
	return err;
}

static void starve(const char *spec)
{
	starving = true;
	for (victim = 0; victim < 6; victim++) {
		injected = true;
		for (nth = 1; injected; nth++) {
			injected = false;
			run(spec);
		}
	}
	starving = false;
}

int main(int argc, char **argv)
{
	u64 runs = argc > 2 ? strtoull(argv[2], NULL, 10) : 0;

	if (argc < 2 || access("/run/lab", F_OK))
		return fputs("abuse: needs a mode, and a guest\n", stderr) !=
		       EOF;
	mutating = !strcmp(argv[1], "mutate");
	seed = argc > 3 ? strtoull(argv[3], NULL, 10) : 0;
	for (u64 i = 0; i < runs; i++)
		run(specs[i % ARRAY_SIZE(specs)]);
	for (size_t i = 0; !strcmp(argv[1], "starve") && i < ARRAY_SIZE(specs);
	     i++)
		starve(specs[i]);
	xdp_detach_all();
	printf("%llu started, %llu refused\n", started, refused);
	return 0;
}
