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

	/* Fills @result as far as it gets, also when it then fails. */
	int (*run)(const struct call *call, json_object *result);
	/* Renders any result as text: a partial, empty or hostile one too. */
	void (*print)(FILE *out, json_object *result);
};

struct setting {
	const struct opt_group *group;
	const struct opt *opt;
	const char *text;
};

#define SETTINGS_MAX 4096

struct call {
	const struct command *command;
	void *args; /* the defaults, with the settings applied */
	unsigned int nr_operands, nr_settings;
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

void help_overview(FILE *out);
void help_command(FILE *out, const struct command *command);

#endif
