/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a flood on one link would disturb in this thread's namespace. Frames
 * flood every link under it, and a link is exposed if it lies on a flooded one.
 */
#ifndef WR_SYS_EXPOSURE_H
#define WR_SYS_EXPOSURE_H

#include "sys/route.h"

struct exposure {
	struct netdevs links; /* by ifindex */
	/* The first exposed link that anything depends on, and what does. */
	const struct netdev *victim;
	char load[256];
};

/* Functions return 0 or a negated errno. Free it even after a failure. */
int exposure_map(struct exposure *e, int top);
/* The link with this index if it is exposed, or NULL. */
const struct netdev *exposed(const struct exposure *e, int ifindex);
/* Sets the link that is in use, and what uses it, unless there is one already. */
__printf(3, 4) void exposure_note(struct exposure *e, const struct netdev *link,
				  const char *fmt, ...);

static inline void exposure_free(struct exposure *e)
{
	netdevs_free(&e->links);
}

static inline bool flooded(const struct netdev *link)
{
	return link->via == link;
}

/* dependents.c: notes a default route, or another program's connection. */
int find_dependents(struct exposure *e);
/* Its name, if process @pid is not wirerate. */
bool other_program(int pid, char name[32]);

#endif
