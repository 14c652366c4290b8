// SPDX-License-Identifier: GPL-2.0
/* Replies, dumps and events. Counts are read while they are being written. */
#include <net/sock.h>

#include "netlink.h"
#include "rx.h"
#include "rxq/rxq.h"
#include "sender.h"
#include "worker.h"

/*
 * Room for a track with every bucket of its histogram, and its history.
 * That also holds all the outages of a port.
 */
#define WR_DUMP_ALLOC (28 * 1024)

/* Runs are listed by id and only gain parts, so this survives any change. */
struct wr_dump {
	u32 run, item;
};

struct wr_report {
	struct sk_buff *skb;
	struct netlink_callback *cb;
	const struct wr_run *run;
	u32 item; /* how many of the run's have been met in this pass */
	void *header;
	bool full;
};

static void wr_put32(struct wr_report *r, int type, u32 value)
{
	r->full |= !!nla_put_u32(r->skb, type, value);
}

/* Every set that is reported has its pad in the same place. */
static void wr_put64(struct wr_report *r, int type, u64 value)
{
	r->full |= !!nla_put_u64_64bit(r->skb, type, value, WIRERATE_A_RUN_PAD);
}

/* A nest whose attributes, after the pad, are the words of @entry in order. */
#define wr_put_entry(r, type, entry) \
	wr_put_words(r, type, (const u64 *)(entry), sizeof(*(entry)) / 8)

static void wr_put_words(struct wr_report *r, int type, const u64 *word, int n)
{
	struct nlattr *nest = nla_nest_start(r->skb, type);

	r->full |= !nest;
	if (!nest)
		return;
	for (int i = 0; i < n; i++)
		wr_put64(r, WIRERATE_A_RUN_PAD + 1 + i, READ_ONCE(word[i]));
	nla_nest_end(r->skb, nest);
}

static u8 wr_dump_command(const struct netlink_callback *cb)
{
	return ((struct genlmsghdr *)nlmsg_data(cb->nlh))->cmd;
}

/* Opens the next item's message; false if it was sent or there is no room. */
static bool wr_item_begin(struct wr_report *r)
{
	const struct wr_dump *at = (void *)r->cb->ctx;

	if (r->full || r->item++ < at->item)
		return false;
	r->header = genlmsg_put(r->skb, NETLINK_CB(r->cb->skb).portid,
				r->cb->nlh->nlmsg_seq, &wr_family, NLM_F_MULTI,
				wr_dump_command(r->cb));
	r->full = !r->header;
	if (r->header)
		wr_put32(r, WIRERATE_A_RUN_ID, r->run->id);
	return r->header;
}

static void wr_item_end(struct wr_report *r)
{
	struct wr_dump *at = (void *)r->cb->ctx;

	if (r->full) {
		genlmsg_cancel(r->skb, r->header);
	} else {
		genlmsg_end(r->skb, r->header);
		at->item = r->item;
	}
}

static void wr_run_fill(struct wr_report *r)
{
	const struct wr_run *run = r->run;
	u64 now = run->end_ns ?: ktime_get_ns();

	wr_put32(r, WIRERATE_A_RUN_STATE, run->state);
	wr_put32(r, WIRERATE_A_RUN_END, READ_ONCE(run->end));
	if (run->time_ns != U64_MAX)
		wr_put64(r, WIRERATE_A_RUN_TIME_NS, run->time_ns);
	if (run->start_ns)
		wr_put64(r, WIRERATE_A_RUN_ELAPSED_NS,
			 now - min(now, run->start_ns));
}

static void wr_dump_run(struct wr_report *r)
{
	if (!wr_item_begin(r))
		return;
	wr_run_fill(r);
	if (pid_vnr(r->run->pid))
		wr_put32(r, WIRERATE_A_RUN_PID, pid_vnr(r->run->pid));
	wr_item_end(r);
}

static void wr_outages_fill(struct wr_report *r, int type, struct wr_port *port)
{
	u32 n;

	spin_lock(&port->lock);
	n = port->nr_outages;
	for (u32 i = n - min_t(u32, n, WIRERATE_MAX_OUTAGES); i != n; i++)
		wr_put_entry(r, type, &port->outage[i % WIRERATE_MAX_OUTAGES]);
	spin_unlock(&port->lock);
}

