/* SPDX-License-Identifier: GPL-2.0 */
#ifndef WR_TCP_FAR_H
#define WR_TCP_FAR_H

#include "peer/session.h"

extern const struct handler tcp_handlers[];

#endif
