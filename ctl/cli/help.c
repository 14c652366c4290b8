// SPDX-License-Identifier: GPL-2.0
/* Prints --help from the tables of commands and options. */
#include "base/format.h"
#include "cli/command.h"
#include "output/doc.h"

#define HELP_COLUMN 26

void help_overview(FILE *out)
{
	fputs("Usage: wirerate COMMAND [OPTION...]\n\n"
	      "Is this link as fast as it can be, and if not, what stops it?\n\n"
	      "Commands:\n",
	      out);
	for (const struct command *const *c = commands; *c; c++)
		text_wrap(out, fprintf(out, "  %-15s", (*c)->name), 17,
			  (*c)->summary);
	fputs("\nExamples:\n"
	      "  wirerate send eth0 eth1 --dst-mac 02:00:00:00:00:02 --size 256 --rate 100%\n"
	      "  wirerate send eth0 --to eth1 --duplex\n\n"
	      "'wirerate COMMAND --help' gives the options, and --version the version.\n"
	      "Exit status: 0 done; 1 failed, ended early or missed a mark; 2 bad input.\n",
	      out);
}

static void help_option(FILE *out, const struct opt *opt)
{
	int column = opt->letter ? fprintf(out, "  -%c, ", opt->letter) :
				   fprintf(out, "      ");

	column += fprintf(out, "--%s %s", opt->name, opt->value ?: "");
	if (column >= HELP_COLUMN) {
		fputc('\n', out);
		column = 0;
	}
	fprintf(out, "%*s", HELP_COLUMN - column, "");
	text_wrap(out, HELP_COLUMN, HELP_COLUMN, opt->help);
}

static void help_group(FILE *out, const struct opt_group *group,
		       const char *unlisted)
{
	unsigned int listed = 0;

	for (const struct opt *opt = group->opts; opt->name; opt++) {
		if (strstr(unlisted, TEXTF(" %s ", opt->name)))
			continue;
		if (!listed++)
			fprintf(out, "\n%s:\n", group->title);
		help_option(out, opt);
	}
}

void help_command(FILE *out, const struct command *command)
{
	const struct opt_group *group;

	fprintf(out, "Usage: wirerate %s %s%s[OPTION...]\n\n", command->name,
		command->operands, *command->operands ? " " : "");
	text_wrap(out, 0, 0, command->summary);
	for (unsigned int i = 0; (group = command_group(command, i)); i++)
		if (!group->refusal)
			help_group(out, group, command->unlisted ?: "");
	fputs("\nExamples:\n", out);
	for (const char *p = command->examples; *p; p = strchr(p, '\n') + 1)
		fprintf(out, "  %.*s\n", (int)strcspn(p, "\n"), p);
}
