// SPDX-License-Identifier: GPL-2.0
#include <linux/rtnetlink.h>
#include <linux/sched/signal.h>

#include "engine/engine.h"
#include "run.h"
#include "sender.h"

static const struct wr_engine *const wr_engines[] = {
	[WIRERATE_ENGINE_POOL] = &wr_engine_pool,
	[WIRERATE_ENGINE_COPY] = &wr_engine_copy,
	[WIRERATE_ENGINE_QDISC] = &wr_engine_qdisc,
	[WIRERATE_ENGINE_INJECT] = &wr_engine_inject,
	[WIRERATE_ENGINE_OFFLOAD] = &wr_engine_offload,
	[WIRERATE_ENGINE_XDP] = &wr_engine_xdp,
	[WIRERATE_ENGINE_DIRECT] = &wr_engine_direct,
};

/* The lock covers the list, which receivers read from softirqs. */
static DEFINE_SPINLOCK(wr_local_lock);
static LIST_HEAD(wr_local_senders);

/* Whether this host sends the stream, in any namespace. */
bool wr_stream_is_local(u32 id)
{
	const struct wr_sender *sender;
	bool found = false;

	spin_lock_bh(&wr_local_lock);
	list_for_each_entry(sender, &wr_local_senders, local)
		found |= id - sender->config.layout.stream < sender->nr_streams;
	spin_unlock_bh(&wr_local_lock);
	return found;
}

struct wr_sender *wr_sender_alloc(u32 streams)
{
	struct wr_sender *sender;

	sender = kzalloc(struct_size(sender, stream, streams),
			 GFP_KERNEL_ACCOUNT);
	if (!sender)
		return NULL;
	INIT_LIST_HEAD(&sender->local);
	sender->port.sends = true;
	return sender;
}

int wr_sender_place(struct wr_sender *sender, u32 cpu, u32 queue)
{
	struct wr_stream *s;

	s = kzalloc_node(sizeof(*s), GFP_KERNEL_ACCOUNT, cpu_to_node(cpu));
	if (!s)
		return -ENOMEM;
	s->sender = sender;
	s->cpu = cpu;
	s->queue = queue;
	sender->stream[sender->nr_streams++] = s;
	sender->port.min_queues = max(sender->port.min_queues, queue + 1);
	return 0;
}

/*
 * Returns how many slots the stream's pool is to have, and charges the run for
 * them; 0 if the run may not have the memory. wr_cursor_fit() has the rest.
 */
u32 wr_stream_size_pool(struct wr_stream *s, u32 slots, u32 step,
			size_t slot_bytes, struct netlink_ext_ack *extack)
{
	u32 most = min_t(size_t, WIRERATE_MAX_POOL_BYTES / slot_bytes,
			 WIRERATE_MAX_SLOTS);

	slots = wr_cursor_fit(&s->cursor, slots, most, step);
	if (wr_run_charge(s->sender->port.run, slots * slot_bytes, extack))
		return 0;
	s->charged = slots * slot_bytes;
	s->pool_bytes = s->charged;
	return slots;
}

/* A representor has its port's driver, but no ring of its own to watch for a timeout. */
static bool wr_engine_suits(const struct wr_engine *engine,
			    const struct net_device *dev)
{
	const struct device *parent = dev->dev.parent;

	return !engine->drivers ||
	       (parent && dev->priv_flags & IFF_TX_SKB_SHARING &&
		dev->netdev_ops->ndo_tx_timeout &&
		match_string(engine->drivers, -1, dev_driver_string(parent)) >=
			0);
}

/* Each worker takes one stretch of the sequence, so together they cover it. */
static void wr_stream_divide(struct wr_stream *s, u32 i)
{
	const struct wr_sender *sender = s->sender;
	const struct wr_sender_config *config = &sender->config;
	u64 start = wr_stretch_start(config->count, sender->nr_streams, i);

	s->left = wr_stretch_start(config->count, sender->nr_streams, i + 1) -
		  start;
	wr_cursor_init(&s->cursor, &config->layout, i, start);
	wr_pace_init(&s->pace, &config->timing, &s->cursor, i,
		     sender->nr_streams, sender->port.run->time_ns);
}

