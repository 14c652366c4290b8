/* SPDX-License-Identifier: GPL-2.0 */
/* Joins the figures of a test's two ends. Pure. */
#ifndef WR_TCP_SUMMARY_H
#define WR_TCP_SUMMARY_H

#include "tcp/test.h"

/*
 * Sets the rates, flows[], near and far of @o for an interval or a whole test.
 * Takes over both @ends, of which the far one may be NULL.
 */
void tcp_summarize(json_object *o, const struct tcp_test *test,
		   json_object *ends[2]);
/* Adds ceilings to a summary; @link_bps is 0 to believe the ports. */
void tcp_set_ceilings(json_object *tcp, const struct tcp_test *test,
		      double link_bps);
/* Adds to @result the warnings that its "tcp" calls for. */
void tcp_warn(json_object *result);

#endif
