/* SPDX-License-Identifier: GPL-2.0 */
#ifndef WR_COMMANDS_H
#define WR_COMMANDS_H

#include "cli/command.h"

extern const struct command cmd_serve;

#endif
