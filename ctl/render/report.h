/* SPDX-License-Identifier: GPL-2.0 */
#ifndef WR_RENDER_REPORT_H
#define WR_RENDER_REPORT_H

#include "render/file.h"

render_fn render_report;
/* The "changes" of a report on two results. */
render_fn render_changes;
/* Any result, as the command that made it prints it. */
render_fn render_by_command;

#endif
