// SPDX-License-Identifier: GPL-2.0
#include <linux/cpu.h>
#include <linux/etherdevice.h>
#include <linux/if_vlan.h>
#include <linux/rtnetlink.h>
#include <linux/tcp.h>
#include <linux/udp.h>
#include <wirerate/rate.h>

#include "run.h"
#include "rx.h"
#include "rxq/rxq.h"
#include "sender.h"
#include "sink.h"
#include "stray.h"
#include "verify.h"

static struct wr_rx_slot *wr_rx_new_slot(struct wr_rx *rx, u32 stream,
					 u32 queue)
{
	struct wr_rx_slot *slot = NULL;

	if (READ_ONCE(rx->nr_tracks) == rx->max_tracks)
		return NULL;
	spin_lock(&rx->lock);
	if (rx->nr_tracks < rx->max_tracks) {
		slot = &rx->slots[rx->nr_tracks];
		slot->track.stream = stream;
		slot->track.queue = queue;
		slot->track.cpu = smp_processor_id();
		slot->track.timed = wr_stream_is_local(stream);
		/* Pairs with the acquire in the dump. */
		smp_store_release(&rx->nr_tracks, rx->nr_tracks + 1);
	}
	spin_unlock(&rx->lock);
	return slot;
}

static __always_inline struct wr_track *wr_rx_track(struct wr_rx *rx,
						    u32 stream, u32 queue)
{
	u32 hash = (stream + 17 * queue) % WR_RX_CHAINS;
	struct wr_rx_slot **link = &this_cpu_ptr(rx->cpu)->chain[hash];

	while (*link && ((*link)->track.stream != stream ||
			 (*link)->track.queue != queue))
		link = &(*link)->next;
	if (unlikely(!*link))
		*link = wr_rx_new_slot(rx, stream, queue);
	return *link ? &(*link)->track : NULL;
}

/*
 * A driver may pad a frame again once the adapter has taken its tag off. An IP
 * packet that would just fill the shortest tagged frame shows where it ended.
 */
static noinline u32 wr_rx_unpadded(const struct sk_buff *skb)
{
	const u32 least = WR_MIN_LEN - VLAN_ETH_HLEN;
	u8 copy[WR_MIN_LEN - ETH_HLEN];
	const u8 *p = skb_header_pointer(skb, 0, sizeof(copy), copy), *ip;
	u32 type = ntohs(skb->protocol), len;

	if (!p)
		return skb->len;
	ip = wr_skip_tags(p, p + sizeof(copy) - 4, &type);
	len = ip - p + wr_be16(ip + 2);
	return type == ETH_P_IP && len >= least ? min(len, skb->len) : skb->len;
}

/* @len is of what follows the Ethernet header, and any tag that was taken off. */
static __always_inline void __wr_rx_add_frame(struct wr_rx *rx,
					      const struct wr_arrival *a,
					      u32 len, enum wr_check check)
{
	const struct sk_buff *skb = a->skb;
	u32 queue = skb_rx_queue_recorded(skb) ? skb_get_rx_queue(skb) : 0;
	struct wr_track *track;
	u64 now;

	if (unlikely(check == WR_CORRUPT)) {
		this_cpu_inc(rx->cpu->counts.corrupt);
		return;
	}
	track = wr_rx_track(rx, a->stamp.stream, queue);
	if (unlikely(!track)) {
		this_cpu_inc(rx->cpu->counts.untracked);
		return;
	}
	if (unlikely(skb_vlan_tag_present(skb)))
		len = VLAN_HLEN + (skb->len == WR_MIN_LEN - ETH_HLEN ?
					   wr_rx_unpadded(skb) :
					   len);
	if (unlikely(check != WR_SOUND))
		track->unchecked++;
	now = ktime_get_ns();
	if (unlikely(!wr_track_is_batched(track, &a->stamp)) && a->source)
		wr_source_follow(a->source, a->stamp.seq, now);
	wr_track_add(track, &a->stamp, ETH_HLEN + len, now);
}

