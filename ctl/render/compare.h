/* SPDX-License-Identifier: GPL-2.0 */
#ifndef WR_RENDER_COMPARE_H
#define WR_RENDER_COMPARE_H

#include "render/file.h"

render_fn render_compare, render_compare_progress;

#endif
