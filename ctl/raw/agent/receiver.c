// SPDX-License-Identifier: GPL-2.0
#include <linux/if_ether.h>

#include <wirerate/drivers.h>

#include "base/format.h"
#include "raw/agent/agent.h"
#include "raw/raw.h"
#include "sys/xdp.h"

/* The least that covers @t, so that most of the host's own traffic stays with the driver. */
static enum wirerate_steering steering_for(const struct traffic *t)
{
	if (t->ipv6)
		return WIRERATE_STEERING_IP;
	return t->proto == PROTO_TCP ? WIRERATE_STEERING_IP4 :
				       WIRERATE_STEERING_UDP4;
}

static int plan_shadow(struct receiver *r, const struct id_group *group,
		       struct module_sender *shadow)
{
	struct traffic t;

	if (traffic_from_options(&t, &group->spec))
		return ERR_REFUSED;
	r->direct.steering = MAX(r->direct.steering, steering_for(&t));
	/* Those frames arrive changed, and take the ordinary check. */
	if (group->routed || t.engine == WIRERATE_ENGINE_OFFLOAD)
		return 0;
	shadow->shadow = true;
	shadow->ifindex = r->port.ifindex;
	shadow->stream = group->first;
	shadow->seed = t.seed;
	shadow->flow_length = t.flow_length;
	while (shadow->nr_workers < MIN(group->ids, WIRERATE_MAX_STREAMS))
		shadow->worker[shadow->nr_workers++].cpu = r->direct.cpu;
	return frames_build(&t, "the sender", MIN(group->mtu, FRAME_MAX),
			    shadow);
}

int direct_plan(struct receiver *r, struct cpu_use *cpu_use, size_t *frames,
		size_t *bytes)
{
	struct direct_receiver *d = &r->direct;
	cpu_set_t allowed;
	struct cpu_demand want = { &allowed, 1, r->port.numa_node, -1 };
	int err = 0;

	if (!r->plan.direct)
		return 0;
	cpus_given(&allowed);
	d->cpu = place_pick(&want, cpu_use);
	cpu_use->share[d->cpu] += want.share;
	d->shadow = must(calloc(r->plan.groups.n + 1, sizeof(*d->shadow)));
	for_each(group, r->plan.groups) {
		struct module_sender *shadow =
			&d->shadow[index_of(group, r->plan.groups)];

		shadow->frameset.others_frames = *frames;
		shadow->frameset.others_bytes = *bytes;
		if (!err && group->spec.n)
			err = plan_shadow(r, group, shadow);
		*frames += shadow->frameset.nr_frames;
		*bytes += shadow->frameset.nr_bytes;
	}
	if (!d->steering)
		d->steering = r->port.rx_queues < WR_RSS_QUEUES ?
				      WIRERATE_STEERING_IP :
				      WIRERATE_STEERING_IP4;
	return err;
}

/* Follows the receiver's own addition, which gave @err, and explains a refusal. */
static int direct_add(struct receiver *r, struct module *module, int err)
{
	const char *dev = r->port.name;

	if (err == -EXFULL)
		return refuse(
			"--direct-recv on %s: %s. The 82598, and IPv6 on the 82599, need one of the first %d, of which the driver has %u. Give it fewer with 'ethtool -L %s combined %d', turn off SR-IOV and DCB, or try --xdp-recv",
			dev, error_message(), WR_RSS_QUEUES, r->port.rx_queues,
			word_of(dev).s, WR_RSS_QUEUES - 1);
	if (err == -EOPNOTSUPP)
		return refuse("--direct-recv on %s: %s; leave it out", dev,
			      error_message());
	/* The frames go to the module in the order in which they were counted. */
	for (size_t i = 0; !err && i < r->plan.groups.n; i++)
		if (r->direct.shadow[i].nr_workers)
			err = module_sender_add(module, &r->direct.shadow[i]);
	return err;
}

static void direct_report(struct rx *rx, const struct receiver *r)
{
	rx->hook = HOOK_DIRECT;
	rx->bulk_frames = (double)r->state.matched;
	rx->polling_seconds = to_seconds(r->state.busy_ns);
	if (r->direct.elsewhere)
		set_textf(
			&rx->hook_note,
			"%s: %s frames came through the driver and were counted there: the adapter does not steer their kind, or 'ethtool -X' or a reset undid the steering",
			r->port.name, COUNT((double)r->direct.elsewhere));
}

int receiver_accept_all(const struct port *port, int *fd)
{
	*fd = socket_on_port(port->ifindex, 0, NULL);
	return *fd < 0 ? fail("cannot make %s promiscuous: %m", port->name) : 0;
}

static bool strips_tags(const struct port *port)
{
	struct ethtool_value flags = { .cmd = ETHTOOL_GFLAGS };

	return !ethtool_call(port->name, &flags) &&
	       flags.data & ETH_FLAG_RXVLAN;
}

