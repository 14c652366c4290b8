// SPDX-License-Identifier: GPL-2.0
#include <sys/ioctl.h>

#include <linux/sock_diag.h>
#include <linux/tcp.h>

#include "sys/load.h"

#define PERIOD_MIN_NS (10 * NSEC_PER_MSEC)
/* The kernel times an ACK by its tick, which is at most this long. */
#define TICK_MS 10
#define PERIOD_PER_SOCKET_NS (250 * NSEC_PER_USEC)

/* The kernel's struct, with what kernels have added since our oldest header. */
union info {
	struct tcp_info known;
	struct {
		u8 older[offsetof(struct tcp_info, tcpi_snd_wnd) + sizeof(u32)];
		u32 rcv_wnd, rehash;
		u16 total_rto;
	} newer;
};

/*
 * How samples combine over a span: the increase, the last, the mean, the least, or the
 * last as a flag.
 */
enum rule {
	GAIN,
	LAST,
	MEAN,
	LEAST,
	FLAG
};

#define AT(member)                              \
	.offset = offsetof(union info, member), \
	.size = sizeof(((union info *)0)->member)
#define AS(member) offsetof(struct socket_stats, member)
#define INFO(name) AT(known.tcpi_##name)
#define MEMINFO(name) \
	.offset = SK_MEMINFO_##name * sizeof(u32), .size = 4, .meminfo = true

/* Those with no place in the kernel's data are worked out by derive(). */
static const struct figure {
	size_t member;
	enum rule rule;
	bool meminfo;
	size_t offset, size;
	double scale; /* into the key's unit; 0 for none */
} figures[] = {
	{ AS(observed_ns), GAIN },
	{ AS(app_limited_percent), MEAN },
	{ AS(sndbuf_full_percent), MEAN },
	{ AS(unread_bytes), MEAN },
	{ AS(timestamps), FLAG },
	{ AS(sack), FLAG },
	{ AS(ecn), FLAG },
	{ AS(window_scale), LAST },
	{ AS(in_flight_segments), MEAN },
	{ AS(data_segments_in), GAIN, INFO(data_segs_in) },
	{ AS(rtt_ns), MEAN, INFO(rtt), .scale = 1000 },
	{ AS(rtt_variation_ns), MEAN, INFO(rttvar), .scale = 1000 },
	{ AS(delivery_rate_bps), MEAN, INFO(delivery_rate), .scale = 8 },
	{ AS(stalled_percent), MEAN },
	{ AS(queued_percent), MEAN },
	{ AS(queued_bytes), MEAN, MEMINFO(WMEM_ALLOC) },
	{ AS(ever_acked_bytes), LAST, INFO(bytes_acked) },
	{ AS(needless_retransmits), GAIN, INFO(dsack_dups) },
	{ AS(reorderings), GAIN, INFO(reord_seen) },
	{ AS(mss_bytes), LAST, INFO(snd_mss) },
	{ AS(path_mtu_bytes), LAST, INFO(pmtu) },
	{ AS(rtt_min_ns), LEAST, INFO(min_rtt), .scale = 1000 },
	{ AS(cwnd_segments), MEAN, INFO(snd_cwnd) },
	{ AS(ssthresh_segments), LAST, INFO(snd_ssthresh) },
	{ AS(peer_window_bytes), MEAN, INFO(snd_wnd) },
	{ AS(receive_window_bytes), MEAN, AT(newer.rcv_wnd) },
	{ AS(rcv_ssthresh_bytes), LAST, INFO(rcv_ssthresh) },
	{ AS(rcv_space_bytes), LAST, INFO(rcv_space) },
	{ AS(unsent_bytes), MEAN, INFO(notsent_bytes) },
	{ AS(busy_ns), GAIN, INFO(busy_time), .scale = 1000 },
	{ AS(rwnd_limited_ns), GAIN, INFO(rwnd_limited), .scale = 1000 },
	{ AS(sndbuf_limited_ns), GAIN, INFO(sndbuf_limited), .scale = 1000 },
	{ AS(transmitted_bytes), GAIN, INFO(bytes_sent) },
	{ AS(resent_bytes), GAIN, INFO(bytes_retrans) },
	{ AS(acked_bytes), GAIN, INFO(bytes_acked) },
	{ AS(arrived_bytes), GAIN, INFO(bytes_received) },
	{ AS(retransmits), GAIN, INFO(total_retrans) },
	{ AS(timeouts), GAIN, AT(newer.total_rto) },
	{ AS(segments_out), GAIN, INFO(segs_out) },
	{ AS(segments_in), GAIN, INFO(segs_in) },
	{ AS(data_segments_out), GAIN, INFO(data_segs_out) },
	{ AS(out_of_order_segments), GAIN, INFO(rcv_ooopack) },
	{ AS(sndbuf_bytes), LAST, MEMINFO(SNDBUF) },
	{ AS(sndbuf_used_bytes), MEAN, MEMINFO(WMEM_QUEUED) },
	{ AS(rcvbuf_bytes), LAST, MEMINFO(RCVBUF) },
	{ AS(rcvbuf_used_bytes), MEAN, MEMINFO(RMEM_ALLOC) },
	{ AS(drops), GAIN, MEMINFO(DROPS) },
};

