// SPDX-License-Identifier: GPL-2.0
/* Leads both ends through one test. */
#include "cli/interrupt.h"
#include "cli/start.h"
#include "render/output.h"
#include "render/tcp.h"
#include "tcp/client.h"
#include "tcp/iperf3.h"
#include "tcp/summary.h"

#define STREAM_SIZE (128 << 10)
#define SMALL_MESSAGE 1024
#define CHECK_NS NSEC_PER_SEC
/* A result keeps this many intervals, with flows only if they are this few. */
#define INTERVALS_KEPT 600
#define DETAIL_FLOWS_MAX 16
/* Some drivers refresh their counters only every two seconds. */
#define COUNTERS_WAIT_NS (3 * NSEC_PER_SEC)
#define COUNTERS_POLL_NS (100 * NSEC_PER_MSEC)

int tcp_check(const struct tcp_path *path, const struct tcp_test *test)
{
	if (test->burst > 1 && test->pattern != PATTERN_RR)
		return refuse("--burst is for --pattern rr");
	if (test->size[NEAR] != test->size[FAR] && !test_has_transactions(test))
		return refuse("--size takes two sizes only for rr and crr");
	if (test->sendfile && test->zerocopy)
		return refuse("give --sendfile or --zerocopy, not both");
	if (path->ipv4 && path->ipv6)
		return refuse("give --ipv4 or --ipv6, not both");
	if (path->to && (path->iperf3 || path->port))
		return refuse("--to starts a far end of its own, and takes "
			      "neither --iperf3 nor --port; see --data-port");
	if (path->rsh && !path->to)
		return refuse("--rsh needs --to HOST:DEV");
	return path->iperf3 ? iperf3_check(test) : 0;
}

static int prepare(struct tcp_client *c)
{
	const struct remote *remote = c->remote;
	struct list cpus, none = {};
	bool fresh = !c->end;
	int err;

	/* A mistake in --cpus should show before anything is sent. */
	err = site_place(&c->site, &c->test, &none, &cpus);
	if (!err && fresh)
		err = end_new(&c->site, &c->test, &c->end) ?: remote->open(c);
	err = err   ?:
		      site_place(&c->site, &c->test,
				 c->same_host ? &c->test.cpus[FAR] : &none,
				 &cpus);
	err = err ?: end_prepare(c->end, &c->test, &cpus);
	if (!err && remote->prepare)
		err = remote->prepare(c, &cpus);
	return err;
}

static int go(struct tcp_client *c, json_object *result)
{
	int err;

	start_wait(0);
	if (interrupted())
		return fail("interrupted");
	err = c->remote->go(c);
	if (err)
		return err;
	end_go(c->end);
	res_set_u64(result, "start_unix_ns", clock_ns(CLOCK_REALTIME));
	return 0;
}

static int report_interval(struct tcp_client *c, u64 elapsed_ns,
			   json_object *kept)
{
	bool few = c->test.flows <= DETAIL_FLOWS_MAX;
	json_object *ends[2] = {}, *interval = res_new();
	bool detail = few || output.json_stream;
	int err = 0;

	ends[NEAR] = end_interval(c->end, detail);
	if (c->remote->interval)
		err = c->remote->interval(c, detail, &ends[FAR]);
	res_set_num(interval, "elapsed_seconds",
		    (double)elapsed_ns / NSEC_PER_SEC);
	tcp_summarize(interval, &c->test, ends);
	/* A slow answer can make the previous interval the last. */
	if (!fmax(res_num(interval, "seconds"),
		  res_num(interval, "far.seconds"))) {
		json_object_put(interval);
		return err;
	}
	json_object_object_del(interval, "latency_ns");
	output_interval(json_object_get(interval),
			c->test.time_ns == FOREVER ?
				NAN :
				(double)elapsed_ns / (double)c->test.time_ns,
			render_tcp_interval);

	json_object_object_del(interval, "event");
	if (!few)
		res_array(interval, "flows");
	if (res_len(kept, "") < INTERVALS_KEPT)
		res_set(kept, NULL, interval);
	else
		json_object_put(interval);
	return err;
}

static int check_carrier(struct tcp_client *c)
{
	struct port port = c->site.port;

	if (!c->path->to)
		return 0;
	if (port_refresh(&port))
		return ERR_FAILED;
	return port.carrier ? 0 : fail("%s lost its carrier", port.name);
}

/* Returns when the window has closed. @intervals is NULL for no reports. */
static int watch(struct tcp_client *c, json_object *intervals)
{
	u64 opens = now_ns() + c->test.warmup_ns, step = output.interval_ns;
	u64 time = c->test.time_ns, due = step;
	int err = 0;

	while (!err) {
		/* A sliver at the end joins the last interval. */
		bool more = intervals && due + step / 10 < time;
		u64 wake =
			MIN(now_ns() + CHECK_NS, more ? opens + due : FOREVER);

		if (wait_until(wake, end_done_fd(c->end)))
			break;
		if (interrupted())
			return time == FOREVER ? 0 : fail("interrupted");
		more = more && now_ns() >= opens + due;
		err = check_carrier(c);
		/* Asking for an interval is a check in itself. */
		if (!err && !(more && c->remote->interval))
			err = c->remote->check(c);
		if (!err && more) {
			err = report_interval(c, now_ns() - opens, intervals);
			due = ((now_ns() - opens) / step + 1) * step;
		}
	}
	err = err ?: end_check(c->end) ?: check_carrier(c);
	return err ?: intervals ? report_interval(c, time, intervals) : 0;
}