/* XDP never learns of a tag that the adapter took off, so bytes would be short. */
int receiver_attach(struct receiver *r)
{
	const char *dev = r->port.name;
	int err;

	if (!r->plan.xdp)
		return 0;
	if (r->plan.last_mac)
		err = refuse("XDP counts only frames with a stamp");
	else if (r->plan.tagged.yes && strips_tags(&r->port))
		err = refuse(
			"%s hides VLAN tags from XDP, until 'ethtool -K %s rxvlan off'",
			dev, dev);
	else
		err = xdp_attach(&r->port, true);
	r->xdp = !err;
	if (err && r->plan.xdp == XDP_RECV_ON)
		return error_prefix(err, "--xdp-recv");
	if (err)
		snprintf(r->xdp_note, sizeof(r->xdp_note),
			 "counting without XDP: %s", error_message());
	else if (!r->plan.tagged.no && strips_tags(&r->port))
		snprintf(
			r->xdp_note, sizeof(r->xdp_note),
			"%s hides VLAN tags from XDP, so the bytes leave out any",
			dev);
	return 0;
}

static struct wr_reference *make_reference(struct receiver *r)
{
	struct wr_reference *reference;
	u64 first = WR_STREAM_IDS, end = 0;

	/* A lone receiver knows no ids. */
	for_each(group, r->plan.groups) {
		if (group->first + group->ids > WR_STREAM_IDS)
			continue;
		first = MIN(first, group->first);
		end = MAX(end, group->first + group->ids);
	}
	reference = end ? reference_new(first,
					MIN(end - first, WIRERATE_MAX_TRACKS)) :
			  reference_new(0, 0);
	/* A group that keeps its options is one that is compared. */
	for_each(group, r->plan.groups)
		if (group->spec.n && !reference_add(&reference, group))
			array_clear(&group->spec);
	return reference;
}

int receiver_add(struct receiver *r, struct module *module)
{
	u64 streams = MIN(r->plan.streams, WIRERATE_MAX_TRACKS);
	struct wr_reference *reference = make_reference(r);
	struct module_receiver config = {
		.ifindex = r->port.ifindex,
		.tracks = MIN(TRACKS_EACH * streams * r->port.rx_queues +
				      SPARE_TRACKS,
			      WIRERATE_MAX_TRACKS),
		.first_mac = r->plan.first_mac,
		.last_mac = r->plan.last_mac,
		.reference = reference,
		.steering = r->direct.steering,
		.cpu = r->direct.cpu,
	};
	int err = module_receiver_add(module, &config);

	if (r->plan.direct)
		err = direct_add(r, module, err);
	if (!err && r->xdp)
		xdp_count(&r->port, r->plan.same_clock, reference);
	free(reference);
	if (err == -EBUSY)
		return fail(
			"%s is in use by another run's receiver; 'wirerate status' lists it, and 'wirerate stop ID' ends it",
			r->port.name);
	if (err)
		return error_prefix(err, "%s", r->port.name);
	return r->plan.filtered ? 0 : receiver_accept_all(&r->port, &r->socket);
}

static void tell_groups(const struct receiver *r,
			const struct learning_frame *learn,
			enum discovery_kind kind, bool tagged, u32 turn)
{
	struct discovery m = { kind, { 4 }, .sender_mac = learn->src };
	struct block groups;
	struct range range;

	if (parse_ip_range(learn->groups, &range))
		return;
	groups = block_of(&range);
	if (learn->address)
		m.sender = ip_parse(learn->address);
	if (tagged)
		m.tags = (struct tags){ (u16)or_zero(learn->svlan),
					(u16)or_zero(learn->vlan) };
	discovery_tell(r->socket, m, &groups, turn);
}

/* A switch may take the tag off on the way, so whatever has one also goes without. */
static int announce(const struct receiver *r, enum discovery_kind kind,
		    u32 turn)
{
	for_each(learn, r->plan.learn) {
		for (int tagged = known(learn->vlan) || known(learn->svlan);
		     tagged >= 0; tagged--) {
			u8 frame[WR_MIN_LEN] = {};

			if (learn->groups)
				tell_groups(r, learn, kind, tagged, turn);
			if (learn->groups || kind == DISCOVERY_LEAVE ||
			    (turn && learn->once))
				continue;
			put_ethernet(frame, learn->dst, learn->src,
				     tagged ? learn->svlan : NAN,
				     tagged ? learn->vlan : NAN, ETH_P_802_EX1);
			/* If it is dropped, the switch floods, and the run still counts. */
			if (send(r->socket, frame, sizeof(frame),
				 MSG_DONTWAIT) < 0 &&
			    errno != ENOBUFS && errno != EAGAIN)
				return fail("cannot send from %s: %m",
					    r->port.name);
		}
	}
	return 0;
}

