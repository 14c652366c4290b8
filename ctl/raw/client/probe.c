// SPDX-License-Identifier: GPL-2.0
/* Probes that take the way of a run's first stream: its tags, class, addresses and ports. */
#include "base/wire.h"
#include "probe/probe.h"
#include "raw/raw.h"

#define EPHEMERAL_PORTS 49152

static double tag_of(const struct range *ids, u64 priority)
{
	return ids->len ? (double)(priority << 13 | range_first(ids, 0)) : NAN;
}

/* An address of the stream, or else the default that its frames would have. */
static struct ip ip_of(const struct traffic *t, enum side side)
{
	const struct range *given = &t->range[side ? VARY_DST : VARY_SRC];
	struct ip ip = { 4, { 198, 18 + side, 0, 1 } };

	if (t->ipv6)
		ip = (struct ip){ 16, { 0x20, 1, 0, 2, [7] = side, [15] = 1 } };
	if (given->len && !group_mac(given->first, given->len))
		memcpy(ip.bytes, given->first, ip.len);
	return ip;
}

/*
 * A host ignores frames for an address that is not its own, where it might
 * otherwise route them onward. Only a router on the way needs the true ones.
 */
static struct envelope envelope_of(const struct traffic *t,
				   const struct link *link)
{
	struct envelope e = {
		.ip = { ip_of(t, NEAR), ip_of(t, FAR) },
		.tos = range_first(&t->range[VARY_DSCP], 0) << 2,
	};
	u64 pick = random_u64();
	u64 mac = range_first(&t->range[VARY_DST_MAC], BROADCAST_MAC);

	e.session = (u16)(pick >> 8) ?: 1;
	e.port[0] = range_first(&t->range[VARY_SRC_PORT],
				EPHEMERAL_PORTS | (u16)pick);
	e.port[1] = range_first(&t->range[VARY_DST_PORT], STAMP_PORT);
	e.mac[0] = LOCAL_MAC | pick >> 24;
	e.mac[1] = mac_is_group(mac) ? e.mac[0] ^ 1 : mac;
	if (!mac_is_group(mac))
		e.mac[0] = range_first(&t->range[VARY_SRC_MAC],
				       link->end[NEAR].port.mac);
	if (link_is_routed(link))
		e.next_hop = station_next_hop(link->end[NEAR].station.station);
	return e;
}

/*
 * Addresses the probes for a router: the stream's own ranges may include the router.
 * A single destination stays, since a NAT may pass no other.
 */
static void aim_at_gateway(struct traffic *t, const struct link *link)
{
	const struct station_info *near = &link->end[NEAR].station.info;

	traffic_parse(t, "dst-mac", near->gateway_mac);
	traffic_parse(t, "src", near->address);
	if (range_varies(&t->range[VARY_DST]) || traffic_has_groups(t))
		traffic_parse(t, "dst", link->end[FAR].station.info.address);
}

static int open_prober(const struct raw_job *job, struct prober **prober)
{
	const struct raw_direction *d = job->direction;
	const struct link *link = d->link;
	const struct probe_path path = { link->end[FAR].host,
					 link_is_local(link),
					 job->probe_bps ?: link->bps };
	DEFINE_LOCAL(frames_request, request);
	struct traffic t = *d->stream;
	struct channel channel;
	struct envelope to;
	struct port port;
	int err;

	if (d->from == FAR)
		traffic_reverse(&t, true);
	if (link_is_routed(link))
		aim_at_gateway(&t, link);
	if (traffic_settle(&t))
		return ERR_REFUSED;
	to = envelope_of(&t, link);
	set_text(&request.dev, link->end[FAR].port.dev);
	request.session = to.session;
	request.ipv6 = t.ipv6;
	err = port_find(link->end[NEAR].port.dev, &port);
	if (!err)
		err = host_call(path.host, &probe_ops[PROBE_FRAMES], &request,
				NULL);
	if (!err)
		err = channel_over_frames(
			&channel, &port, &to,
			(double[]){
				tag_of(&t.range[VARY_SVLAN], t.svlan_priority),
				tag_of(&t.range[VARY_VLAN], t.vlan_priority) });
	return err ? err : prober_open(&channel, &path, prober);
}

int raw_measure(const struct raw_job *job, struct run *run,
		const struct observer *observer)
{
	const struct raw_direction *d = job->direction;
	struct prober *prober = NULL;
	int err = 0;

	if (job->probe && d->stream->mpls.n)
		return refuse(
			"--probe needs a way back, which --mpls labels do not give; leave one of them out");
	if (job->probe)
		err = open_prober(job, &prober);
	if (!err)
		err = measure_probed(raw_measurement(job, run), prober, run,
				     observer);
	prober_close(prober);
	return err;
}
