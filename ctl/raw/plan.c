// SPDX-License-Identifier: GPL-2.0
#include "raw/plan.h"

/* A lone receiver has room for this many streams on each of its queues. */
#define LISTEN_STREAMS 32

static u64 random_u64(void)
{
	u64 value;

	fill_random(&value, sizeof(value));
	return value;
}

/* A reset at one end of a cable takes the link from whoever uses the other. */
static bool resets_a_port(const struct plan *p, const struct direction *d)
{
	bool xdp = p->job->xdp_recv;

	for (unsigned int i = 0; i < d->nr_streams; i++)
		xdp |= d->stream[i].traffic->engine == WIRERATE_ENGINE_XDP;
	return xdp && *d->from.at->dev && *d->to.at->dev;
}

static int end_open(struct plan *p, struct direction *d, struct end *end)
{
	const struct target *at = end->at;
	json_object *request;
	int err;

	if (!*at->dev)
		return 0;
	err = host_find(p->hosts, at->host, &end->host);
	if (err)
		return err;
	end->host->used = true;
	request = res_new();
	res_set_str(request, "dev", at->dev);
	res_set_bool(request, "receives", end == &d->to);
	res_set_bool(request, "alone", resets_a_port(p, d));
	/* Only listening disturbs no port. */
	res_set_bool(request, "force",
		     p->job->force ||
			     (!*p->job->path->from.dev && !p->job->xdp_recv));
	return host_call(end->host, SITE_PORT, request, &end->port);
}

static bool same_end(const struct end *a, const struct end *b)
{
	return a->host && a->host == b->host &&
	       res_u64(a->port, "port") == res_u64(b->port, "port");
}

static void spec_move(json_object *to, const char *to_key, json_object *from,
		      const char *from_key)
{
	json_object_object_del(to, to_key);
	if (res_str(from, from_key))
		res_set_str(to, to_key, res_str(from, from_key));
}

/* The way back swaps the ends. One MAC address alone says nothing about it. */
static json_object *spec_reverse(json_object *spec, bool far)
{
	static const char *const pairs[][2] = {
		{ "src-port", "dst-port" },
		{ "src", "dst" },
		{ "src-mac", "dst-mac" },
	};
	json_object *back = res_copy(spec);

	for (size_t i = 0; i < ARRAY_SIZE(pairs); i++) {
		spec_move(back, pairs[i][0], spec, pairs[i][1]);
		spec_move(back, pairs[i][1], spec, pairs[i][0]);
	}
	if (!res_get(back, "src-mac") || !res_get(back, "dst-mac")) {
		json_object_object_del(back, "src-mac");
		json_object_object_del(back, "dst-mac");
	}
	if (far)
		json_object_object_del(back, "cpus");
	return back;
}

static int in_stream(int err, const struct planned_stream *s)
{
	const char *name = res_str(s->spec, "name");

	return err && name ? error_prefix(err, "stream '%s'", name) : err;
}

static int stream_read_spec(const struct plan *p, const struct direction *d,
			    struct planned_stream *s)
{
	struct traffic *t = must(malloc(sizeof(*t)));
	int err = traffic_from_spec(t, s->spec);

	s->traffic = t;
	if (err)
		return err;
	if (t->ramp.unit != RATE_MAX && p->job->time_ns == FOREVER)
		return refuse("--ramp needs a --time to ramp over");
	if (t->pcap && *d->from.at->host)
		return refuse(
			"the far host cannot send our --pcap back; leave out --duplex");
	return *d->to.at->dev ? 0 : traffic_check_destination(t);
}

static int direction_add(struct plan *p, const struct path *path, bool back)
{
	struct direction *d = &p->direction[p->n++];
	json_object *spec;

	d->from.at = back ? &path->to : &path->from;
	d->to.at = back ? &path->from : &path->to;
	d->learn = must(json_object_new_array());
	if (res_len(path->specs, "") > PATH_STREAMS_MAX)
		return refuse("more than %d streams on one port",
			      PATH_STREAMS_MAX);
	res_for_each(spec, path->specs, "") {
		struct planned_stream *s = &d->stream[d->nr_streams++];
		int err;

		s->spec = back ? spec_reverse(spec, *path->to.host) :
				 res_copy(spec);
		err = stream_read_spec(p, d, s);
		if (err)
			return in_stream(err, s);
	}
	return 0;
}

static int direction_open(struct plan *p, struct direction *d)
{
	int err = end_open(p, d, &d->from) ?: end_open(p, d, &d->to);

	if (err)
		return err;
	for (const struct direction *other = p->direction; other < d; other++)
		if (d->from.host ? same_end(&d->from, &other->from) :
				   same_end(&d->to, &other->to))
			return refuse("%s would %s twice; name each port once",
				      res_str(d->from.port ?: d->to.port,
					      "dev"),
				      d->from.host ? "send" : "receive");
	return 0;
}