/* For all but the usual frames, whose caller has a copy of its own. */
static noinline void wr_rx_add_frame(struct wr_rx *rx,
				     const struct wr_arrival *a, u32 len,
				     enum wr_check check)
{
	__wr_rx_add_frame(rx, a, len, check);
}

/*
 * GRO has joined several frames: one set of headers, then each payload. Their
 * checksums are gone.
 */
static noinline void wr_rx_add_joined(struct wr_rx *rx,
				      const struct wr_arrival *first)
{
	u32 head_len = first->stamp.payload - first->head;
	const struct sk_buff *skb = first->skb;
	u8 head[WR_STAMP_REACH + WR_STAMP_LEN];
	struct wr_arrival a = { .skb = skb, .head = head };
	u32 size = skb_shinfo(skb)->gso_size;
	enum wr_check headers = WR_UNCHECKED;

	memcpy(head, first->head, head_len);
	for (u32 at = head_len; at < skb->len; at += size) {
		u32 payload = min(size, skb->len - at);
		u32 n = min_t(u32, payload, WR_STAMP_LEN);

		if (!skb_copy_bits(skb, at, head + head_len, n) &&
		    wr_stamp_find(head, head + head_len + n,
				  ntohs(skb->protocol), &a.stamp))
			wr_rx_add_frame(rx, &a, head_len + payload,
					wr_verify_joined(rx, &a, at, payload,
							 &headers));
		else if (wr_verify_headers(rx, &a, head_len))
			this_cpu_inc(rx->cpu->counts.corrupt);
		else
			this_cpu_inc(rx->cpu->counts.other);
	}
}

static noinline void wr_rx_add_unstamped(struct wr_rx *rx,
					 const struct sk_buff *skb)
{
	const struct wr_arrival none = { .skb = skb,
					 .stamp.stream = WR_STREAM_UNSTAMPED };
	u32 size = skb_shinfo(skb)->gso_size, len = skb->len, head_len;

	if (size && skb_transport_header_was_set(skb)) {
		head_len = skb_transport_offset(skb) +
			   (skb_is_gso_tcp(skb) ? tcp_hdrlen(skb) :
						  sizeof(struct udphdr));
		for (; len > (u64)head_len + size; len -= size)
			wr_rx_add_frame(rx, &none, head_len + size,
					WR_UNCHECKED);
	}
	wr_rx_add_frame(rx, &none, len, WR_UNCHECKED);
}

static bool wr_rx_expects(void *receiver, u32 stream)
{
	const struct wr_rx *rx = receiver;
	/* Pairs with the release in wr_rx_new_slot(). */
	u32 nr_tracks = smp_load_acquire(&rx->nr_tracks);

	for (u32 i = 0; i < nr_tracks; i++)
		if (rx->slots[i].track.stream == stream)
			return true;
	return stream - rx->reference->first_id < rx->reference->nr_ids;
}

static bool wr_rx_compares(void *receiver, u32 stream)
{
	const struct wr_rx *rx = receiver;
	const struct wr_source *source = wr_source_of(rx->reference, stream);

	return source && source->stream_at;
}

/*
 * For a frame with no stamp in its first @len bytes, which are at @head. Returns
 * whether it is ours all the same: by its headers, or by what is left of the stamp.
 */
static noinline bool wr_rx_add_other(struct wr_rx *rx,
				     const struct sk_buff *skb, const u8 *head,
				     u32 len)
{
	struct wr_arrival a = { .skb = skb, .head = head };
	bool ours;

	if (head &&
	    !wr_stamp_find(head, head + len, ntohs(skb->protocol), &a.stamp) &&
	    wr_verify_headers(rx, &a, len)) {
		if (skb_is_gso(skb))
			wr_rx_add_joined(rx, &a);
		else
			this_cpu_inc(rx->cpu->counts.corrupt);
		return true;
	}
	ours = wr_frame_is_damaged(skb, wr_rx_expects, rx);
	if (ours && !wr_frame_is_ip_in_ip(skb) &&
	    wr_frame_is_damaged(skb, wr_rx_compares, rx))
		this_cpu_inc(rx->cpu->counts.corrupt);
	else
		this_cpu_add(rx->cpu->counts.other,
			     skb_shinfo(skb)->gso_segs ?: 1);
	return ours;
}

