/* SPDX-License-Identifier: GPL-2.0 */
/* Turns settings for the kernel's pktgen into a profile. Nothing is run. */
#ifndef WR_PKTGEN_H
#define WR_PKTGEN_H

#include "base/lines.h"
#include "model/model.h"

#define PKTGEN_DEVICES_MAX 256
/* For a command that is known to go to pktgen, but not to which of its files. */
#define UNKNOWN_FILE "$unknown"

/*
 * Each setting has its line. Flags are named "flag NAME". A @rate_line, of one
 * device or of all, may limit the rate and was not carried over.
 */
struct pktgen_devices {
	unsigned int n, rate_line;
	bool needs_running; /* only that would show all the settings */
	struct pktgen_device {
		char *name;
		struct pair_array settings, options;
		unsigned int rate_line;
		bool removed;
	} device[PKTGEN_DEVICES_MAX];
};

struct reader {
	struct lines lines; /* for its line in hand, and whether it has failed */
	struct error error;
	struct pktgen_devices *devices;
	struct import *result;
	char *device; /* the last that was added or set, or NULL */
	unsigned int writes, added;
	bool started;
};

/* read.c: fills in the settings. What cannot be read goes to pktgen_skip(). */
int pktgen_read(FILE *file, struct pktgen_devices *devices,
		struct import *result);
/* script.c: the same for a script, or for bare commands. */
void script_read(struct reader *r, const char *text);

/*
 * settings.c. Takes @text as written to the @file of that name in pktgen's folder,
 * or with "" to the device in hand. Under a @doubt it is only named.
 */
void reader_write(struct reader *r, const char *file, const char *text,
		  const char *doubt);
/* Names what only running the script would carry over. */
void reader_name(struct reader *r, unsigned int line, const char *setting,
		 const char *why);
/* Keeps the first failure, with its line. */
void reader_fail(struct reader *r, int err);
/* Finds or adds it. NULL for one too many, which the next two accept. */
struct pktgen_device *reader_device(struct reader *r, const char *name);
void reader_set(struct reader *r, struct pktgen_device *dev, const char *key,
		const char *text);
void reader_set_flags(struct reader *r, struct pktgen_device *dev, char *names);
void pktgen_device_free(struct pktgen_device *dev);
/* Whether @text starts with one. */
bool is_pktgen_command(const char *text);
/* Where one of the words of @text is a setting with a value, or NULL. */
const char *find_pktgen_setting(const char *text);

/* convert.c: turns settings into send's options, and leaves only the others. */
int pktgen_convert(struct pktgen_device *dev, struct import *result);
void pktgen_skip(struct import *result, unsigned int line, const char *setting,
		 const char *why);
int pktgen_import(FILE *file, struct import *result);

#endif
