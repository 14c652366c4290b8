/* SPDX-License-Identifier: GPL-2.0 */
/* Tells our frames from the host's, off the receiver's fast path. */
#ifndef WR_STRAY_H
#define WR_STRAY_H

#include <linux/etherdevice.h>

static inline bool wr_frame_is_to(const struct sk_buff *skb, u64 first_mac,
				  u64 last_mac)
{
	u64 mac = ether_addr_to_u64(eth_hdr(skb)->h_dest);

	return mac >= first_mac && mac <= last_mac;
}

/* Returns whether the frame has a stamp. */
bool wr_frame_stream(const struct sk_buff *skb, u32 *stream);
/* Whether a frame with no stamp has the remains of one, of an expected stream. */
bool wr_frame_is_damaged(const struct sk_buff *skb,
			 bool (*expects)(void *arg, u32 stream), void *arg);
/* Whether the host needs a frame that is ours only by its MAC address. */
bool wr_frame_is_for_host(const struct sk_buff *skb);
/* Such a tunnel puts a sound stamp where a damaged frame of IPv6 would have it. */
bool wr_frame_is_ip_in_ip(const struct sk_buff *skb);

#endif
