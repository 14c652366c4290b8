/* SPDX-License-Identifier: GPL-2.0 */
/* Checks a stamped skb: against what was sent if that is known, else by its checksums. */
#ifndef WR_VERIFY_H
#define WR_VERIFY_H

#include <linux/skbuff.h>
#include <wirerate/compare.h>

/* A frame in an skb, or one of several that GRO has joined there. */
struct wr_arrival {
	const struct sk_buff *skb;
	const u8 *head; /* what follows the Ethernet header, as far as the stamp's end */
	struct wr_stamp stamp; /* found in @head */
	struct wr_source *source; /* set by the check; NULL if it is not known */
};

struct wr_rx;

/* @head has the skb's first @head_len bytes. */
enum wr_check wr_verify(struct wr_rx *rx, struct wr_arrival *a, u32 head_len);
/*
 * The payload of this frame is the @len bytes from @at. Joined frames have the same
 * headers, so @headers keeps the verdict on them; it starts as WR_UNCHECKED.
 */
enum wr_check wr_verify_joined(struct wr_rx *rx, struct wr_arrival *a, u32 at,
			       u32 len, enum wr_check *headers);
/* For a frame with no stamp: whether it has the headers of a stream that we expect. */
bool wr_verify_headers(struct wr_rx *rx, const struct wr_arrival *a,
		       u32 head_len);

#endif
