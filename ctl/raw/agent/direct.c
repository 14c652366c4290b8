// SPDX-License-Identifier: GPL-2.0
#include <wirerate/drivers.h>

#include "base/format.h"
#include "raw/agent/agent.h"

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

int direct_add(struct receiver *r, struct module *module, int err)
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

void direct_report(struct rx *rx, const struct receiver *r)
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

void direct_free(struct receiver *r)
{
	for (size_t i = 0; r->direct.shadow && i < r->plan.groups.n; i++)
		frameset_free(&r->direct.shadow[i].frameset);
	free(r->direct.shadow);
}
