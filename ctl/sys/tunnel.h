/* SPDX-License-Identifier: GPL-2.0 */
/* The links by which the tunnels of this namespace reach their far ends. */
#ifndef WR_SYS_TUNNEL_H
#define WR_SYS_TUNNEL_H

typedef void underlay_fn(int tunnel, int underlay, void *arg);

/* May name a pair more than once. Returns 0 or a negated errno. */
int tunnel_underlays(underlay_fn *fn, void *arg);

#endif
