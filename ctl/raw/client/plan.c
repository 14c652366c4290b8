// SPDX-License-Identifier: GPL-2.0
#include "base/wire.h"
#include "raw/client/plan.h"

/* A lone receiver has room for this many streams on each of its queues. */
#define LISTEN_STREAMS 32

static int in_stream(int err, const struct traffic *t)
{
	return t->name ? error_prefix(err, "stream '%s'", t->name) : err;
}

static int check_stream(const struct raw_job *job,
			const struct raw_direction *d, struct traffic t)
{
	if (traffic_settle(&t) ||
	    (!t.pcap && !t.sizes.mtu &&
	     frames_check(&t, d->link->end[d->from].at.dev)))
		return ERR_REFUSED;
	if (t.ramp.unit != RATE_MAX && job->time_ns == FOREVER)
		return refuse("--ramp needs a --time to ramp over");
	if (t.pcap && *d->link->end[d->from].at.host)
		return refuse(
			"the far host cannot send our --pcap back; leave out --duplex");
	if (link_has(d->link, !d->from) && traffic_has_groups(&t) &&
	    !block_of(&t.range[VARY_DST]).n)
		return refuse(
			"--dst '%s' has more than the %d groups that a receiver joins",
			traffic_given(&t, "dst"), BLOCK_MAX);
	return link_has(d->link, !d->from) ? 0 : traffic_check_destination(&t);
}

int raw_check(const struct raw_job *job)
{
	for_each_raw_direction(d, job) {
		for (const struct raw_direction *other = job->direction;
		     other < d; other++)
			if (d->from == NEAR && other->from == NEAR &&
			    d->port != other->port &&
			    text_is(d->link->options.dev,
				    other->link->options.dev))
				return refuse(
					"%s would send twice; name each port once",
					d->link->options.dev);
		if (d->nr_streams > RAW_STREAMS_MAX)
			return refuse("more than %d streams on one port",
				      RAW_STREAMS_MAX);
		for (unsigned int i = 0; i < d->nr_streams; i++)
			if (in_stream(check_stream(job, d, d->stream[i]),
				      &d->stream[i]))
				return ERR_REFUSED;
	}
	return 0;
}

/* A reset at one end of a cable takes the link from whoever uses the other. */
static bool resets_a_port(const struct plan *p, const struct raw_direction *d)
{
	bool xdp = p->job->xdp_recv;

	for (unsigned int i = 0; i < d->nr_streams; i++)
		xdp |= d->stream[i].engine == WIRERATE_ENGINE_XDP;
	return xdp && link_has(d->link, NEAR) && link_has(d->link, FAR);
}

/* Registers an end's port with its agent for this run. The guard has passed it already. */
static int end_enrol(struct plan *p, const struct raw_direction *d,
		     enum side side, struct planned_end *end)
{
	struct endpoint *e = &d->link->end[side];
	DEFINE_LOCAL(port_request, request);

	*end = (struct planned_end){ NULL, e, &e->port };
	if (!e->host)
		return 0;
	for (end->at = p->host;
	     end->at < p->host + p->nr_hosts && end->at->host != e->host;
	     end->at++)
		;
	if (end->at == p->host + p->nr_hosts)
		p->host[p->nr_hosts++] =
			(struct participant){ e->host, UNKNOWN(attach_request),
					      UNKNOWN(poll_reply) };
	set_text(&request.dev, e->at.dev);
	request.force = true;
	request.receives = side != d->from;
	request.alone = resets_a_port(p, d);
	for (const struct raw_direction *other = p->job->direction;
	     other < d && !request.alone; other++) {
		const struct endpoint *had =
			&other->link->end[other->from ^ request.receives];

		if (same_name(had, e)) {
			record_copy(&e->port, &had->port);
			return 0;
		}
	}
	return host_call(e->host, &port_ops[OP_PORT], &request, &e->port);
}

static bool same_end(const struct planned_end *a, const struct planned_end *b)
{
	return same_port(a->endpoint, b->endpoint);
}

