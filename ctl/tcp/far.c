// SPDX-License-Identifier: GPL-2.0
/* The far end of a TCP test: each request is one step of end.h. */
#include "tcp/end.h"
#include "tcp/far.h"

static struct site site;
static struct end *end;
static bool prepared;

static void drop_end(void)
{
	end_free(end);
	end = NULL;
	prepared = false;
}

static void cleanup(void)
{
	drop_end();
	site_close(&site);
}

static int out_of_order(void)
{
	return refuse("the request came out of order");
}

/* Chooses the port, and tells its address if it has one. */
static int on_port(const struct session *session, json_object *request,
		   json_object *reply)
{
	unsigned int len = res_true(request, "ipv6") ? 16 : 4;
	union address a;
	struct ip ip;
	int err;

	cleanup();
	site.side = FAR;
	err = session_port(request, &site.port);
	if (!err && link_address(site.port.ifindex, len, &ip)) {
		a = address_from(&ip, 0);
		res_set_str(reply, "address", address_text(&a).s);
	}
	return err;
}

static int station_decode(json_object *o, struct station *station)
{
	struct range mac;
	union address a;

	if (!address_parse(res_str(o, "address") ?: "", &a) ||
	    parse_mac_range(res_str(o, "mac") ?: "", &mac))
		return refuse("the request lacks an address");
	station->ip = address_ip(&a);
	memcpy(station->mac, mac.first, sizeof(station->mac));
	return 0;
}

static int on_settle(const struct session *session, json_object *request,
		     json_object *reply)
{
	struct station stations[2];
	struct list cpus;
	int err;

	if (!site.port.ifindex || site.local.any.sa_family)
		return out_of_order();
	err = station_decode(res_get(request, "near"), &stations[NEAR]);
	err = err ?: station_decode(res_get(request, "far"), &stations[FAR]);
	err = err ?: list_decode(request, "irq_cpus", &cpus);
	err = err ?: site_settle(&site, stations, res_true(request, "private"));
	return err ?: site_take_irqs(&site, &cpus);
}

static int take_test(const struct session *session, json_object *request,
		     struct tcp_test *test)
{
	int err = test_decode(res_get(request, "test"), test);

	if (!err && test->time_ns != FOREVER &&
	    now_ns() + test->warmup_ns + test->time_ns > session->deadline)
		return refuse("the test would outlast the server's "
			      "--max-time; shorten --time");
	return err;
}

static int on_open(const struct session *session, json_object *request,
		   json_object *reply)
{
	struct tcp_test test;
	int err, port;

	drop_end();
	if (!session->trusted && !site.public) {
		site.side = FAR;
		site.public = true;
		site.slot = session->slot;
		site_follow(&site, session->in);
		site_take_irqs(&site, &(struct list){});
	}
	if (!site.local.any.sa_family)
		return out_of_order();
	err = take_test(session, request, &test) ?: end_new(&site, &test, &end);
	port = err ?: end_listen(end);
	if (port < 0) {
		drop_end();
		return port;
	}
	res_set_u64(reply, "port", port);
	return 0;
}

static int on_accept(const struct session *session, json_object *request,
		     json_object *reply)
{
	if (!end || prepared)
		return out_of_order();
	return end_accept(end, res_u64(request, "count"));
}

static int on_prepare(const struct session *session, json_object *request,
		      json_object *reply)
{
	struct list taken, cpus;
	struct tcp_test test;
	int err;

	if (!end || prepared)
		return out_of_order();
	err = take_test(session, request, &test);
	err = err ?: list_decode(request, "taken_cpus", &taken);
	err = err ?: site_place(&site, &test, &taken, &cpus);
	err = err ?: end_prepare(end, &test, &cpus);
	prepared = !err;
	return err;
}

static int on_go(const struct session *session, json_object *request,
		 json_object *reply)
{
	if (!prepared)
		return out_of_order();
	end_go(end);
	return 0;
}

static int on_check(const struct session *session, json_object *request,
		    json_object *reply)
{
	return prepared ? end_check(end) : out_of_order();
}

static int on_interval(const struct session *session, json_object *request,
		       json_object *reply)
{
	if (!prepared)
		return out_of_order();
	res_set(reply, "figures",
		end_interval(end, res_true(request, "detail")));
	return end_check(end);
}

static int on_stop(const struct session *session, json_object *request,
		   json_object *reply)
{
	bool reuse = res_true(request, "reuse");
	int err;

	if (!prepared)
		return out_of_order();
	end_finish(end);
	err = reuse ? end_drain(end) : 0;
	res_set(reply, "figures", end_halt(end));
	prepared = false;
	err = end_check(end) ?: err;
	if (!reuse)
		drop_end();
	return err;
}

const struct handler tcp_handlers[] = {
	{ "tcp-port", on_port, .stdio_only = true },
	{ "tcp-settle", on_settle, .stdio_only = true },
	{ "tcp-open", on_open, .cleanup = cleanup },
	{ "tcp-accept", on_accept },
	{ "tcp-prepare", on_prepare },
	{ "tcp-go", on_go },
	{ "tcp-check", on_check },
	{ "tcp-interval", on_interval },
	{ "tcp-stop", on_stop },
	{}
};
