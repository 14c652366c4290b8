/* SPDX-License-Identifier: GPL-2.0 */
/* What a command is, and how a command line becomes a call of one. */
#ifndef WR_COMMAND_H
#define WR_COMMAND_H

#include "cli/opt.h"
#include "result.h"

/* A table of options that fill a struct at @offset in the arguments. */
struct opt_group {
	const char *title;
	const struct opt *opts;
	size_t offset;
	bool per_stream; /* they may stand in a profile's sections */
};

struct call;

struct command {
	const char *name;
	const char *operands; /* as help shows them */
	const char *summary;
	const char *examples; /* lines, each ending in a newline */
	unsigned int min_operands, max_operands;

	struct opt_group groups[5]; /* ends at the first empty one */
	const void *defaults; /* the struct of arguments; NULL for zeros */
	size_t size;
	/* It takes time: it has progress and files, and a signal only asks. */
	bool is_run;
	bool has_streams; /* its profile may have sections */

	/* Fills @result as far as it gets, also when it then fails. */
	int (*run)(const struct call *call, json_object *result);
	/* Renders any result as text: a partial, empty or hostile one too. */
	void (*print)(FILE *out, json_object *result);
};

/* A section of a profile. */
struct stream {
	const char *name;
	const char *dev; /* NULL for every port */
};

struct setting {
	const struct opt_group *group;
	const struct opt *opt;
	const char *text; /* NULL for a bare flag */
	const struct stream *stream; /* NULL for the whole run */
	unsigned int line; /* in the profile; 0 on the command line */
};

#define STREAMS_MAX 256

#define SETTINGS_MAX 4096

struct call {
	const struct command *command;
	void *args; /* the defaults, with the settings applied */
	json_object *texts; /* holds what was read from the profile */
	unsigned int nr_operands, nr_settings, nr_streams;
	struct stream stream[STREAMS_MAX];
	const char *operand[SETTINGS_MAX];
	struct setting setting[SETTINGS_MAX];
};

/* Ends in NULL. */
extern const struct command *const commands[];

const struct command *command_find(const char *name);
/* Refuses @name, and suggests what may have been meant. */
int command_unknown(const char *name);
/* The command's groups and then the shared ones; NULL past the last. */
const struct opt_group *command_group(const struct command *command,
				      unsigned int i);

int call_parse(struct call *call, int argc, char **argv);
bool call_has(const struct call *call, const char *option);
void call_free(struct call *call);

/* Finds the option @name of @len bytes; a name of one is its letter. */
int setting_find(struct setting *s, const struct command *command,
		 const char *name, size_t len, const char *quoted);
/* Checks and adds a setting, unless the command line has overridden it. */
int call_add(struct call *call, const struct setting *s);
/* profile.c: adds the settings of a file, after those of the command line. */
int profile_read(struct call *call, FILE *file);

void help_overview(FILE *out);
void help_command(FILE *out, const struct command *command);

#endif