double direction_link_bps(const struct plan *p, const struct direction *d)
{
	if (!isnan(p->job->link_bps))
		return p->job->link_bps;
	return fmin(res_num(d->from.port, "link_bps"),
		    res_num(d->to.port, "link_bps"));
}

/* Whether the run's own frames keep telling a switch where @end is. */
static bool sends_as_itself(const struct plan *p, const struct end *end)
{
	for (const struct direction *d = p->direction; d < p->direction + p->n;
	     d++)
		if (same_end(&d->from, end) &&
		    !d->stream[0].traffic->range[VARY_SRC_MAC].len &&
		    !d->stream[0].traffic->count)
			return true;
	return false;
}

static void set_mac(json_object *spec, const char *key, u64 mac)
{
	res_set_fmt(spec, key, "%04llx.%04llx.%04llx", mac >> 32,
		    mac >> 16 & 0xffff, mac & 0xffff);
}

/*
 * Frames with no stamp are known only by their destination, so they get one
 * that nothing else has. An address that the user gave may be a router's, and
 * is not ours to claim in a learning frame.
 */
static void aim(const struct plan *p, struct direction *d, json_object *spec,
		const struct traffic *t, bool stamped)
{
	const struct range *given = &t->range[VARY_DST_MAC];
	u64 mac = res_u64(d->to.port, "mac");
	json_object *lesson;

	if (!stamped) {
		mac = 0x020000000000 | random_u64() >> 24;
		d->first_mac = given->len ? be_get(given->first, 6) : mac;
		d->last_mac = given->len ? be_get(given->last, 6) : mac;
	}
	if (given->len)
		return;
	set_mac(spec, "dst-mac", mac);
	/* A capture's own sources would teach the switch wrongly. */
	if (t->pcap && !t->range[VARY_SRC_MAC].len)
		set_mac(spec, "src-mac", res_u64(d->from.port, "mac"));
	lesson = res_object(d->learn, NULL);
	res_set_u64(lesson, "src", mac);
	res_set_bool(lesson, "once", stamped && sends_as_itself(p, &d->to));
	res_set_u64(lesson, "dst", res_u64(d->from.port, "mac"));
	if (t->range[VARY_VLAN].len)
		res_set_u64(lesson, "vlan",
			    be_get(t->range[VARY_VLAN].first, 4));
	if (t->range[VARY_SVLAN].len)
		res_set_u64(lesson, "svlan",
			    be_get(t->range[VARY_SVLAN].first, 4));
}

static int stream_plan(struct plan *p, struct direction *d,
		       struct planned_stream *s)
{
	const struct traffic *t = s->traffic;
	bool stamped = !t->identical && !t->pcap;
	unsigned int ports = 0, index = 0;
	json_object *request;
	int err;

	if (d->to.host)
		aim(p, d, s->spec, t, stamped);

	for (const struct direction *o = p->direction; o < p->direction + p->n;
	     o++) {
		ports += o->from.host == d->from.host;
		index += o->from.host == d->from.host && o < d;
	}
	request = res_new();
	res_set(request, "spec", json_object_get(s->spec));
	res_set_u64(request, "port", res_u64(d->from.port, "port"));
	res_set_u64(request, "stream", p->next_id);
	res_set_u64(request, "ports", ports);
	res_set_u64(request, "index", index);
	res_set_num(request, "link_bps", direction_link_bps(p, d));
	res_set_bool(request, "smooth", p->job->smooth);
	err = host_call(d->from.host, SITE_SENDER, request, &s->sender);

	s->first = p->next_id;
	s->ids = res_u64(s->sender, "workers");
	p->next_id += s->ids;
	if (stamped && t->stamp == STAMP_WIRERATE)
		return err;
	if (!err && stamped && d->to.host && s->ids > 1)
		return refuse(
			"a receiver cannot tell the workers of --stamp pktgen apart; use one");
	s->first = stamped ? WR_STREAM_PKTGEN : WR_STREAM_UNSTAMPED;
	s->ids = 1;
	return err;
}

static void add_group(json_object *groups, u32 first, u32 ids, bool part)
{
	json_object *group = res_object(groups, NULL);

	res_set_u64(group, "first", first);
	res_set_u64(group, "ids", ids);
	res_set_bool(group, "part", part);
}

