/* SPDX-License-Identifier: GPL-2.0 */
#ifndef WR_TCP_OBSERVE_H
#define WR_TCP_OBSERVE_H

#include "result.h"

/*
 * Watches the connections that have @port at either end, or all if it is 0.
 * Sets "sockets", busiest first, "seconds" and "load" in @result.
 */
int tcp_observe(unsigned int port, u64 time_ns, json_object *result);

#endif