/* Returns whether the frame is ours, and of no use to this host. */
static __always_inline bool __wr_rx_count(struct wr_rx *rx,
					  const struct sk_buff *skb)
{
	u32 len = min_t(u32, skb->len, WR_STAMP_REACH);
	u8 copy[WR_STAMP_REACH] __uninitialized;
	const u8 *p = skb_header_pointer(skb, 0, len, copy);
	struct wr_arrival a __uninitialized;

	/* The address comes first: a replayed capture may hold old stamps. */
	if (unlikely(rx->first_mac != U64_MAX) &&
	    wr_frame_is_to(skb, rx->first_mac, rx->last_mac)) {
		wr_rx_add_unstamped(rx, skb);
		/* Under another device, it is the sink that decides. */
		return rx->tap.func || skb->pkt_type == PACKET_OTHERHOST ||
		       !wr_frame_is_for_host(skb);
	}
	if (!p || !wr_stamp_find(p, p + len, ntohs(skb->protocol), &a.stamp))
		return wr_rx_add_other(rx, skb, p, len);
	a.skb = skb;
	a.head = p;
	if (unlikely(skb_is_gso(skb)))
		wr_rx_add_joined(rx, &a);
	else
		__wr_rx_add_frame(rx, &a, skb->len, wr_verify(rx, &a, len));
	return true;
}

/* The handler has a copy of its own. */
static noinline bool wr_rx_count(struct wr_rx *rx, const struct sk_buff *skb)
{
	return __wr_rx_count(rx, skb);
}

static rx_handler_result_t wr_rx_handle(struct sk_buff **pskb)
{
	struct sk_buff *skb = *pskb;

	if (skb->pkt_type == PACKET_LOOPBACK ||
	    !__wr_rx_count(rcu_dereference(skb->dev->rx_handler_data), skb))
		return RX_HANDLER_PASS;
	/* Bottom halves are off, so the driver can have the skb straight back. */
	napi_consume_skb(skb, 1);
	return RX_HANDLER_CONSUMED;
}

static int wr_rx_tap(struct sk_buff *skb, struct net_device *dev,
		     struct packet_type *tap, struct net_device *orig_dev)
{
	if (skb->pkt_type != PACKET_LOOPBACK)
		wr_rx_count(container_of(tap, struct wr_rx, tap), skb);
	consume_skb(skb);
	return NET_RX_SUCCESS;
}

static bool wr_rx_is_ours(struct wr_rx *rx, const struct sk_buff *skb)
{
	u32 stream;

	if (wr_frame_is_to(skb, rx->first_mac, rx->last_mac))
		return !wr_frame_is_for_host(skb);
	return wr_frame_stream(skb, &stream) ||
	       wr_frame_is_damaged(skb, wr_rx_expects, rx);
}

bool wr_rx_claim(struct wr_rx *rx, const struct sk_buff *skb)
{
	bool ours;

	rcu_read_lock();
	ours = wr_rx_is_ours(rx, skb);
	if (ours)
		wr_rx_count(rx, skb);
	rcu_read_unlock();
	return ours;
}

/* A tap has seen the frame already, but a handler never will. */
bool wr_rx_intercept(struct wr_rx *rx, const struct sk_buff *skb)
{
	return rx->tap.func ? wr_rx_is_ours(rx, skb) : wr_rx_claim(rx, skb);
}

void wr_rx_add_batch(struct wr_rx *rx, u32 queue, const struct wr_stamp *first,
		     u32 frames, u64 bytes, u64 now)
{
	struct wr_track *track = wr_rx_track(rx, first->stream, queue);

	if (likely(track))
		wr_track_add_batch(track, *first, frames, bytes, now);
	else
		this_cpu_add(rx->cpu->counts.untracked, frames);
}

struct wr_rx *wr_rx_alloc(struct wr_run *run, u32 tracks, u32 reference_bytes,
			  struct netlink_ext_ack *extack)
{
	struct wr_rx *rx = kzalloc(sizeof(*rx), GFP_KERNEL_ACCOUNT);