/* Adds @d to the request for its receiver; @seen has the kinds with no id. */
static int receiver_join(struct direction *d, json_object *request,
			 unsigned int *seen)
{
	json_object *groups = res_get(request, "groups"), *lesson;
	u32 ids = 0;

	for (unsigned int i = 0; i < d->nr_streams; i++) {
		u32 first = d->stream[i].first;
		unsigned int kind =
			first < WR_STREAM_IDS ? 0 : 1 + first - WR_STREAM_IDS;

		if (kind && (d->nr_streams > 1 || *seen & kind))
			return refuse(
				"the receiver on %s cannot tell several streams apart without our stamp; send one",
				res_str(d->to.port, "dev"));
		*seen |= kind;
		ids += d->stream[i].ids;
		if (d->from.host)
			res_set_bool(request, "tagged",
				     res_true(request, "tagged") ||
					     res_get(d->stream[i].spec,
						     "vlan"));
	}
	if (d->from.host != d->to.host)
		res_set_bool(request, "same_clock", false);
	d->group = res_len(groups, "");
	add_group(groups, d->stream[0].first, d->from.host ? ids : UINT32_MAX,
		  false);
	for (unsigned int i = 0; d->from.host && i < d->nr_streams; i++)
		add_group(groups, d->stream[i].first, d->stream[i].ids, true);
	res_set_u64(request, "streams",
		    res_u64(request, "streams") + (ids ?: LISTEN_STREAMS));
	if (d->last_mac) {
		res_set_u64(request, "first_mac", d->first_mac);
		res_set_u64(request, "last_mac", d->last_mac);
	}
	res_for_each(lesson, d->learn, "")
		res_set(res_get(request, "learn"), NULL,
			json_object_get(lesson));
	return 0;
}

/* One receiver serves every direction that ends on its port. */
static int receiver_plan(struct plan *p, struct direction *first)
{
	struct direction *d, *end = p->direction + p->n;
	json_object *request, *reply = NULL;
	unsigned int seen = 0;
	int err = 0;

	for (d = p->direction; d < first; d++)
		if (same_end(&d->to, &first->to))
			return 0;
	request = res_new();
	res_set_u64(request, "port", res_u64(first->to.port, "port"));
	res_set_bool(request, "same_clock", true);
	res_set_bool(request, "check_all", p->job->check_all);
	if (p->job->xdp_recv)
		res_set_str(request, "xdp",
			    p->job->xdp_recv == XDP_RECV_ON ? "on" : "try");
	res_array(request, "groups");
	res_array(request, "learn");
	for (d = first; !err && d < end; d++)
		if (same_end(&d->to, &first->to))
			err = receiver_join(d, request, &seen);
	if (err)
		json_object_put(request);
	else
		err = host_call(first->to.host, SITE_RECEIVER, request, &reply);
	for (d = first; d < end; d++)
		if (same_end(&d->to, &first->to))
			d->receiver = res_u64(reply, "receiver");
	json_object_put(reply);
	return err;
}

/* A lone receiver's spec may name the address of frames with no stamp. */
static void listen_plan(struct direction *d)
{
	const struct range *macs = &d->stream[0].traffic->range[VARY_DST_MAC];

	d->first_mac = be_get(macs->first, macs->len);
	d->last_mac = be_get(macs->last, macs->len);
}

static int direction_plan(struct plan *p, struct direction *d)
{
	struct planned_stream *s = d->stream;
	int err = 0;

	if (!d->from.host) {
		listen_plan(d);
		return 0;
	}
	for (; !err && s < d->stream + d->nr_streams; s++)
		err = in_stream(stream_plan(p, d, s), s);
	return err;
}

/* All that the user wrote is checked before a port or a host is touched. */
int plan_make(struct plan *p)
{
	const u32 room = 0x10000 - 4 * WIRERATE_MAX_STREAMS;
	const struct job *job = p->job;
	u64 pick = random_u64();
	int err = 0;

	/* Random ids keep senders apart. A sender's share their top byte. */
	p->next_id = (pick & 0xff) << 16 | (pick >> 8) % room;
	for (unsigned int i = 0; !err && i < job->nr_paths; i++) {
		err = direction_add(p, &job->path[i], false);
		if (!err && job->duplex)
			err = direction_add(p, &job->path[i], true);
	}
	for (unsigned int i = 0; !err && i < p->n; i++)
		err = direction_open(p, &p->direction[i]);
	for (unsigned int i = 0; !err && i < p->n; i++)
		err = direction_plan(p, &p->direction[i]);
	for (unsigned int i = 0; !err && i < p->n; i++)
		if (p->direction[i].to.host)
			err = receiver_plan(p, &p->direction[i]);
	return err;
}

void plan_free(struct plan *p)
{
	for (struct direction *d = p->direction; d < p->direction + p->n; d++) {
		json_object_put(d->from.port);
		json_object_put(d->to.port);
		json_object_put(d->learn);
		for (unsigned int i = 0; i < d->nr_streams; i++) {
			free(d->stream[i].traffic);
			json_object_put(d->stream[i].spec);
			json_object_put(d->stream[i].sender);
		}
	}
}
