/* SPDX-License-Identifier: GPL-2.0 */
/* Joins the figures of a test's two ends. Pure. */
#ifndef WR_TCP_SUMMARY_H
#define WR_TCP_SUMMARY_H

#include "tcp/tcp.h"

/* Sets the rates and the flows from the two sides, of which the far may be unknown. */
void tcp_summarize(struct tcp_span *span, const struct tcp_test *test);
/* Adds ceilings to a summary; @link_bps is 0 to believe the ports. */
void tcp_set_ceilings(struct tcp_result *tcp, double link_bps);
void tcp_warn(const struct tcp_result *tcp, struct line_array *warnings);

#endif
