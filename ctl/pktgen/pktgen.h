/* SPDX-License-Identifier: GPL-2.0 */
/* Turns settings for the kernel's pktgen into a profile. Nothing is run. */
#ifndef WR_PKTGEN_H
#define WR_PKTGEN_H

#include "cli/error.h"
#include "result.h"

/*
 * read.c: fills @devices with an object for each of pktgen's devices, which
 * maps a setting's name to { text, line }. Flags are named "flag NAME". What
 * cannot be read goes to pktgen_skip().
 */
int pktgen_read(FILE *file, json_object *devices, json_object *result);

/* convert.c: fills @spec, as traffic/traffic.h has it, and uses up @dev. */
int pktgen_convert(json_object *dev, json_object *spec, json_object *result);
/* Adds to the "skipped" of @result. */
void pktgen_skip(json_object *result, u64 line, const char *setting,
		 const char *why);

/* import.c: sets the "profile" of @result, as one text, and its "skipped". */
int pktgen_import(FILE *file, json_object *result);

#endif