_Static_assert(ARRAY_SIZE(figures) == SOCK_FIGURES, "one value a figure");

static double extract(const struct figure *f, const struct sock_raw *raw)
{
	size_t len = f->meminfo ? raw->meminfo_len : raw->info_len;
	const u8 *data = f->meminfo ? raw->meminfo : raw->info;
	union {
		u16 u16;
		u32 u32;
		u64 u64;
	} v;

	if (!f->size || f->offset + f->size > len)
		return NAN;
	memcpy(&v, data + f->offset, f->size);
	if (f->size != sizeof(u32))
		return f->size == sizeof(u16) ? v.u16 : (double)v.u64;
	/* The kernel uses this value for a threshold or an RTT that it has yet to learn. */
	return f->rule != GAIN && v.u32 >= INT32_MAX ? NAN : (double)v.u32;
}

/*
 * An upper bound on the out-of-order bytes queued, which the kernel does not report:
 * receive memory less unread bytes. If the adapter joins segments without counting them,
 * only this bound applies, so unread bytes count twice to allow for their overhead.
 */
static double held_bytes(const struct socket_stats *s,
			 const struct tcp_info *info)
{
	bool counted = (u64)info->tcpi_data_segs_in * info->tcpi_rcv_mss >=
		       info->tcpi_bytes_received;

	if (!info->tcpi_rcv_ooopack)
		return 0;
	return fmax(s->rcvbuf_used_bytes - (counted ? 1 : 2) * s->unread_bytes,
		    0);
}

/*
 * Whether the sender is application-limited now. The kernel's flag can be stale: it
 * describes the moment of the best delivery rate.
 */
static bool out_of_data(const struct tcp_info *info, double in_flight)
{
	return info->tcpi_notsent_bytes < info->tcpi_snd_mss &&
	       info->tcpi_lost <= info->tcpi_retrans &&
	       in_flight < info->tcpi_snd_cwnd;
}

/* Whether ACKs are overdue. While data flows, they come at least once a round trip. */
static bool is_stalled(const struct tcp_info *info)
{
	return info->tcpi_unacked &&
	       info->tcpi_last_ack_recv > 1.5e-3 * info->tcpi_rtt + TICK_MS;
}

static void derive(const struct sock_raw *raw, struct sock_sample *sample)
{
	struct socket_stats *s = &sample->stats;
	struct tcp_info info = {};

	s->observed_ns = (double)raw->at_ns;
	s->unread_bytes = raw->unread_bytes;
	/* Writers are woken only once a third is free, so this is "full". */
	if (known(s->sndbuf_used_bytes + s->sndbuf_bytes))
		s->sndbuf_full_percent =
			3 * s->sndbuf_used_bytes >= 2 * s->sndbuf_bytes ? 100 :
									  0;
	if (raw->info_len < offsetof(struct tcp_info, tcpi_rto))
		return;
	memcpy(&info, raw->info, MIN(raw->info_len, sizeof(info)));
	s->stalled_percent = 100 * is_stalled(&info);
	if (known(s->queued_bytes))
		s->queued_percent = s->queued_bytes > info.tcpi_snd_mss ? 100 :
									  0;
	s->timestamps = maybe(info.tcpi_options & TCPI_OPT_TIMESTAMPS);
	s->sack = maybe(info.tcpi_options & TCPI_OPT_SACK);
	s->ecn = maybe(info.tcpi_options & TCPI_OPT_ECN);
	s->window_scale = info.tcpi_rcv_wscale;
	s->in_flight_segments = (double)info.tcpi_unacked - info.tcpi_sacked -
				info.tcpi_lost + info.tcpi_retrans;
	/* Until the kernel has measured these, it gives zero or a default. */
	if (!info.tcpi_rtt) {
		s->rtt_ns = NAN;
		s->rtt_variation_ns = NAN;
	}
	if (!info.tcpi_delivery_rate)
		s->delivery_rate_bps = NAN;
	sample->sacked_bytes = (double)info.tcpi_sacked * info.tcpi_snd_mss;
	sample->held_bytes = held_bytes(s, &info);
	sample->segment_bytes = info.tcpi_rcv_mss;
	if (raw->info_len > offsetof(struct tcp_info, tcpi_notsent_bytes))
		s->app_limited_percent =
			100 * out_of_data(&info, s->in_flight_segments);
}

void sock_decode(const struct sock_raw *raw, struct sock_sample *sample)
{
	*sample = (struct sock_sample){};
	for (size_t i = 0; i < SOCK_FIGURES; i++)
		if (figures[i].rule != FLAG)
			FIGURE_AT(&sample->stats, figures[i].member) =
				extract(&figures[i], raw);
	derive(raw, sample);
}

static size_t fetch(int fd, int level, int name, void *data, socklen_t len)
{
	return getsockopt(fd, level, name, data, &len) ? 0 : len;
}

