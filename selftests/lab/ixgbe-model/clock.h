/* SPDX-License-Identifier: GPL-2.0 */
/* The guest's time, which all ports share. */
#ifndef CLOCK_H
#define CLOCK_H

#include "qemu.h"

/* Takes instructions a nanosecond. Returns NULL, or what is wrong with @text. */
const char *clock_set_speed(const char *text);
/* Fixes the speed, and gives the guest a timer if it needs one. */
void clock_start(void *device);

/* These are in the guest's nanoseconds. */
int64_t clock_now(void);
void clock_set_alarm(struct opaque *timer, int64_t when);

#endif