int receiver_announce(struct receiver *r, bool again)
{
	r->turns = again ? r->turns + 1 : 1;
	return announce(r, DISCOVERY_JOIN, r->turns - 1);
}

static void take_track(const struct wr_track *track, void *arrivals)
{
	arrivals_add(arrivals, track);
}

static void set_port_counts(struct rx *rx, const struct receiver *r,
			    u64 corrupt, double other)
{
	rx->hook = r->state.tap ? HOOK_PACKET : HOOK_HANDLER;
	if (r->xdp)
		rx->hook = HOOK_XDP;
	set_text(&rx->hook_note, *r->xdp_note ? r->xdp_note : NULL);
	if (r->plan.direct)
		direct_report(rx, r);
	rx->end = (int)r->state.end;
	rx->other = other;
	rx->corrupt = (double)corrupt;
	rx->untracked = (double)r->state.untracked;
	reference_describe(r->state.change, corrupt, &rx->changes);
	if (r->xdp)
		reference_describe(xdp_changes(&r->port), corrupt,
				   &rx->changes);
}

static const char *checked_by(const struct receiver *r,
			      const struct id_group *group)
{
	u64 compared = 0;

	if (group->first == WR_STREAM_UNSTAMPED)
		return NULL;
	for_each(part, r->plan.groups)
		if (part->spec.n && part->first - group->first < group->ids)
			compared += part->ids;
	return compared == group->ids ? "comparison" : "checksums";
}

void receiver_report(struct receiver *r, struct receiver_counts *o, bool turned)
{
	u64 corrupt = r->state.corrupt;
	double other;
	DEFINE_LOCAL(rx, all);

	if (!r->latency)
		r->latency =
			must(calloc(r->plan.groups.n + 1, sizeof(*r->latency)));
	if (r->xdp)
		corrupt += xdp_tracks(&r->port, take_track, &r->arrivals);
	/* Frames of another run count as "other". */
	arrivals_report(&r->arrivals, 0, UINT32_MAX, &all);
	other = all.frames +
		(double)(r->state.other - MIN(r->other_before, r->state.other));
	for_each(group, r->plan.groups) {
		struct group_latency *latency = &r->latency[o->groups.n];
		struct rx *rx = array_add(&o->groups);

		set_text(&rx->dev, r->state.ifname);
		arrivals_report(&r->arrivals, group->first, group->ids, rx);
		set_text(&rx->checked_by, checked_by(r, group));
		if (turned) {
			arrivals_latency(&r->arrivals, group, &latency->run);
			arrivals_latency(&r->arrivals, group,
					 &latency->interval);
		}
		latency_set(&rx->latency_ns, &latency->run);
		if (known(rx->latency_ns.min))
			set_text(&rx->latency_clock,
				 r->xdp ? "software, sampled" : "software");
		if (!group->part)
			other -= rx->frames;
	}
	for_each(stream, all.streams) {
		bool ours = isnan(stream->id);

		for_each(group, r->plan.groups)
			ours = ours ||
			       (u64)stream->id - group->first < group->ids;
		if (!ours)
			record_move(array_add(&o->strays), stream);
	}
	for_each(group, r->plan.groups)
		if (!group->part)
			set_port_counts(
				o->groups.item[index_of(group, r->plan.groups)],
				r, corrupt, other);
}

void receiver_snapshot(struct receiver *r, struct receiver_counts *o,
		       u64 now_ns, bool interval, bool ended)
{
	u64 told = r->outages_told;

	poll_state_advance(&r->view, &r->arrivals, now_ns, ended);
	for_each(group, r->plan.groups) {
		struct wr_hist *latency = &r->latency[o->snapshots.n].interval;
		struct snapshot *snapshot = array_add(&o->snapshots);

		if (group->part)
			continue;
		if (interval) {
			latency_set(&snapshot->latency_ns, latency);
			memset(latency, 0, sizeof(*latency));
		}
		/* Every group gets the same carrier losses. */
		r->outages_told = told;
		snapshot_carrier(&r->state.carrier, &r->outages_told, now_ns,
				 &snapshot->gaps);
		/* Frames that are counted by their address have no numbers. */
		if (group->first == WR_STREAM_UNSTAMPED ||
		    (r->plan.last_mac && group->ids == UINT32_MAX))
			continue;
		snapshot_gaps(&r->arrivals, group, &r->view, &snapshot->gaps);
		if (interval)
			snapshot_streams(&r->arrivals, group, &r->view,
					 &snapshot->streams);
	}
}

void receiver_free(struct receiver *r)
{
	if (r->turns)
		announce(r, DISCOVERY_LEAVE, 0);
	closep(&r->socket);
	arrivals_free(&r->arrivals);
	for (size_t i = 0; r->direct.shadow && i < r->plan.groups.n; i++)
		frameset_free(&r->direct.shadow[i].frameset);
	free(r->direct.shadow);
	record_clear(&r->plan);
	free(r->latency);
	free(r->view.told);
}