void sock_read(int fd, struct sock_sample *sample)
{
	u32 meminfo[SK_MEMINFO_VARS];
	union info info;
	int unread;
	struct sock_raw raw = {
		.info = &info,
		.meminfo = meminfo,
		.at_ns = now_ns(),
	};

	/*
	 * Memory is read before TCP_INFO, so that out-of-order data delivered in between
	 * is still seen.
	 */
	raw.meminfo_len =
		fetch(fd, SOL_SOCKET, SO_MEMINFO, meminfo, sizeof(meminfo));
	raw.unread_bytes = ioctl(fd, FIONREAD, &unread) ? NAN : (double)unread;
	raw.info_len = fetch(fd, IPPROTO_TCP, TCP_INFO, &info, sizeof(info));
	sock_decode(&raw, sample);
}

static void accumulate(struct sock_totals *totals, size_t i, double sum,
		       double count)
{
	if (isnan(sum) || !count)
		return;
	if (figures[i].rule == LEAST && totals->count[i])
		sum = MIN(sum - totals->sum[i], 0);
	totals->sum[i] += sum;
	totals->count[i] += count;
}

static double value_of(const struct figure *f, const struct sock_sample *sample)
{
	const struct maybe *flag =
		(const void *)((const char *)&sample->stats + f->member);

	if (f->rule != FLAG)
		return FIGURE_AT(&sample->stats, f->member);
	return ratio(flag->yes, flag->yes + flag->no);
}

void totals_add(struct sock_totals *totals, const struct sock_sample *before,
		const struct sock_sample *now)
{
	if (before && !totals->samples)
		totals->held_at_start = before->held_bytes;
	if (before)
		totals->sacked_gain += now->sacked_bytes - before->sacked_bytes;
	totals->samples++;
	for (size_t i = 0; i < SOCK_FIGURES; i++) {
		const struct figure *f = &figures[i];
		double value = value_of(f, now);

		if (isnan(value) || (f->member == AS(observed_ns) && !before))
			continue;
		if (f->rule == GAIN && before)
			value -= value_of(f, before);
		if (value < 0)
			value = f->size < 8 ? value + exp2(8.0 * f->size) : 0;
		if (f->rule == LAST || f->rule == FLAG) {
			totals->sum[i] = 0;
			totals->count[i] = 0;
		}
		accumulate(totals, i, value * (f->scale ?: 1), 1);
		if (f->member == AS(data_segments_in))
			totals->carried_bytes += value * now->segment_bytes;
	}
}

void totals_merge(struct sock_totals *to, const struct sock_totals *from,
		  u64 times)
{
	double n = (double)times;

	to->samples += from->samples;
	to->sacked_gain += n * from->sacked_gain;
	to->held_at_start += n * from->held_at_start;
	to->carried_bytes += n * from->carried_bytes;
	for (size_t i = 0; i < SOCK_FIGURES; i++)
		accumulate(to, i,
			   (figures[i].rule == LEAST ? 1 : n) * from->sum[i],
			   n * from->count[i]);
}

/* The timers advance in jiffies, and so may overshoot a short span. */
static double share_of(const struct socket_stats *s, double timer_ns)
{
	double share = ratio(timer_ns, s->observed_ns);

	return share > 1 ? 100 : round(1e4 * share) / 100;
}

/*
 * Subtracts bytes that crossed before the span but were counted in it. On receive, that
 * is the excess over what its segments could carry, up to the out-of-order bytes held at
 * its start, since an adapter that joins segments may undercount them.
 */
static void set_fresh(struct socket_stats *s, const struct sock_totals *totals)
{
	s->fresh_acked_bytes =
		s->acked_bytes -
		fmin(fmax(-totals->sacked_gain, 0), s->acked_bytes);
	s->fresh_arrived_bytes =
		s->arrived_bytes -
		fmin(fmax(s->arrived_bytes - totals->carried_bytes, 0),
		     totals->held_at_start);
}

void totals_report(struct socket_stats *s, const struct sock_totals *totals)
{
	s->samples = (double)totals->samples;
	for (size_t i = 0; i < SOCK_FIGURES; i++) {
		const struct figure *f = &figures[i];
		double mean = ratio(totals->sum[i], totals->count[i]);
		void *to = (char *)s + f->member;

		if (!totals->count[i])
			continue;
		if (f->rule == FLAG)
			*(struct maybe *)to = maybe(mean >= 0.5);
		else if (f->rule == GAIN || f->rule == LEAST)
			*(double *)to = totals->sum[i];
		else
			*(double *)to = round(100 * mean) / 100;
	}
	s->acks_out = s->segments_out - s->data_segments_out;
	set_fresh(s, totals);
	s->busy_percent = share_of(s, s->busy_ns);
	s->rwnd_limited_percent = share_of(s, s->rwnd_limited_ns);
	s->sndbuf_limited_percent = share_of(s, s->sndbuf_limited_ns);
}

u64 sock_period_ns(size_t sockets)
{
	return MAX(PERIOD_MIN_NS, sockets * PERIOD_PER_SOCKET_NS);
}
