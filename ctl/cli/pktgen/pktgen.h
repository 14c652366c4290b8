/* SPDX-License-Identifier: GPL-2.0 */
/* Turns settings for the kernel's pktgen into a profile. Nothing is run. */
#ifndef WR_PKTGEN_H
#define WR_PKTGEN_H

#include "base/error.h"
#include "model/model.h"

#define PKTGEN_DEVICES_MAX 256

/* Each setting has its line. Flags are named "flag NAME". */
struct pktgen_devices {
	unsigned int n;
	struct pktgen_device {
		char *name;
		struct pair_array settings, options;
	} device[PKTGEN_DEVICES_MAX];
};

/* read.c: fills in the settings. What cannot be read goes to pktgen_skip(). */
int pktgen_read(FILE *file, struct pktgen_devices *devices,
		struct import *result);
/* convert.c: turns settings into send's options, and leaves only the others. */
int pktgen_convert(struct pktgen_device *dev, struct import *result);
void pktgen_skip(struct import *result, unsigned int line, const char *setting,
		 const char *why);
int pktgen_import(FILE *file, struct import *result);

#endif
