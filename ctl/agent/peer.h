/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The client's side of a session with "wirerate serve". While a peer is open a
 * thread sends heartbeats, which hold the far end's lease: if this process
 * dies or stops, or the path is cut, the far end cleans up and exits.
 */
#ifndef WR_PEER_H
#define WR_PEER_H

#include "agent/session.h"
#include "agent/shell.h"

struct peer;

/*
 * Runs "ssh HOST wirerate serve --stdio", or as @login says. @host comes
 * from target_parse(); when it is empty, this program is run here instead.
 */
int peer_spawn(const char *host, const struct login *login, struct peer **peer);
/* Takes over @fd, and the @shell behind it, which is all zeros for a listening server. */
int peer_open(int fd, const char *name, const struct shell *shell,
	      struct peer **opened);
/* Ends the session and gives the far end time to clean up. Accepts NULL. */
void peer_close(struct peer *peer);

/* As host_call(). The far end's error has the peer's name in front. */
int peer_call(struct peer *peer, const struct op *op, const void *request,
	      void *reply);
void peer_watch(struct peer *peer, activity_fn *sample, void *arg);
bool peer_lost(const struct peer *peer);

#endif
