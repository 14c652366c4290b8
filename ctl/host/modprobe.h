/* SPDX-License-Identifier: GPL-2.0 */
#ifndef WR_MODPROBE_H
#define WR_MODPROBE_H

#include "cli/error.h"

/* Loads the installed module, or says why that cannot be done. */
int modprobe(void);

#endif
