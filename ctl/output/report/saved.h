/* SPDX-License-Identifier: GPL-2.0 */
/* Saved results: reading them, setting two side by side, and adding them up. */
#ifndef WR_REPORT_H
#define WR_REPORT_H

#include "output/render.h"

/* For all the files of one report. */
#define SAVED_BYTES_MAX (128 << 20)
#define SAVED_MEMORY_MAX (1 << 30)
#define SAVED_DEPTH_MAX 24

/* How much of those limits the files loaded so far have used. */
struct report_load {
	size_t bytes, memory, decoded;
	bool skim; /* read only what a row of a batch needs */
};

/* skim.c: where a document stands between two pieces. Start it as zeros. */
struct skim {
	bool in_text, escaped;
	unsigned int depth; /* within a part that is left out */
	size_t key_len;
	char key[32];
};

/* Empties, in place, the lists and objects that a batch does not need. Returns the new length. */
size_t skim_piece(struct skim *skim, char *json, size_t len);
/* load.c: adds to the results, and gives the new one its "file". */
int report_load(struct report *report, const char *path,
		struct report_load *load);
/* changes.c: sets the headline figures that both of two results have. */
void report_changes(struct report *report);
/* Refuses two results that different commands made. */
int report_is_alike(const struct report *report);
/* Checks the second result's rates against the first's, as pass marks. */
int marks_of_report(struct result *result, double max_regression);
/* differences.c: sets the options, settings and equipment that were not the same. */
void report_differences(struct report *report);
/* merge.c: replaces the results by their sum, or refuses what does not add up. */
int report_merge(struct report *report);

#endif
