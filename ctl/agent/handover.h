/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Data connections that come to a listener's own port. Behind a port forward no
 * other port may be reachable, and behind a NAT pool their address tells nothing.
 * So each starts with its test's key, by which the listener finds the session and
 * hands it the socket, over a channel that the two share.
 */
#ifndef WR_AGENT_HANDOVER_H
#define WR_AGENT_HANDOVER_H

#include "base/error.h"

#define DATA_KEY_LEN 24
/* A key starts with this, and no request does. */
#define DATA_KEY_MARK 'W'

/* Empty for none. */
struct data_key {
	char text[DATA_KEY_LEN + 1];
};

/* The session's side. Makes a secret @key, which replaces the last. */
int handover_begin(int channel, struct data_key *key);
/* Returns the next connection that came with @key, or -1 as accept() does. */
int handover_take(int channel, const struct data_key *key);

/* The listener's side. Sets @key if the session has made a new one. */
void handover_learn(int channel, struct data_key *key);
/* False if the session has no room for it yet. The caller still closes @fd. */
bool handover_give(int channel, const struct data_key *key, int fd);

/* Takes as long for any two, so that its time gives no key away. */
bool data_keys_match(const struct data_key *a, const struct data_key *b);

#endif