static void wr_stream_fill(struct wr_report *r, const struct wr_stream *s)
{
	const struct wr_stream_stats *stats = &s->stats;
	const struct wr_port *port = &s->sender->port;

	r->full |=
		!!nla_put_string(r->skb, WIRERATE_A_STREAM_IFNAME, port->name);
	wr_put32(r, WIRERATE_A_STREAM_ENGINE, s->sender->config.engine);
	wr_put32(r, WIRERATE_A_STREAM_CPU, s->cpu);
	wr_put32(r, WIRERATE_A_STREAM_QUEUE, s->queue);
	wr_put32(r, WIRERATE_A_STREAM_END,
		 READ_ONCE(port->end)	   ?:
			 READ_ONCE(s->end) ?:
					     READ_ONCE(r->run->end));
	wr_put64(r, WIRERATE_A_STREAM_FRAMES, READ_ONCE(stats->frames));
	wr_put64(r, WIRERATE_A_STREAM_BYTES, READ_ONCE(stats->bytes));
	wr_put64(r, WIRERATE_A_STREAM_DROPPED, READ_ONCE(stats->dropped));
	wr_put64(r, WIRERATE_A_STREAM_BUSY, READ_ONCE(stats->busy));
	wr_put64(r, WIRERATE_A_STREAM_HELD, READ_ONCE(stats->held));
	wr_put64(r, WIRERATE_A_STREAM_FIRST_NS, READ_ONCE(stats->first_ns));
	wr_put64(r, WIRERATE_A_STREAM_LAST_NS, READ_ONCE(stats->last_ns));
	wr_put64(r, WIRERATE_A_STREAM_BLOCKED_NS, READ_ONCE(stats->blocked_ns));
	wr_put64(r, WIRERATE_A_STREAM_IDLE_NS,
		 s->worker ? READ_ONCE(s->worker->idle_ns) : 0);
	wr_put64(r, WIRERATE_A_STREAM_SLIPPED_NS,
		 READ_ONCE(s->pace.slipped_ns));
	wr_put64(r, WIRERATE_A_STREAM_POOL_BYTES, s->pool_bytes);
	wr_put64(r, WIRERATE_A_STREAM_ABSENT_NS,
		 s->worker ? READ_ONCE(s->worker->absent_ns) : 0);
	wr_put64(r, WIRERATE_A_STREAM_SPUN_NS,
		 s->worker ? READ_ONCE(s->worker->spun_ns) : 0);
	wr_put64(r, WIRERATE_A_STREAM_STARVED_NS, READ_ONCE(stats->starved_ns));
	if (s->hardware_queue)
		wr_put32(r, WIRERATE_A_STREAM_HARDWARE_QUEUE,
			 s->hardware_queue);
	if (r->run->keep_going)
		wr_put64(r, WIRERATE_A_STREAM_UNSENT, READ_ONCE(stats->unsent));
	if (s == s->sender->stream[0])
		wr_outages_fill(r, WIRERATE_A_STREAM_OUTAGE, &s->sender->port);
}

static void wr_dump_streams(struct wr_report *r)
{
	const struct wr_sender *sender;
	u32 index = 0;

	list_for_each_entry(sender, &r->run->senders, node) {
		for (u32 i = 0; i < sender->nr_streams; i++) {
			if (!wr_item_begin(r))
				continue;
			wr_put32(r, WIRERATE_A_STREAM_SENDER, index);
			wr_stream_fill(r, sender->stream[i]);
			wr_item_end(r);
		}
		index++;
	}
}

static void wr_dump_receivers(struct wr_report *r)
{
	struct wr_rx_counts counts;
	struct wr_rx *rx;

	list_for_each_entry(rx, &r->run->receivers, node) {
		if (!wr_item_begin(r))
			continue;
		counts = wr_rx_totals(rx);
		wr_put32(r, WIRERATE_A_RECEIVER_INDEX, r->item - 1);
		r->full |= !!nla_put_string(r->skb, WIRERATE_A_RECEIVER_IFNAME,
					    rx->port.name);
		if (rx->tap.func)
			r->full |=
				!!nla_put_flag(r->skb, WIRERATE_A_RECEIVER_TAP);
		wr_put32(r, WIRERATE_A_RECEIVER_END, READ_ONCE(rx->port.end));
		wr_put64(r, WIRERATE_A_RECEIVER_OTHER, counts.other);
		wr_put64(r, WIRERATE_A_RECEIVER_UNTRACKED, counts.untracked);
		wr_put64(r, WIRERATE_A_RECEIVER_CORRUPT, counts.corrupt);
		r->full |= !!nla_put(r->skb, WIRERATE_A_RECEIVER_CHANGES,
				     sizeof(rx->reference->change),
				     rx->reference->change);
		if (rx->queue) {
			wr_put32(r, WIRERATE_A_RECEIVER_QUEUE,
				 rx->queue->index);
			wr_put64(r, WIRERATE_A_RECEIVER_BUSY_NS,
				 READ_ONCE(rx->queue->busy_ns));
			wr_put64(r, WIRERATE_A_RECEIVER_MATCHED,
				 READ_ONCE(rx->queue->matched));
		}
		wr_outages_fill(r, WIRERATE_A_RECEIVER_OUTAGE, &rx->port);
		wr_item_end(r);
	}
}