static int direction_add(struct plan *p, const struct raw_direction *asked)
{
	struct direction *d = &p->direction[p->n++];
	int err;

	d->way = way_from(asked->from);
	d->repeats = asked->repeats;
	d->link_bps = asked->link->bps;
	d->learn.type = learning_frame_type;
	d->stream = must(calloc(asked->nr_streams, sizeof(*d->stream)));
	for (; d->nr_streams < asked->nr_streams; d->nr_streams++) {
		struct planned_stream *s = &d->stream[d->nr_streams];

		s->traffic = asked->stream[d->nr_streams];
		s->sender = UNKNOWN(sender_reply);
		if (traffic_settle(&s->traffic))
			return ERR_REFUSED;
	}
	err = end_enrol(p, asked, asked->from, &d->from);
	if (!err)
		err = end_enrol(p, asked, !asked->from, &d->to);
	if (err)
		return err;
	for (const struct direction *other = p->direction; other < d; other++) {
		const struct raw_direction *its =
			&p->job->direction[other - p->direction];

		if (same_end(&d->from, &other->from) &&
		    (its->port != asked->port || its->from != asked->from))
			return refuse(
				"%s would send twice; name each port once",
				d->from.port->dev);
		if ((!d->from.at ||
		     (d->repeats && other >= d - asked->repeats)) &&
		    same_end(&d->to, &other->to))
			return refuse(
				"%s would receive twice; name each port once",
				d->to.port->dev);
	}
	return 0;
}

/* Whether the run's own frames keep telling a switch where @end is. */
static bool sends_as_itself(const struct plan *p, const struct planned_end *end)
{
	for_each_direction(d, p)
		if (same_end(&d->from, end) &&
		    !d->stream->traffic.range[VARY_SRC_MAC].len &&
		    !d->stream->traffic.count)
			return true;
	return false;
}

static double first_tag(const struct range *tags)
{
	return tags->len ? (double)range_first(tags, 0) : NAN;
}

static struct learning_frame *add_learning(struct direction *d,
					   const struct traffic *t, u64 mac)
{
	struct learning_frame *frame = array_add(&d->learn);

	frame->src = mac;
	frame->dst = d->from.port->mac;
	frame->vlan = first_tag(&t->range[VARY_VLAN]);
	frame->svlan = first_tag(&t->range[VARY_SVLAN]);
	return frame;
}

/* The source is named, since a sender would otherwise take its port's, which we do not know. */
static void join_groups(struct direction *d, struct traffic *t)
{
	const struct range *dst = &t->range[VARY_DST];
	struct learning_frame *frame;

	if (!t->range[VARY_SRC].len)
		traffic_default(t, "src", t->ipv6 ? "2001:2::1" : "198.18.0.1");
	if (group_mac(dst->first, dst->len) == BROADCAST_MAC)
		return;
	frame = add_learning(d, t, d->to.port->mac);
	set_text(&frame->groups, traffic_given(t, "dst"));
	set_text(&frame->address, d->to.endpoint->station.info.address);
}

/*
 * Frames with no stamp are known only by their destination, so they get one
 * that nothing else has. An address that the user gave may be a router's, and
 * is not ours to claim in a learning frame.
 */
static void aim(const struct plan *p, struct direction *d, struct traffic *t,
		bool stamped)
{
	const struct range *given = &t->range[VARY_DST_MAC];
	u64 mac = d->to.port->mac;

	if (!stamped) {
		mac = LOCAL_MAC | random_u64() >> 24;
		d->first_mac = range_first(given, mac);
		d->last_mac = range_last(given, mac);
	}
	if (traffic_has_groups(t))
		join_groups(d, t);
	if (given->len)
		return;
	traffic_set(t, range[VARY_DST_MAC], mac_range(mac));
	/* A capture's own sources would teach the switch wrongly. */
	if (t->pcap && !t->range[VARY_SRC_MAC].len)
		traffic_set(t, range[VARY_SRC_MAC],
			    mac_range(d->from.port->mac));
	add_learning(d, t, mac)->once = stamped && sends_as_itself(p, &d->to);
}

