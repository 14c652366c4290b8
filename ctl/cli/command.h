/* SPDX-License-Identifier: GPL-2.0 */
/* What a command is, and how a command line becomes a call of one. */
#ifndef WR_COMMAND_H
#define WR_COMMAND_H

#include "base/opt.h"
#include "model/model.h"

/* A table of options that fill a struct at @offset in the arguments. */
struct opt_group {
	const char *title;
	const struct opt *opts;
	size_t offset;
	bool per_stream; /* they may stand in a profile's sections */
	size_t apart; /* the size of their struct, if a section inherits none of it */
	bool of_output; /* they fill the one struct output instead */
	const char *refusal; /* why the command, which knows them, takes none */
};

struct call;

struct command {
	const char *name;
	const char *operands; /* as help shows them */
	const char *summary;
	const char *examples; /* lines, each ending in a newline */
	unsigned int min_operands, max_operands;

	struct opt_group groups[7]; /* ends at the first empty one */
	/* Shared options that it accepts and has no use for, each between spaces. */
	const char *unlisted;
	const void *defaults; /* the struct of arguments; NULL for zeros */
	size_t size;
	/* It takes time: it has progress and files, and a signal only asks. */
	bool is_run;
	bool has_sections; /* its profile may have sections */

	/* Fills @result as far as it gets, also when it then fails. */
	int (*run)(const struct call *call, struct result *result);
};

/* A section of a profile. */
struct section {
	const char *name;
	const char *dev; /* NULL for every port */
	void *args; /* the whole run's, with its own settings applied */
};

struct setting {
	const struct opt_group *group;
	const struct opt *opt;
	const char *text; /* NULL for a bare flag */
	const struct section *section; /* NULL for the whole run */
	unsigned int line; /* in the profile; 0 on the command line */
};

#define SECTIONS_MAX 256

#define SETTINGS_MAX 4096

struct call {
	const struct command *command;
	void *args; /* the defaults, with the settings applied */
	struct line_array texts; /* holds what was read from the profile */
	unsigned int nr_operands, nr_settings, nr_sections;
	struct section section[SECTIONS_MAX];
	const char *operand[SETTINGS_MAX];
	struct setting setting[SETTINGS_MAX];
};

#define DEFAULT_TIME_NS (10 * NSEC_PER_SEC)

extern const struct command cmd_send, cmd_recv, cmd_status, cmd_stop;
extern const struct command cmd_tcp, cmd_serve, cmd_sockets, cmd_compare;
extern const struct command cmd_inspect, cmd_limits, cmd_validate;
extern const struct command cmd_report, cmd_import_pktgen;
/* In the order that help lists them, and then NULL. */
extern const struct command *const commands[];

const struct command *command_find(const char *name);
/* hints.c: refuses @name, and suggests what may have been meant. */
int command_unknown(const char *name);
/* Refuses an unknown option with only the suggestion. */
int option_hint(const struct command *command, const char *name);
/* Adds the options of @result that matter to each command that its verdicts advise. */
void advice_keep_options(struct result *result);
/* The command's groups and then the shared ones; NULL past the last. */
const struct opt_group *command_group(const struct command *command,
				      unsigned int i);

int call_parse(struct call *call, int argc, char **argv);
bool call_has(const struct call *call, const char *option);
void call_free(struct call *call);

/* Finds the option @name of @len bytes; a name of one is its letter. */
int setting_find(struct setting *s, const struct command *command,
		 const char *name, size_t len, const char *quoted);
void call_add_section(struct call *call, const char *name);
/* Checks and adds a setting, unless the command line has overridden it. */
int call_add(struct call *call, const struct setting *s);
/* profile.c: adds the settings of a file, after those of the command line. */
int profile_read(struct call *call, FILE *file);

void help_overview(FILE *out);
void help_command(FILE *out, const struct command *command);

#endif
