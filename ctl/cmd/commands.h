/* SPDX-License-Identifier: GPL-2.0 */
#ifndef WR_COMMANDS_H
#define WR_COMMANDS_H

#include "cli/command.h"

#define DEFAULT_TIME_NS (10 * NSEC_PER_SEC)

extern const struct command cmd_send, cmd_recv, cmd_status, cmd_stop;
extern const struct command cmd_validate, cmd_import_pktgen;
extern const struct command cmd_inspect, cmd_limits, cmd_report;
extern const struct command cmd_tcp, cmd_serve, cmd_sockets, cmd_compare;

#endif