static int wr_sender_build(struct wr_sender *sender,
			   struct netlink_ext_ack *extack)
{
	struct wr_sender_config *config = &sender->config;
	const struct net_device *dev = sender->port.dev;
	const struct wr_engine *engine;
	int err;

	if (config->engine == WIRERATE_ENGINE_AUTO)
		config->engine = wr_engine_suits(&wr_engine_pool, dev) ?
					 WIRERATE_ENGINE_POOL :
					 WIRERATE_ENGINE_COPY;
	engine = wr_engines[config->engine];
	if (!wr_engine_suits(engine, dev)) {
		NL_SET_ERR_MSG(
			extack,
			"this engine is not known to be safe with the driver");
		return -EOPNOTSUPP;
	}

	for (u32 i = 0; i < sender->nr_streams; i++) {
		struct wr_stream *s = sender->stream[i];

		if (fatal_signal_pending(current))
			return -EINTR;
		/* Whoever is removing the device waits for our reference. */
		err = wr_port_validate(&sender->port, extack);
		if (err)
			return err;
		wr_stream_divide(s, i);
		s->engine = engine;
		s->window = engine->batch;
		err = engine->init(s, extack);
		if (err)
			return err;
	}
	return 0;
}

/* Claims the port and starts every stream, or leaves neither. */
static int wr_sender_start(struct wr_sender *sender,
			   struct netlink_ext_ack *extack)
{
	int err = wr_port_claim(&sender->port, extack);

	if (err)
		return err;
	for (u32 i = 0; !err && i < sender->nr_streams; i++) {
		struct wr_stream *s = sender->stream[i];

		if (s->engine->start)
			err = s->engine->start(s, extack);
	}
	if (err) {
		list_del(&sender->port.node);
		wr_sender_stop(sender, 0);
		wr_sender_release(sender);
	}
	return err;
}

/* Builds the pools with no lock held, then joins the run in one step. */
int wr_sender_add(struct wr_sender *sender, struct netlink_ext_ack *extack)
{
	const struct wr_layout *layout = &sender->config.layout;
	struct wr_run *run = sender->port.run;
	int err = wr_sender_build(sender, extack);

	if (err)
		return err;
	if (layout->stamped && !layout->pktgen) {
		spin_lock_bh(&wr_local_lock);
		list_add(&sender->local, &wr_local_senders);
		spin_unlock_bh(&wr_local_lock);
	}

	rtnl_lock();
	mutex_lock(&wr_lock);
	if (run->nr_streams + sender->nr_streams > WIRERATE_MAX_STREAMS) {
		NL_SET_ERR_MSG(extack, "too many streams in the run");
		err = -E2BIG;
	} else {
		err = wr_sender_start(sender, extack);
	}
	if (!err) {
		list_add_tail(&sender->node, &run->senders);
		run->nr_streams += sender->nr_streams;
	}
	mutex_unlock(&wr_lock);
	rtnl_unlock();
	return err;
}

/* The workers have finished, or have yet to be made. */
void wr_sender_stop(struct wr_sender *sender, u64 drain_by_ns)
{
	ASSERT_RTNL();

	for (u32 i = 0; i < sender->nr_streams; i++) {
		struct wr_stream *s = sender->stream[i];

		if (s->priv && s->engine->stop)
			s->engine->stop(s, drain_by_ns);
	}
}

/* Gives up the pools and the device, and keeps the counts. */
void wr_sender_release(struct wr_sender *sender)
{
	for (u32 i = 0; i < sender->nr_streams; i++) {
		struct wr_stream *s = sender->stream[i];

		if (s->priv)
			s->engine->uninit(s);
		s->priv = NULL;
		wr_run_refund(sender->port.run, s->charged);
		s->charged = 0;
	}
	wr_port_put(&sender->port);
}

void wr_sender_free(struct wr_sender *sender)
{
	spin_lock_bh(&wr_local_lock);
	list_del(&sender->local);
	spin_unlock_bh(&wr_local_lock);

	wr_sender_release(sender);
	for (u32 i = 0; i < sender->nr_streams; i++)
		kfree(sender->stream[i]);
	kfree(sender);
}