static void wr_hist_fill(struct wr_report *r, const struct wr_hist *h)
{
	u32 first = 0, end = WR_HIST_BUCKETS;

	while (first < end && !READ_ONCE(h->bucket[first]))
		first++;
	while (first < end && !READ_ONCE(h->bucket[end - 1]))
		end--;
	if (first == end)
		return;
	wr_put64(r, WIRERATE_A_TRACK_LATENCY_MIN, READ_ONCE(h->min));
	wr_put64(r, WIRERATE_A_TRACK_LATENCY_MAX, READ_ONCE(h->max));
	wr_put64(r, WIRERATE_A_TRACK_LATENCY_SUM, READ_ONCE(h->sum));
	wr_put32(r, WIRERATE_A_TRACK_FIRST_BUCKET, first);
	for (u32 i = first; i < end; i++)
		wr_put64(r, WIRERATE_A_TRACK_BUCKET, READ_ONCE(h->bucket[i]));
}

static void wr_history_fill(struct wr_report *r, const struct wr_history *h)
{
	u32 n = READ_ONCE(h->nr_cuts);

	for (u32 i = wr_history_first(n, WR_CUTS); i != n; i++)
		wr_put_entry(r, WIRERATE_A_TRACK_CUT, &h->cut[i % WR_CUTS]);
	n = READ_ONCE(h->nr_silences);
	wr_put32(r, WIRERATE_A_TRACK_FIRST_SILENCE,
		 wr_history_first(n, WR_SILENCES));
	for (u32 i = wr_history_first(n, WR_SILENCES); i != n; i++)
		wr_put_entry(r, WIRERATE_A_TRACK_SILENCE,
			     &h->silence[i % WR_SILENCES]);
}

static void wr_track_fill(struct wr_report *r, const struct wr_track *t)
{
	u64 unchecked = READ_ONCE(t->unchecked),
	    frames = READ_ONCE(t->seq.frames);

	wr_put32(r, WIRERATE_A_TRACK_STREAM, t->stream);
	wr_put32(r, WIRERATE_A_TRACK_QUEUE, t->queue);
	wr_put32(r, WIRERATE_A_TRACK_CPU, t->cpu);
	wr_put64(r, WIRERATE_A_TRACK_LONGEST_STEP,
		 READ_ONCE(t->seq.longest_step));
	wr_put64(r, WIRERATE_A_TRACK_FRAMES, frames);
	wr_put64(r, WIRERATE_A_TRACK_CHECKED, frames - min(frames, unchecked));
	wr_put64(r, WIRERATE_A_TRACK_BYTES, READ_ONCE(t->bytes));
	wr_put64(r, WIRERATE_A_TRACK_DUPLICATES, READ_ONCE(t->seq.duplicates));
	wr_put64(r, WIRERATE_A_TRACK_REORDERED, READ_ONCE(t->seq.reordered));
	wr_put64(r, WIRERATE_A_TRACK_LATE, READ_ONCE(t->seq.late));
	wr_put64(r, WIRERATE_A_TRACK_LOWEST, READ_ONCE(t->seq.lowest));
	wr_put64(r, WIRERATE_A_TRACK_HIGHEST, READ_ONCE(t->seq.highest));
	wr_put64(r, WIRERATE_A_TRACK_FIRST_NS, READ_ONCE(t->first_ns));
	wr_put64(r, WIRERATE_A_TRACK_LAST_NS, READ_ONCE(t->last_ns));
	if (wr_dump_attrs(r->cb)[WIRERATE_A_TRACK_HISTORY])
		wr_history_fill(r, &t->history);
	if (!wr_dump_attrs(r->cb)[WIRERATE_A_TRACK_HISTOGRAM])
		return;
	wr_hist_fill(r, wr_track_latency(t));
	wr_put32(r, WIRERATE_A_TRACK_TREND_FOLDS, READ_ONCE(t->trend.folds));
	for (u32 i = 0; i < WR_TREND_WINDOWS; i++)
		wr_put32(r, WIRERATE_A_TRACK_TREND,
			 READ_ONCE(t->trend.lead[i]));
}

