/* SPDX-License-Identifier: GPL-2.0 */
#ifndef WR_TCP_IPERF3_H
#define WR_TCP_IPERF3_H

#include "tcp/test.h"

/* Refuses a test that iperf3's protocol cannot express. */
int iperf3_check(const struct tcp_test *test);
/* Turns the JSON text of a server's results into the far end's figures. */
int iperf3_decode(const void *text, size_t len, const struct tcp_test *test,
		  json_object **figures);

#endif
