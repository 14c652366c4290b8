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

/* The figure at @path of @o, with its unit. */
#define BPS(o, path) fmt_si(res_num(o, path), "b/s").s
#define BYTES(o, path) fmt_bytes(round(res_num(o, path))).s
#define COUNT(o, path) fmt_count(res_num(o, path)).s
#define NS(o, path) fmt_ns(res_num(o, path)).s
#define PERCENT(o, path) fmt_percent(res_num(o, path)).s

#endif