/* Senders into one port take turns, in a cycle that also spreads each sender's own frames. */
static double phase_of(const struct plan *p, const struct direction *d)
{
	double before = 0, all = 0;

	for_each_direction(other, p) {
		if (!same_end(&other->to, &d->to))
			continue;
		before += other->from.port->port - d->to.port->port <
			  d->from.port->port - d->to.port->port;
		all++;
	}
	return ratio(before, all);
}

static int stream_plan(struct plan *p, struct direction *d,
		       struct planned_stream *s)
{
	struct traffic *t = &s->traffic;
	bool stamped = !t->identical && !t->pcap;
	/* Unpaced shares would meet in the switch, in batches. This pace may be missed. */
	bool evened = t->shares > 1 && t->rate.unit == RATE_MAX &&
		      known(d->link_bps) &&
		      t->timing != WIRERATE_TIMING_RECORDED;
	DEFINE_LOCAL(sender_request, request);
	int err;

	if (d->to.at)
		aim(p, d, t, stamped);
	if (d->repeats) {
		*s = *d[-1].stream;
		return 0;
	}
	if (evened)
		traffic_set(t, rate,
			    (struct rate){ RATE_PERCENT, 100.0 / t->shares });
	for_each_direction(other, p) {
		request.ports += other->from.at == d->from.at;
		request.index += other->from.at == d->from.at && other < d;
	}
	traffic_to_options(t, &request.spec);
	request.port = d->from.port->port;
	request.stream = p->next_id;
	request.max_workers =
		raw_max_workers(p->job, &p->job->direction[d - p->direction]);
	request.link_bps = d->link_bps;
	request.smooth = p->job->smooth || evened;
	request.phase = phase_of(p, d);
	err = host_call(d->from.at->host, &raw_ops[RAW_SENDER], &request,
			&s->sender);
	if (evened) {
		s->sender.asked.pps = NAN;
		s->sender.asked.wire_bps = NAN;
	}
	s->first = p->next_id;
	s->ids = s->sender.workers;
	p->next_id += s->ids;
	if (err || (stamped && t->stamp == STAMP_WIRERATE))
		return err;
	if (stamped && d->to.at && s->ids > 1)
		return refuse(
			"a receiver cannot tell the workers of --stamp pktgen apart; use one");
	s->first = stamped ? WR_STREAM_PKTGEN : WR_STREAM_UNSTAMPED;
	s->ids = 1;
	return 0;
}

static int senders_plan(struct plan *p, struct direction *d)
{
	const struct range *macs = &d->stream->traffic.range[VARY_DST_MAC];
	int err = 0;

	if (!d->from.at) {
		d->first_mac = range_first(macs, 0);
		d->last_mac = range_last(macs, 0);
	}
	for (unsigned int i = 0; d->from.at && !err && i < d->nr_streams; i++)
		err = in_stream(stream_plan(p, d, &d->stream[i]),
				&d->stream[i].traffic);
	return err;
}

static struct id_group *add_group(struct receiver_request *request, u32 first,
				  u32 ids, bool part)
{
	struct id_group *group = array_add(&request->groups);

	group->first = first;
	group->ids = ids;
	group->part = part;
	return group;
}

/* Tells the receiver what @s sends, if its frames have our stamp. */
static void expect(const struct direction *d, const struct planned_stream *s,
		   struct id_group *group)
{
	struct traffic t = s->traffic;
	u64 mac = range_first(&t.range[VARY_DST_MAC], 0);

