// SPDX-License-Identifier: GPL-2.0
/*
 * A hardware queue of our own, beside the driver's. Its frames are mapped for
 * DMA once, so a frame costs little more than its stamp. hwqueue.h says what
 * makes that safe.
 */
#include <linux/delay.h>

#include "engine.h"
#include "hwqueue.h"
#include "run.h"

/* The adapter holds 40 descriptors, and must meet a report within them. */
#define WR_DIRECT_GROUP 32

static const char *const wr_direct_drivers[] = { "ixgbe", NULL };

/*
 * Slots are used in turn, and so are descriptors. Where there are as many of
 * one as of the other, a descriptor changes only to ask for a report.
 */
struct wr_direct {
	struct wr_hwq *hwq;
	struct wr_desc *desc;
	u32 nr_slots, nr_descs;
	bool paired;

	u32 slot, tail; /* for the next frame */
	u32 oldest, held, most_held; /* the descriptors that the adapter has */
	/* At the first descriptor of each group, how many the report covers. */
	u8 group[WR_HWQ_MAX_DESCS];

	/* Both list the first slots again at the end, so no batch wraps. */
	struct wr_desc *image; /* each slot's descriptor */
	struct wr_buffer buffer[];
};

static void wr_direct_load(struct wr_direct *d, struct wr_cursor *c, u32 n)
{
	for (u32 i = 0; i < n; i++) {
		struct wr_desc *image = &d->image[d->slot + i];
		u32 len = wr_cursor_peek(c, i)->len;

		image->command = cpu_to_le32(WR_DESC_DATA | WR_DESC_ADD_FCS |
					     WR_DESC_END_OF_FRAME | len);
		image->status = cpu_to_le32(len << WR_DESC_PAYLOAD_SHIFT);
	}
	wr_cursor_load(c, d->buffer, d->slot, n);
}

static void wr_direct_lay_out(struct wr_direct *d, u32 stride)
{
	u32 per_piece = WR_HWQ_PIECE_BYTES / stride;

	for (u32 i = 0; i < d->nr_slots + WR_BATCH; i++) {
		u32 slot = i % d->nr_slots, offset = slot % per_piece * stride;
		const struct wr_dma *piece = &d->hwq->piece[slot / per_piece];

		d->buffer[i].data = piece->cpu + offset;
		d->image[i].address = cpu_to_le64(piece->bus + offset);
	}
}

static int wr_direct_init(struct wr_stream *s, struct netlink_ext_ack *extack)
{
	u32 depth = min_t(u32, s->sender->config.slots, WR_HWQ_MAX_DESCS);
	u32 stride = ALIGN(s->cursor.layout.max_len, SMP_CACHE_BYTES);
	u32 per_piece = WR_HWQ_PIECE_BYTES / stride;
	struct wr_direct *d;
	struct wr_hwq *hwq;
	u32 slots, listed;

	slots = wr_stream_size_pool(s, depth, WR_HWQ_DESC_STEP,
				    WR_HWQ_PIECE_BYTES / per_piece, extack);
	if (!slots)
		return -ENOMEM;
	listed = slots + WR_BATCH;
	d = kvzalloc_node(struct_size(d, buffer, listed) +
				  listed * sizeof(*d->image),
			  GFP_KERNEL_ACCOUNT, cpu_to_node(s->cpu));
	if (!d)
		return -ENOMEM;
	s->priv = d;
	d->image = (struct wr_desc *)(d->buffer + listed);
	d->nr_slots = slots;
	d->nr_descs = clamp_t(u32, round_up(slots, WR_HWQ_DESC_STEP),
			      WR_HWQ_MIN_DESCS, WR_HWQ_MAX_DESCS);
	d->paired = s->cursor.prebuilt && d->nr_descs == slots;
	/* A tail that caught up with the head would make the ring look empty. */
	d->most_held = min3(depth, slots, d->nr_descs - 1);

	hwq = wr_hwq_new(&s->sender->port, wr_stream_txq(s),
			 WIRERATE_STEERING_NONE, d->nr_descs,
			 DIV_ROUND_UP(slots, per_piece), extack);
	if (IS_ERR(hwq))
		return PTR_ERR(hwq);
	d->hwq = hwq;
	d->desc = hwq->ring.cpu;
	wr_direct_lay_out(d, stride);
	if (s->cursor.prebuilt)
		wr_direct_load(d, &s->cursor, listed);
	if (d->paired)
		memcpy(d->desc, d->image, slots * sizeof(*d->desc));
	return 0;
}

