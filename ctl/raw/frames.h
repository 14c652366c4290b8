/* SPDX-License-Identifier: GPL-2.0 */
/* From traffic, or a capture, to the templates and fields that the module takes. */
#ifndef WR_RAW_FRAMES_H
#define WR_RAW_FRAMES_H

#include "model/traffic.h"
#include "sys/module.h"

/* frame.c: the sizes, with FCS, that hold the headers of @traffic and suit @mtu. */
int frames_bounds(const struct traffic *traffic, u32 mtu, u32 *shortest,
		  u32 *longest);

/* frameset.c */
/* Refuses another frame, or file of them, of @bytes that the run cannot hold. */
int frameset_check(const struct frameset *frameset, u64 bytes);
/* Points @frame at @len new zeros. */
int frameset_append(struct frameset *frameset, u32 len, u8 **frame);
void frameset_free(struct frameset *frameset);

/*
 * frame.c and pcap.c each fill @sender's set and layout. @traffic has both
 * MAC addresses, unless a capture is to keep its own.
 */
int frames_build(const struct traffic *traffic, const char *dev, u32 mtu,
		 struct module_sender *sender);
int frames_replay(const struct traffic *traffic, const char *dev, u32 mtu,
		  struct module_sender *sender);

/* Whether the frames that frames_replay() made for @lender will do for @traffic. */
bool frames_can_share(const struct traffic *traffic,
		      const struct traffic *lender);
/* As frames_replay(), but takes the frames from @set, which is @lender's. */
int frames_share(const struct traffic *traffic, const struct traffic *lender,
		 const struct frameset *frameset, const char *dev, u32 mtu,
		 struct module_sender *sender);

#endif
