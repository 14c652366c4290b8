/* SPDX-License-Identifier: GPL-2.0 */
/* Small files and folders of /sys and /proc, named by a format. */
#ifndef WR_SYSFS_H
#define WR_SYSFS_H

#include "base/util.h"

#define SYSFS_PCI "/sys/bus/pci/devices"

/* The first line, without its newline. False if it is absent or too long. */
__printf(3, 4) bool sysfs_line(char *line, size_t size, const char *fmt, ...);
/* -1 unless the file holds one number that is not negative. */
__printf(1, 2) int sysfs_number(const char *fmt, ...);
/* The number on the line that starts with @name and a space, or NAN. */
__printf(2, 3) double sysfs_field(const char *name, const char *fmt, ...);
/* Returns 0 or a negated errno. */
__printf(2, 3) int sysfs_write(const char *text, const char *fmt, ...);
/*
 * Counts a folder's entries named @prefix and a number, and stores the lowest
 * @max of those numbers in order.
 */
__printf(4, 5) unsigned int sysfs_numbered(const char *prefix, int *numbers,
					   unsigned int max, const char *fmt,
					   ...);

#endif
