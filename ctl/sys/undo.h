/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Changes that would outlive the process. Each old value is first written to a
 * file under /run/wirerate, which its owner keeps locked. A file that nobody
 * has locked was left by a process that was killed.
 */
#ifndef WR_UNDO_H
#define WR_UNDO_H

#include "sys/port.h"

/* Deals the port's interrupts out to @cpus, in order, until undo_own(). */
int undo_steer_irqs(const struct port *port, const struct list *cpus);
/*
 * Notes the port's flow control, until undo_own(). Meanwhile undo_pause() puts
 * it back, as often as a reset loses it.
 */
int undo_keep_pause(const struct port *port);
void undo_pause(const struct port *port);
/* Puts back all that this process changed. */
void undo_own(void);
/* Puts back what killed processes left, if we have the right to. */
void undo_abandoned(void);

#endif