/* Each receiver has a fixed share of the item numbers, used or not. */
static void wr_dump_tracks(struct wr_report *r)
{
	const struct wr_rx *rx;
	u32 index = 0;

	list_for_each_entry(rx, &r->run->receivers, node) {
		/* Pairs with the release that publishes a new track. */
		u32 n = smp_load_acquire(&rx->nr_tracks);

		r->item = index * WIRERATE_MAX_TRACKS;
		for (u32 i = 0; i < n; i++) {
			if (!wr_item_begin(r))
				continue;
			wr_put32(r, WIRERATE_A_TRACK_RECEIVER, index);
			wr_track_fill(r, &rx->slots[i].track);
			wr_item_end(r);
		}
		index++;
	}
}

static void (*const wr_dumpers[])(struct wr_report *r) = {
	[WIRERATE_CMD_RUN_GET] = wr_dump_run,
	[WIRERATE_CMD_STREAM_GET] = wr_dump_streams,
	[WIRERATE_CMD_RECEIVER_GET] = wr_dump_receivers,
	[WIRERATE_CMD_TRACK_GET] = wr_dump_tracks,
};

/* Ends the interval of latency in each track of the run, if its owner asks. */
static void wr_tracks_turn(struct netlink_callback *cb)
{
	const struct nlattr *id = wr_dump_attrs(cb)[WIRERATE_A_RUN_ID];
	const struct wr_run *run;
	struct wr_rx *rx;

	mutex_lock(&wr_lock);
	list_for_each_entry(run, &wr_runs, node) {
		if (run->id != wr_u32(id, run->id) ||
		    run->portid != NETLINK_CB(cb->skb).portid ||
		    !net_eq(run->net, sock_net(cb->skb->sk)))
			continue;
		list_for_each_entry(rx, &run->receivers, node)
			/* Pairs with the release that publishes a new track. */
			for (u32 i = smp_load_acquire(&rx->nr_tracks); i--;)
				wr_track_turn(&rx->slots[i].track);
		/* Waits out the frames that are being counted, in XDP too. */
		synchronize_rcu_expedited();
	}
	mutex_unlock(&wr_lock);
}

int wr_report_start(struct netlink_callback *cb)
{
	BUILD_BUG_ON(sizeof(struct wr_dump) > sizeof(cb->ctx));

	if (wr_check_version(cb->nlh, cb->extack))
		return -EPROTO;
	cb->min_dump_alloc = WR_DUMP_ALLOC;
	if (wr_dump_command(cb) == WIRERATE_CMD_TRACK_GET &&
	    wr_dump_attrs(cb)[WIRERATE_A_TRACK_HISTOGRAM])
		wr_tracks_turn(cb);
	return 0;
}

int wr_report_dumpit(struct sk_buff *skb, struct netlink_callback *cb)
{
	const struct nlattr *id = wr_dump_attrs(cb)[WIRERATE_A_RUN_ID];
	struct wr_report r = { .skb = skb, .cb = cb };
	struct wr_dump *at = (void *)cb->ctx;
	const struct wr_run *run;

	mutex_lock(&wr_lock);
	list_for_each_entry(run, &wr_runs, node) {
		if (run->id < at->run || run->id != wr_u32(id, run->id) ||
		    !net_eq(run->net, sock_net(skb->sk)))
			continue;
		if (run->id != at->run)
			*at = (struct wr_dump){ .run = run->id };
		r.run = run;
		r.item = 0;
		wr_dumpers[wr_dump_command(cb)](&r);
		if (r.full)
			break;
	}
	mutex_unlock(&wr_lock);
	/* Older kernels take -EMSGSIZE for an error even after some output. */
	return r.full ? (int)skb->len ?: -EMSGSIZE : 0;
}

static bool wr_message_begin(struct wr_report *r, u32 portid, u32 seq, u8 cmd)
{
	r->skb = genlmsg_new(NLMSG_DEFAULT_SIZE, GFP_KERNEL);
	if (r->skb)
		r->header =
			genlmsg_put(r->skb, portid, seq, &wr_family, 0, cmd);
	return r->skb;
}

int wr_report_reply(struct genl_info *info, int attr, u32 value)
{
	struct wr_report r = {};

	if (!wr_message_begin(&r, info->snd_portid, info->snd_seq,
			      info->genlhdr->cmd))
		return -ENOMEM;
	wr_put32(&r, attr, value);
	genlmsg_end(r.skb, r.header);
	return genlmsg_reply(r.skb, info);
}

/* An event may be lost; run-get has all that it says. */
void wr_report_event(const struct wr_run *run)
{
	struct wr_report r = { .run = run };

	if (!wr_message_begin(&r, 0, 0, WIRERATE_CMD_RUN_NTF))
		return;
	wr_put32(&r, WIRERATE_A_RUN_ID, run->id);
	wr_run_fill(&r);
	genlmsg_end(r.skb, r.header);
	genlmsg_multicast_netns(&wr_family, run->net, r.skb, 0, 0, GFP_KERNEL);
}
