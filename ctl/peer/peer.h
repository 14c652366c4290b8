/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The client's side of a session with "wirerate serve". While a peer is open a
 * thread sends heartbeats, which hold the far end's lease: if this process
 * dies or stops, or the path is cut, the far end cleans up and exits.
 */
#ifndef WR_PEER_H
#define WR_PEER_H

#include "peer/message.h"

/* Enough for any request that does not itself wait. */
#define PEER_TIMEOUT_NS (10 * NSEC_PER_SEC)

struct peer;

/*
 * Runs "ssh HOST wirerate serve --stdio", or @rsh in place of ssh. @host comes
 * from target_parse(); when it is empty, this program is run here instead.
 */
int peer_spawn(const char *host, const char *rsh, struct peer **peer);
/* Takes over @fd, which is connected to a listening server called @name. */
int peer_adopt(int fd, const char *name, struct peer **peer);
/* Ends the session and gives the far end time to clean up. Accepts NULL. */
void peer_close(struct peer *peer);

/*
 * Takes over @request, which may be NULL, and waits for the answer. The caller
 * puts @reply, if it asks for one; that is NULL only if none came, since a
 * failure may come with figures. The far end's error comes back as its own
 * kind, with the peer's name in front. A lost peer fails every later call.
 */
int peer_call(struct peer *peer, const char *op, json_object *request,
	      u64 timeout_ns, json_object **reply);
bool peer_lost(const struct peer *peer);

#endif