	if (!rx)
		return NULL;
	spin_lock_init(&rx->lock);
	rx->port.run = run;
	rx->max_tracks = tracks;
	rx->slots = wr_run_alloc(run, tracks * sizeof(*rx->slots), extack);
	rx->cpu = alloc_percpu_gfp(struct wr_rx_cpu, GFP_KERNEL_ACCOUNT);
	rx->reference = wr_run_alloc(
		run, sizeof(*rx->reference) + reference_bytes, extack);
	if (rx->reference)
		rx->reference->size = reference_bytes;
	if (rx->slots && rx->cpu && rx->reference)
		return rx;
	wr_rx_free(rx);
	return NULL;
}

/*
 * A device has one handler, which a bridge or bond may have taken, and a VLAN
 * device takes its frames before the handler is called. A tap sees them all,
 * and the sink then drops ours.
 */
static void wr_rx_attach(struct wr_rx *rx)
{
	struct net_device *dev = rx->port.dev;

	if (!netdev_has_any_upper_dev(dev) &&
	    !netdev_rx_handler_register(dev, wr_rx_handle, rx))
		return;
	rx->tap.type = htons(ETH_P_ALL);
	rx->tap.dev = dev;
	rx->tap.func = wr_rx_tap;
	rx->tap.ignore_outgoing = true;
	dev_add_pack(&rx->tap);
}

int wr_rx_add(struct wr_rx *rx, struct netlink_ext_ack *extack)
{
	struct wr_run *run = rx->port.run;
	struct wr_sink *sink;
	int err;

	rtnl_lock();
	sink = wr_sink_get(rx->port.dev);
	err = PTR_ERR_OR_ZERO(sink);
	if (err == -EOPNOTSUPP)
		NL_SET_ERR_MSG(
			extack,
			"a port under another device needs CONFIG_NETFILTER_INGRESS");
	cpus_read_lock();
	mutex_lock(&wr_lock);
	if (!err && run->nr_receivers == WIRERATE_MAX_RECEIVERS) {
		NL_SET_ERR_MSG(extack, "too many receivers in the run");
		err = -E2BIG;
	}
	err = err ?: wr_port_claim(&rx->port, extack);
	if (!err && rx->queue) {
		err = wr_rxq_start(rx->queue, extack);
		if (err)
			list_del(&rx->port.node);
	}
	if (!err) {
		list_add_tail(&rx->node, &run->receivers);
		run->nr_receivers++;
		wr_rx_attach(rx);
		wr_sink_attach(sink, rx);
	}
	mutex_unlock(&wr_lock);
	cpus_read_unlock();
	wr_sinks_update();
	rtnl_unlock();
	return err;
}

/* Both calls wait for frames in the hook, so the counts are then final. */
void wr_rx_detach(struct wr_rx *rx)
{
	if (rx->queue)
		wr_rxq_release(rx->queue);
	wr_sink_detach(rx->sink);
	if (rx->tap.func)
		dev_remove_pack(&rx->tap);
	else
		netdev_rx_handler_unregister(rx->port.dev);
	wr_port_put(&rx->port);
}

void wr_rx_free(struct wr_rx *rx)
{
	if (rx->queue)
		wr_rxq_release(rx->queue);
	kvfree(rx->queue);
	wr_port_put(&rx->port);
	free_percpu(rx->cpu);
	if (rx->slots)
		wr_run_refund(rx->port.run,
			      rx->max_tracks * sizeof(*rx->slots));
	kvfree(rx->slots);
	if (rx->reference)
		wr_run_refund(rx->port.run,
			      sizeof(*rx->reference) + rx->reference->size);
	kvfree(rx->reference);
	kfree(rx);
}

struct wr_rx_counts wr_rx_totals(const struct wr_rx *rx)
{
	struct wr_rx_counts sum = {};
	int cpu;

	for_each_possible_cpu(cpu) {
		const struct wr_rx_counts *c =
			&per_cpu_ptr(rx->cpu, cpu)->counts;

		sum.other += READ_ONCE(c->other);
		sum.untracked += READ_ONCE(c->untracked);
		sum.corrupt += READ_ONCE(c->corrupt);
	}
	return sum;
}
