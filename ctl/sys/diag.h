/* SPDX-License-Identifier: GPL-2.0 */
/* The connections of this network namespace, through sock_diag. */
#ifndef WR_DIAG_H
#define WR_DIAG_H

#include "sys/address.h"
#include "sys/sockstat.h"

struct diag_socket {
	u64 cookie; /* never reused */
	union address local, remote;
	u32 inode, uid, mark;
	int device; /* the link or VRF that it is tied to, or 0 */
	bool udp;
	char congestion[16];
	struct sock_raw raw; /* valid only during the call */
};

typedef void diag_fn(const struct diag_socket *socket, void *arg);

/* Calls @fn for each TCP one that can still move data. Needs no privilege. */
int diag_dump(diag_fn *fn, void *arg);
/* Also connected UDP, but no statistics. Returns a negated errno, with no message. */
int diag_connections(diag_fn *fn, void *arg);
/* Calls @fn for each socket of each process. Without root, only our own user's show theirs. */
void socket_holders(void (*fn)(u32 inode, int pid, void *arg), void *arg);

#endif
