// SPDX-License-Identifier: GPL-2.0
/*
 * Frame N of a stream depends only on N and the time in its stamp. So the first frame
 * of a batch tells all the bytes of the rest. They are made in a pool of our own:
 * the sender's would hide any damage to itself.
 */
#include <linux/vmalloc.h>

#include "run.h"
#include "rx.h"
#include "rxq.h"
#include "sender.h"

/* Rounds of all flows, after which each has surely been seen: in turn, or at random. */
#define WR_SHADOW_ROUNDS 2
#define WR_SHADOW_RANDOM_ROUNDS 16

struct wr_shadow {
	struct wr_cursor cursor;
	struct wr_source *source;
	struct wr_sent_stream *sent;
	u32 slots;
	u32 window; /* the most frames to make next */
	u64 proof; /* the frames that must match in a row, before no flow can have a policy */
	u64 in_a_row, next_index;
	size_t charged;
	u8 *pool;
	/* Both list the first slots again at the end, so no batch wraps. */
	union wr_rx_result *result;
	struct wr_buffer buffer[];
};

/* Whether frame @k from @at has come, and was sent in one batch with the first. */
static bool wr_shadow_follows(const struct wr_rxq *q, const struct wr_cursor *c,
			      u32 at, u32 k)
{
	const u8 *frame = q->data[at + k];

	return wr_rxq_is_filled(q, at + k) &&
	       get_unaligned((__be32 *)(frame + c->layout.time_offset)) ==
		       c->time &&
	       get_unaligned_be32(frame + c->layout.seq_offset) ==
		       (u32)(c->seq_base + c->index + k);
}

/* The adapter fills descriptors in order, so all before one that follows have come. */
static u32 wr_shadow_batch(const struct wr_rxq *q, const struct wr_cursor *c,
			   u32 at, u32 most)
{
	u32 low = 0, high = most;

	for (u32 k = most - 1; high - low > 1; k = (low + high) / 2) {
		if (wr_shadow_follows(q, c, at, k))
			low = k;
		else
			high = k;
	}
	return high;
}

/* For a frame that may take several buffers. Returns how many, or 0 if it differs. */
static noinline u32 wr_shadow_match_parts(const struct wr_rxq *q,
					  const struct wr_shadow *s, u32 slot,
					  u32 at)
{
	u32 left = le16_to_cpu(s->result[slot].len), parts = 0;
	const u8 *want = s->buffer[slot].data;

	for (; left && wr_rxq_is_filled(q, at + parts); parts++) {
		u32 i = (at + parts) % WR_RXQ_DESCS;
		u32 len = min(left, q->hwq->buffer_bytes);
		u64 expected = (u64)len << 32 | WR_RX_DONE |
			       (len == left ? WR_RX_LAST : 0);

		if ((le64_to_cpu(q->desc[i].result.all) &
		     (WR_RX_TELLING | q->untagged)) != expected ||
		    !wr_same(q->data[i], NULL, want, len))
			break;
		want += len;
		left -= len;
	}
	return left ? 0 : parts;
}

/*
 * Frames that match are not put to the vote by which compare.h tells a device's policy
 * from damage. So once one has come changed, all take the ordinary check; unless
 * every flow has been seen unchanged, which leaves no room for a policy.
 */
static struct wr_shadow *wr_shadow_of(const struct wr_rxq *q, u32 at,
				      struct wr_stamp *stamp)
{
	const u8 *frame = q->data[at];
	struct wr_shadow *s;
	u32 i;

	if (!wr_stamp_find(frame + ETH_HLEN, frame + ETH_HLEN + WR_STAMP_REACH,
			   wr_be16(frame + 2 * ETH_ALEN), stamp))
		return NULL;
	i = stamp->stream - q->rx->reference->first_id;
	/* Pairs with the release in wr_shadow_publish(). */
	s = i < q->nr_shadows ? smp_load_acquire(&q->shadow[i]) : NULL;
	return s && !READ_ONCE(s->sent->has_policy) ? s : NULL;
}

/* Follows the @n frames that lie behind the cursor. */
static void wr_shadow_note_match(struct wr_shadow *s, u32 n)
{
	if (likely(s->sent->has_no_policy))
		return;
	s->in_a_row =
		n + (s->cursor.index - n == s->next_index ? s->in_a_row : 0);
	s->next_index = s->cursor.index;
	WRITE_ONCE(s->sent->in_bulk, true);
	if (s->in_a_row >= s->proof)
		WRITE_ONCE(s->sent->has_no_policy, true);
}

u32 wr_shadows_take(struct wr_rxq *q, u32 at, u32 most)
{
	struct wr_stamp stamp __uninitialized;
	struct wr_shadow *s = wr_shadow_of(q, at, &stamp);
	struct wr_cursor *c;
	u32 slot, n, descs;
	u64 now;

	if (!s)
		return 0;
	c = &s->cursor;
	now = ktime_get_ns();
	if (wr_source_is_adrift(s->source, stamp.seq, now))
		return 0;
	wr_cursor_seek(c, wr_source_index(s->source, stamp.seq));
	c->seq_base = stamp.seq - c->index;
	c->time = cpu_to_be32(stamp.time);
	slot = c->index % s->slots;

	if (likely(c->layout.max_len <= q->hwq->buffer_bytes)) {
		const struct wr_batch batch = {
			q->desc + at,	  q->data + at,
			s->buffer + slot, s->result + slot,
			q->untagged,	  c->layout.min_len == c->layout.max_len
		};

		n = wr_shadow_batch(q, c, at, min(most, s->window));
		wr_cursor_patch(c, s->buffer, slot, n);
		n = wr_batch_match(&batch, n);
		descs = n;
	} else {
		wr_cursor_patch(c, s->buffer, slot, 1);
		descs = wr_shadow_match_parts(q, s, slot, at);
		n = !!descs;
	}
	/* Frames that were made in vain cost as much as those that match. */
	s->window = n ? min_t(u32, 16 * s->window, WR_BATCH) : 1;
	if (!n)
		return 0;

	wr_source_follow(s->source, stamp.seq, now);
	wr_rx_add_batch(q->rx, q->index, &stamp, n, wr_cursor_advance(c, n),
			now);
	WRITE_ONCE(q->matched, q->matched + n);
	wr_shadow_note_match(s, n);
	return descs;
}

