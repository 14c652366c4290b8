/* SPDX-License-Identifier: GPL-2.0 */
/* From traffic, or a capture, to the templates and fields that the module takes. */
#ifndef WR_RAW_FRAMES_H
#define WR_RAW_FRAMES_H

#include "model/traffic.h"
#include "sys/module.h"

/* template.c: the sizes, with FCS, that hold the headers of @traffic and suit @mtu. */
int frames_bounds(const struct traffic *traffic, u32 mtu, u32 *shortest,
		  u32 *longest);

/* frameset.c */
/* Refuses another frame, or file of them, of @bytes that the run cannot hold. */
int frameset_check(const struct frameset *frameset, u64 bytes);
/* Points @frame at @len new zeros. */
int frameset_append(struct frameset *frameset, u32 len, u8 **frame);
void frameset_free(struct frameset *frameset);

/* template.c: fills @sender's set and layout. @traffic has both MAC addresses. */
int frames_build(const struct traffic *traffic, const char *dev, u32 mtu,
		 struct module_sender *sender);

struct sender;
/* replay.c: the same from a capture, which keeps an address that @traffic lacks. */
int frames_replay(struct traffic *traffic, struct sender *sender);
/* Refuses frames that no port could send. */
int frames_check(const struct traffic *traffic, const char *dev);

#endif
