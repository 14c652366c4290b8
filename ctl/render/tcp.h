/* SPDX-License-Identifier: GPL-2.0 */
/* TCP results as text. */
#ifndef WR_RENDER_TCP_H
#define WR_RENDER_TCP_H

#include "render/file.h"
#include "render/text.h"

/* Of a whole document: that of "tcp", and that of "sockets". */
render_fn render_tcp, render_sockets;
/* Of a "sweep" object. */
render_fn render_tcp_sweep;
/* Lines of progress. */
render_fn render_tcp_interval, render_tcp_point, render_sockets_interval;
/* The row for the busiest core of a "load" object. */
render_fn render_busiest;

/* The rows for the statistics of a socket that @sends, @receives, or both. */
void render_socket(FILE *out, json_object *socket, bool sends, bool receives);

#endif