static void wr_shadow_free(struct wr_run *run, struct wr_shadow *s)
{
	wr_run_refund(run, s->charged);
	vfree(s->pool);
	kvfree(s);
}

void wr_shadows_free(struct wr_rxq *q)
{
	for (u32 i = 0; i < q->nr_shadows; i++) {
		if (q->shadow[i])
			wr_shadow_free(q->rx->port.run, q->shadow[i]);
		q->shadow[i] = NULL;
	}
}

/* Each frame ends with its slot, as match.h asks. */
static void wr_shadow_lay_out(struct wr_shadow *s, u32 stride)
{
	for (u32 i = 0; i < s->slots + WR_BATCH; i++) {
		u32 len = wr_cursor_peek(&s->cursor, i)->len;

		s->buffer[i].data = s->pool + (i % s->slots + 1) * stride - len;
		s->result[i].status = cpu_to_le32(WR_RX_DONE | WR_RX_LAST);
		s->result[i].len = cpu_to_le16(len);
	}
	wr_cursor_load(&s->cursor, s->buffer, 0, s->slots + WR_BATCH);
}

/* Returns NULL for a stream with too many templates to keep. */
static struct wr_shadow *wr_shadow_new(const struct wr_sender *like, u32 i,
				       struct netlink_ext_ack *extack)
{
	const struct wr_layout *l = &like->config.layout;
	struct wr_stream *scratch = like->stream[i];
	u32 stride = ALIGN(l->max_len, WR_LINE), slots, listed;
	int node = cpu_to_node(scratch->cpu);
	struct wr_shadow *s;

	wr_cursor_init(&scratch->cursor, l, i, 0);
	slots = wr_stream_size_pool(scratch, WR_BATCH, 1, stride, extack);
	if (!slots || !scratch->cursor.prebuilt)
		return slots ? NULL : ERR_PTR(-ENOMEM);
	listed = slots + WR_BATCH;
	s = kvzalloc_node(struct_size(s, buffer, listed) +
				  listed * sizeof(*s->result),
			  GFP_KERNEL_ACCOUNT, node);
	if (!s)
		return ERR_PTR(-ENOMEM);
	swap(s->charged, scratch->charged);
	s->pool = __vmalloc(slots * stride, WR_GFP | __GFP_ZERO);
	if (!s->pool) {
		wr_shadow_free(like->port.run, s);
		return ERR_PTR(-ENOMEM);
	}
	s->cursor = scratch->cursor;
	s->result = (union wr_rx_result *)(s->buffer + listed);
	s->slots = slots;
	s->window = WR_BATCH;
	wr_shadow_lay_out(s, stride);
	return s;
}

static int wr_shadow_publish(const struct wr_port *port, struct wr_shadow *s,
			     u32 id, struct netlink_ext_ack *extack)
{
	struct wr_rx *rx;

	list_for_each_entry(rx, &port->run->receivers, node) {
		struct wr_reference *ref = rx->reference;

		if (rx->port.dev != port->dev || !rx->queue || !rx->queue->hwq)
			continue;
		s->source = wr_source_of(ref, id);
		if (s->source && s->source->stream_at)
			s->sent = wr_reference_at(ref, s->source->stream_at,
						  sizeof(*s->sent));
		if (!s->sent)
			return -ENOENT;
		if (rx->queue->shadow[id - ref->first_id])
			break;
		s->proof = (u64)s->sent->nr_flows * s->sent->flow_length *
			   (s->cursor.patched_fields ? WR_SHADOW_RANDOM_ROUNDS :
						       WR_SHADOW_ROUNDS);
		if (s->sent->nr_flows >= WR_FLOWS_MAX)
			s->proof = U64_MAX;
		/* Pairs with the acquire in wr_shadow_of(). */
		smp_store_release(&rx->queue->shadow[id - ref->first_id], s);
		return 0;
	}
	NL_SET_ERR_MSG(extack,
		       "no queue of the run's on that port awaits the stream");
	return -EINVAL;
}

int wr_shadows_add(const struct wr_sender *like, struct netlink_ext_ack *extack)
{
	const struct wr_layout *l = &like->config.layout;
	struct wr_run *run = like->port.run;
	int err = 0;

	if (!l->stamped || l->pktgen || l->min_len < WR_MIN_LEN) {
		NL_SET_ERR_MSG(
			extack,
			"a shadow needs our stamp, in frames of full length");
		return -EINVAL;
	}
	for (u32 i = 0; !err && i < like->nr_streams; i++) {
		struct wr_shadow *s = wr_shadow_new(like, i, extack);

		if (IS_ERR_OR_NULL(s))
			return PTR_ERR(s);
		mutex_lock(&wr_lock);
		err = wr_run_check_open(run, extack) ?:
			      wr_shadow_publish(&like->port, s, l->stream + i,
						extack);
		mutex_unlock(&wr_lock);
		if (err)
			wr_shadow_free(run, s);
		else if (fatal_signal_pending(current))
			err = -EINTR;
		cond_resched();
	}
	/* A stream for which the reference had no room is left to its checksums. */
	return err == -ENOENT ? 0 : err;
}