/* When the far end fails, that is also why our connections did. */
static int finish(struct tcp_client *c, int err, bool keep,
		  json_object *ends[2])
{
	int far_err;

	end_finish(c->end);
	if (keep && !err)
		err = end_drain(c->end);
	far_err = c->remote->stop(c, keep && !err, &ends[FAR]);
	if (keep && !err && !far_err)
		err = end_drain(c->end);
	ends[NEAR] = end_halt(c->end);
	return err || far_err ? ERR_FAILED : 0;
}

/* What went from @sender's port to the other, by the count of both. */
static double carried(json_object *since[2], enum side sender)
{
	return fmin(res_num(since[sender], "tx_bytes"),
		    res_num(since[!sender], "rx_bytes"));
}

static bool count_cable(const struct tcp_client *c, json_object *before[2],
			json_object *tcp)
{
	json_object *cable = res_object(tcp, "cable"), *since[2];
	bool crossed;

	since[NEAR] = port_counters_since(&c->site.port, before[NEAR]);
	since[FAR] = port_counters_since(&c->far_port, before[FAR]);
	crossed = carried(since, NEAR) >= res_num(tcp, "far.received_bytes") &&
		  carried(since, FAR) >= res_num(tcp, "near.received_bytes");
	res_set_bool(cable, "crossed", crossed);
	res_set(cable, "near", since[NEAR]);
	res_set(cable, "far", since[FAR]);
	return crossed;
}

static int prove_cable(const struct tcp_client *c, json_object *before[2],
		       json_object *tcp)
{
	u64 deadline = now_ns() + COUNTERS_WAIT_NS;

	while (!count_cable(c, before, tcp)) {
		if (now_ns() > deadline)
			return fail("%s and %s counted fewer bytes than TCP "
				    "moved, so the data did not cross a cable "
				    "between them",
				    c->site.port.name, c->far_port.name);
		wait_until(now_ns() + COUNTERS_POLL_NS, -1);
	}
	return 0;
}

static void describe(json_object *tcp, const struct tcp_client *c)
{
	union address local = c->site.local, remote = c->site.remote;

	local.v4.sin_port = 0;
	remote.v4.sin_port = 0;
	res_set_str(tcp, "pattern", tcp_pattern_names[c->test.pattern]);
	res_set_str(tcp, "server", c->path->iperf3 ? "iperf3" : "wirerate");
	res_set_str(tcp, "local", address_text(&local).s);
	res_set_str(tcp, "remote", address_text(&remote).s);
	res_set_u64(tcp, "ip_version", remote.any.sa_family == AF_INET ? 4 : 6);
	res_set_bool(tcp, "same_host", c->same_host);
	res_set(tcp, "settings", test_encode(&c->test));
}

static int measure(struct tcp_client *c, unsigned int flags,
		   json_object *result)
{
	json_object *ends[2] = {}, *tcp, *intervals;
	u64 began = now_ns();
	int err = prepare(c);
	u64 setup_ns = now_ns() - began;

	err = err ?: go(c, result);
	if (err)
		return err;
	tcp = res_object(result, "tcp");
	res_set_num(tcp, "setup_seconds", (double)setup_ns / NSEC_PER_SEC);
	intervals = must(json_object_new_array());
	err = watch(c, flags & TCP_INTERVALS ? intervals : NULL);
	err = finish(c, err, flags & TCP_KEEP, ends);

	describe(tcp, c);
	tcp_summarize(tcp, &c->test, ends);
	tcp_set_ceilings(tcp, &c->test, c->path->link_bps);
	res_set(tcp, "intervals", intervals);
	res_set(tcp, "cable", NULL);
	tcp_warn(result);
	if (!err && !(res_num(tcp, "bytes") > 0))
		return fail("nothing arrived within the measured time");
	return err;
}

int tcp_run(struct tcp_client *c, const struct tcp_test *test,
	    unsigned int flags, json_object *result)
{
	u64 size = test_has_transactions(test) ? 1 : STREAM_SIZE;
	int err = tcp_check(c->path, test);
	json_object *before[2] = {};

	if (err)
		return err;
	c->test = *test;
	c->test.size[NEAR] = test->size[NEAR] ?: size;
	c->test.size[FAR] = test->size[FAR] ?: size;
	if (c->far_port.ifindex) {
		before[NEAR] = port_counters(&c->site.port);
		before[FAR] = port_counters(&c->far_port);
	}
	err = measure(c, flags, result);
	c->nr_tests++;
	if (err || !(flags & TCP_KEEP)) {
		end_free(c->end);
		c->end = NULL;
	}
	if (!err && c->far_port.ifindex)
		err = prove_cable(c, before, res_get(result, "tcp"));
	json_object_put(before[NEAR]);
	json_object_put(before[FAR]);
	return err;
}

/*
 * With one small message in flight only one end works at a time, and where no
 * cable parts them a second CPU would only add the cost of waking it. Sweeps do
 * not ask, since their points must be placed alike.
 */
static bool needs_one_cpu(const struct tcp_path *path,
			  const struct tcp_test *test)
{
	return !path->to && test->pattern == PATTERN_RR &&
	       test_takes_turns(test) &&
	       MAX(test->size[NEAR], test->size[FAR]) <= SMALL_MESSAGE;
}

int tcp_measure(const struct tcp_path *path, const struct tcp_test *test,
		json_object *result)
{
	struct tcp_client *client = NULL;
	struct tcp_test placed = *test;
	int err;

	placed.share_cpu = needs_one_cpu(path, test);
	err = tcp_check(path, test) ?: tcp_open(path, &client);
	err = err ?: tcp_run(client, &placed, TCP_INTERVALS, result);
	tcp_close(client);
	return err;
}