	if (s->first >= WR_STREAM_IDS)
		return;
	if (!t.range[VARY_SRC_MAC].len)
		traffic_set(&t, range[VARY_SRC_MAC],
			    mac_range(d->from.port->mac));
	traffic_to_options(&t, &group->spec);
	group->mtu = (u64)d->from.port->mtu;
	/* One address that is not the receiver's own is taken for a router's. */
	group->routed = d->to.endpoint->station.info.address ||
			(!range_varies(&t.range[VARY_DST_MAC]) &&
			 !mac_is_group(mac) && mac != d->to.port->mac);
}

/* Whether a stream of the request's arrives under the same stand-in for an id. */
static bool has_stand_in(const struct receiver_request *request, u32 id)
{
	for_each(group, request->groups)
		if (group->first == id)
			return true;
	return false;
}

static int receiver_join(struct direction *d, struct receiver_request *request)
{
	u32 ids = 0;

	for (const struct planned_stream *s = d->stream;
	     s < d->stream + d->nr_streams; s++) {
		if (s->first >= WR_STREAM_IDS &&
		    (d->nr_streams > 1 || has_stand_in(request, s->first)))
			return refuse(
				"the receiver on %s cannot tell several streams apart without our stamp; send one",
				d->to.port->dev);
		ids += s->ids;
		if (d->from.at)
			request->tagged =
				maybe(request->tagged.yes ||
				      s->traffic.range[VARY_VLAN].len);
	}
	request->same_clock &= d->from.at == d->to.at;
	d->group = request->groups.n;
	add_group(request, d->stream->first, d->from.at ? ids : UINT32_MAX,
		  false);
	for (unsigned int i = 0; d->from.at && i < d->nr_streams; i++)
		expect(d, &d->stream[i],
		       add_group(request, d->stream[i].first, d->stream[i].ids,
				 true));
	request->streams += ids ?: LISTEN_STREAMS;
	if (d->last_mac) {
		request->first_mac = d->first_mac;
		request->last_mac = d->last_mac;
	}
	for_each(frame, d->learn)
		record_copy(array_add(&request->learn), frame);
	return 0;
}

/* One receiver serves every direction that ends on its port. */
static int receiver_plan(struct plan *p, struct direction *d)
{
	struct receiver_request_array *all = &d->to.at->attach.receivers;
	struct receiver_request *request;

	while (d->receiver < all->n &&
	       all->item[d->receiver]->port != d->to.port->port)
		d->receiver++;
	if (d->receiver < all->n)
		return receiver_join(d, all->item[d->receiver]);
	request = array_add(all);
	request->port = d->to.port->port;
	request->same_clock = true;
	request->filtered = p->job->unreceived;
	request->direct = p->job->direct_recv && !p->job->unreceived;
	request->xdp = d->to.endpoint->xdp ? p->job->xdp_recv : XDP_RECV_OFF;
	return receiver_join(d, request);
}

int plan_make(struct plan *p)
{
	const u32 room = 0x10000 - 4 * WIRERATE_MAX_STREAMS;
	u64 pick = random_u64();
	int err = 0;

	/* Random ids keep runs apart. All ids of one sender have the same top byte. */
	p->next_id = (pick & 0xff) << 16 | (pick >> 8) % room;
	for (unsigned int i = 0; !err && i < p->job->n; i++)
		err = direction_add(p, &p->job->direction[i]);
	/* A receiver's table spans its first id to its last, so they are given in a row. */
	for_each_direction(d, p)
		for (struct direction *same = d;
		     !err && same < p->direction + p->n; same++)
			if (!same->stream->ids &&
			    (same == d ||
			     (!same->repeats && same_end(&same->to, &d->to))))
				err = senders_plan(p, same);
	for (unsigned int i = 0; !err && i < p->n; i++)
		if (p->direction[i].to.at)
			err = receiver_plan(p, &p->direction[i]);
	return err;
}

void plan_free(struct plan *p)
{
	for_each_direction(d, p) {
		array_clear(&d->learn);
		free(d->stream);
	}
	for (unsigned int i = 0; i < p->nr_hosts; i++) {
		record_clear(&p->host[i].attach);
		record_clear(&p->host[i].poll);
	}
}