static int wr_direct_start(struct wr_stream *s, struct netlink_ext_ack *extack)
{
	struct wr_direct *d = s->priv;
	int err = wr_hwq_start(d->hwq, extack);

	s->hardware_queue = d->hwq->index;
	return err;
}

/* The descriptor that is @n past @from, where @n is at most a whole ring. */
static u32 wr_direct_step(const struct wr_direct *d, u32 from, u32 n)
{
	return from + n < d->nr_descs ? from + n : from + n - d->nr_descs;
}

static bool wr_desc_is_done(const struct wr_desc *desc)
{
	return READ_ONCE(desc->status) & cpu_to_le32(WR_DESC_DONE);
}

/*
 * Takes back what has been reported. The head register would not do: it passes
 * a descriptor before the adapter has read its frame.
 */
static void wr_direct_reclaim(struct wr_direct *d)
{
	u32 oldest = d->oldest, held = d->held;

	while (held) {
		u32 n = d->group[oldest];
		u32 last = wr_direct_step(d, oldest, n - 1);

		if (!wr_desc_is_done(&d->desc[last]))
			break;
		/* Nothing of the group may be touched before that is seen. */
		dma_rmb();
		/* An adapter that reports unasked gets each one written afresh. */
		if (unlikely(wr_desc_is_done(&d->desc[oldest]) && n > 1))
			d->paired = false;
		if (d->paired)
			d->desc[last] = d->image[last];
		oldest = wr_direct_step(d, last, 1);
		held -= n;
	}
	if (!held || held != d->held)
		wr_hwq_seems_well(d->hwq);
	d->oldest = oldest;
	d->held = held;
}

static u32 wr_direct_held(struct wr_stream *s)
{
	struct wr_direct *d = s->priv;

	wr_direct_reclaim(d);
	wr_hwq_watch(d->hwq);
	return d->held;
}

static void wr_direct_describe(struct wr_direct *d, u32 n)
{
	const struct wr_desc *image = d->image + d->slot;
	u32 first = min(n, d->nr_descs - d->tail);

	memcpy(d->desc + d->tail, image, first * sizeof(*image));
	memcpy(d->desc, image + first, (n - first) * sizeof(*image));
}

/* Hands the adapter the next @n slots. The last always asks for a report. */
static void wr_direct_post(struct wr_direct *d, u32 n)
{
	u32 tail = d->tail, group;

	if (!d->paired)
		wr_direct_describe(d, n);
	for (u32 left = n; left; left -= group) {
		group = min_t(u32, left, WR_DIRECT_GROUP);
		d->group[tail] = group;
		tail = wr_direct_step(d, tail, group - 1);
		d->desc[tail].command |= cpu_to_le32(WR_DESC_REPORT);
		tail = wr_direct_step(d, tail, 1);
	}
	wr_hwq_set_tail(d->hwq, tail);
	d->tail = tail;
	d->held += n;
	d->slot = (d->slot + n) % d->nr_slots;
}

static u32 wr_direct_xmit(struct wr_stream *s, u32 n)
{
	struct wr_cursor *c = &s->cursor;
	struct wr_direct *d = s->priv;
	u32 room = d->most_held - wr_direct_held(s);

	n = min(n, room);
	if (!n || READ_ONCE(s->sender->port.end))
		return 0;
	if (!c->prebuilt)
		wr_direct_load(d, c, n);
	wr_cursor_patch(c, d->buffer, d->slot, n);

	__netif_tx_lock_bh(wr_stream_txq(s));
	if (wr_hwq_may_touch(d->hwq))
		wr_direct_post(d, n);
	else
		n = 0;
	__netif_tx_unlock_bh(wr_stream_txq(s));
	return n;
}

/* An empty queue is the safest to stop, and its worker may not have waited. */
static void wr_direct_stop(struct wr_stream *s, u64 drain_by_ns)
{
	struct wr_direct *d = s->priv;

	wr_direct_reclaim(d);
	while (d->held && !wr_port_check(&s->sender->port) &&
	       ktime_get_ns() < drain_by_ns) {
		usleep_range(200, 400);
		wr_direct_reclaim(d);
	}
	wr_hwq_stop(d->hwq, !d->held);
}

static void wr_direct_uninit(struct wr_stream *s)
{
	struct wr_direct *d = s->priv;

	if (d->hwq)
		wr_hwq_free(d->hwq);
	kvfree(d);
}

const struct wr_engine wr_engine_direct = {
	.drivers = wr_direct_drivers,
	.batch = WR_BATCH,
	.init = wr_direct_init,
	.start = wr_direct_start,
	.stop = wr_direct_stop,
	.uninit = wr_direct_uninit,
	.xmit = wr_direct_xmit,
	.held = wr_direct_held,
};
