/* SPDX-License-Identifier: GPL-2.0 */
/* Turns settings for the kernel's pktgen into a profile. Nothing is run. */
#ifndef WR_PKTGEN_H
#define WR_PKTGEN_H

#include "base/format.h"
#include "base/lines.h"
#include "model/model.h"

#define THREAD_FILE "kpktgend_"

struct reader {
	struct lines lines;
	struct import *result;
	struct pktgen_device_array devices;
	char *current; /* the device that was last added or set, or NULL */
	bool started;
};

/* script.c: reads up to the end, or up to a report, whose first line is @line. */
int script_read(struct reader *r, char **line);
/* report.c: reads from @line to the end. */
int reports_read(struct reader *r, char *line);
bool is_report_start(const char *line);

/* settings.c: takes @command as written to pktgen's @file, which is "" if unknown. */
int reader_write(struct reader *r, const char *file, char *command);
/* Finds or adds the device. */
int reader_device(struct reader *r, const char *name,
		  struct pktgen_device **dev);
/* The @value of "flag" is a list of flags. */
int reader_set(struct reader *r, struct pktgen_device *dev, const char *key,
	       char *value);
bool is_pktgen_command(const char *text);

/* convert.c: turns settings into send's options, and leaves only the others. */
int pktgen_convert(struct pktgen_device *dev, struct import *result);
void pktgen_skip(struct import *result, unsigned int line, const char *setting,
		 const char *why);
#define reader_skip(r, ...) \
	pktgen_skip((r)->result, (r)->lines.number, __VA_ARGS__)

int pktgen_import(FILE *file, struct import *result);

#endif
