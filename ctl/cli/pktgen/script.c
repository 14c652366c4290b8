// SPDX-License-Identifier: GPL-2.0
/*
 * Reads a list of pktgen's commands, or a script whose settings are literal.
 * Any command that has none of the forms below might change a setting, so it
 * is refused.
 */
#include <ctype.h>
#include <regex.h>

#include "cli/pktgen/pktgen.h"

/* Returned in place of an error, for a command that is not understood. */
#define UNKNOWN_FORM 1

/* Characters that a shell passes on unchanged, bare or in quotes. */
#define PLAIN "[:alnum:]_.,:@!=/+-"
#define DOUBLE_QUOTED "\"[ " PLAIN "]*\""
#define SINGLE_QUOTED "'[ " PLAIN "]*'"
#define MAY_QUOTE(x) x "|\"" x "\"|'" x "'"
/* For counting groups: WORD and WORDS hold two each, TARGET and ECHO one. */
#define WORDS_QUOTED(quoted) "(([ " PLAIN "]|" quoted ")+)"
#define WORDS WORDS_QUOTED(DOUBLE_QUOTED "|" SINGLE_QUOTED)
#define WORD "(([" PLAIN "]|" DOUBLE_QUOTED "|" SINGLE_QUOTED ")+)"
#define NAME "[[:alnum:]_.@-]+"
#define PATH "/proc/net/pktgen/" NAME
#define TO_PATH ">>? *(" PATH ")"
#define PGDEV "\\$PGDEV|\"\\$PGDEV\"|\\$\\{PGDEV}|\"\\$\\{PGDEV}\""
#define TARGET "(" MAY_QUOTE(PATH) "|" PGDEV ")"
#define ECHO "echo( +-[ne])? +"
#define SH_ECHO(quote, inner) \
	"(ba)?sh +-c +" quote "echo +" WORDS_QUOTED(inner) TO_PATH quote

/* Arguments that are only shown may hold variables, but no substitution. */
#define VARIABLE "\\$[[:alnum:]]"
#define MESSAGE "'[^']*'|\"([^\"$`\\]|" VARIABLE ")*\""
#define SHOWN "([ *" PLAIN "]|" VARIABLE "|" MESSAGE "|" PGDEV ")*"
#define SHOW "(echo|cat|[ef]?grep)( " SHOWN ")?(\\| *[ef]?grep " SHOWN ")?"

/* A script may define pgset, if that first writes its argument to $PGDEV. */
enum place {
	TOP,
	PGSET_HEAD, /* before the write */
	PGSET_TAIL, /* after it, where pgset may only show the result */
	EXITED,
};

enum action {
	IGNORE,
	OPEN, /* ignored too, and another command may follow with no ";" */
	WRITE,
	BARE, /* a line of a list of pktgen's commands */
	SET_PGDEV,
	SOURCE,
};

static const struct form {
	const char *pattern;
	enum action action;
	unsigned int text, file; /* the groups that hold them, or 0 */
	const char *prefix; /* of the file's name */
	enum place from, to;
} forms[] = {
	{ "^pgset +" WORD, WRITE, 1 },
	{ "^pg_set +(" MAY_QUOTE(NAME) ") +" WORDS, WRITE, 2, 1 },
	{ "^pg_thread +(" MAY_QUOTE("[0-9]+") ") +" WORDS, WRITE, 2, 1,
	  THREAD_FILE },
	{ "^pg_ctrl +" WORDS, WRITE, 1, 0, "pgctrl" },
	{ "^" ECHO WORDS ">>? *" TARGET, WRITE, 2, 4 },
	{ "^" ECHO WORDS "\\| *(sudo +)?tee +" TARGET "( *> */dev/null)?",
	  WRITE, 2, 5 },
	{ "^" SH_ECHO("\"", SINGLE_QUOTED), WRITE, 2, 4 },
	{ "^" SH_ECHO("'", DOUBLE_QUOTED), WRITE, 2, 4 },
	{ "^(export +)?PGDEV=(" MAY_QUOTE(PATH) ")", SET_PGDEV, 0, 2 },
	{ "^(source|\\.) +([" PLAIN "]*/)?functions\\.sh", SOURCE },
	{ "^(sleep|ip +link|ifconfig|ethtool) " WORDS },
	{ "^(modprobe +pktgen|set +-[eux]+|wait|" SHOW ")" },
	{ "^exit( +[0-9]+)?", .to = EXITED },
	{ "^(function +pgset( *\\(\\))?|pgset *\\(\\))", OPEN,
	  .to = PGSET_HEAD },
	{ "^\\{", OPEN, .from = PGSET_HEAD, .to = PGSET_HEAD },
	{ "^local +[a-z]+", .from = PGSET_HEAD, .to = PGSET_HEAD },
	{ "^echo +(\\$1|\"\\$1\") *> *(" PGDEV ")", .from = PGSET_HEAD,
	  .to = PGSET_TAIL },
	{ "^(if +\\[ " SHOWN " ]|fi|(then +)?" SHOW "|then|[a-z]+=(`" SHOW
	  "`|\\$\\(" SHOW "\\)))",
	  .from = PGSET_TAIL, .to = PGSET_TAIL },
	{ "^}", .from = PGSET_TAIL },
	{ "^" WORDS, BARE, 1 },
};

struct script {
	struct reader *reader;
	enum place place;
	char *pgdev; /* the name of the file in $PGDEV, or NULL */
	bool has_shebang;
};

/* Compiles a form's pattern when it is first used, and keeps it. */
static const regex_t *pattern_of(size_t form)
{
	static regex_t patterns[ARRAY_SIZE(forms)];
	static bool compiled[ARRAY_SIZE(forms)];

	if (!compiled[form] &&
	    regcomp(&patterns[form], forms[form].pattern, REG_EXTENDED))
		abort();
	compiled[form] = true;
	return &patterns[form];
}

static char *skip_prefix(char *text, const char *prefix)
{
	text += strspn(text, " ");
	if (!strncmp(text, prefix, strlen(prefix)))
		text += strlen(prefix);
	return text + strspn(text, " ");
}

/* Returns what follows the command that ends at @end, or NULL if it goes on. */
static char *next_command(char *end)
{
	char *p = skip_prefix(skip_prefix(end, "2>/dev/null"), ">&2");

	if (*p == ';' || (*p == '&' && !p[1]))
		return p + 1;
	return !*p || (*p == '#' && p[-1] == ' ') ? p : NULL;
}

/* Copies a group of the match without its quotes. Group 0 gives "". */
static void unquote(char *to, const char *command, const regmatch_t *match,
		    unsigned int group)
{
	for (regoff_t i = match[group].rm_so; group && i < match[group].rm_eo;
	     i++)
		if (!strchr("\"'", command[i]))
			*to++ = command[i];
	*to = '\0';
}

static int take_form(struct script *s, const struct form *form,
		     const char *command, const regmatch_t *match)
{
	char text[LINE_MAX_LEN + 1], path[LINE_MAX_LEN + 1], *file = NULL;
	const char *end = command + match[form->text].rm_eo, *name;
	int err = 0;

	unquote(text, command, match, form->text);
	unquote(path, command, match, form->file);
	name = basename(path);
	/* In "echo count 5>FILE", the 5 is a file descriptor. */
	if (form->text && *end == '>' && isdigit((u8)end[-1]))
		return UNKNOWN_FORM;
	if (form->action == BARE &&
	    (s->has_shebang || !is_pktgen_command(text)))
		return UNKNOWN_FORM;
	if (!form->prefix && (!*name || *name == '$'))
		name = s->pgdev ?: "";
	set_textf(&file, "%s%s", form->prefix ?: "", name);
	if (form->action == SET_PGDEV)
		set_text(&s->pgdev, file);
	else if (form->action == SOURCE)
		reader_skip(s->reader, "functions.sh",
			    "it is not read, and is taken to be the kernel's");
	else if (form->text)
		err = reader_write(s->reader, file, text);
	s->place = form->to;
	free(file);
	return err;
}

/* Takes the command at @at and moves past it. */
static int take_command(struct script *s, char **at)
{
	char *command = skip_prefix(skip_prefix(*at, "$ "), "sudo ");
	regmatch_t match[6];
	int err;

	for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
		if (forms[i].from != s->place ||
		    regexec(pattern_of(i), command, ARRAY_SIZE(match), match,
			    0))
			continue;
		*at = command + match->rm_eo;
		if (forms[i].action != OPEN)
			*at = next_command(*at);
		if (!*at)
			continue;
		err = take_form(s, &forms[i], command, match);
		/* Settings that are made in the background have no order. */
		if (!err && (*at)[-1] == '&' && !s->reader->started)
			return UNKNOWN_FORM;
		return err;
	}
	return UNKNOWN_FORM;
}

static int take_line(struct script *s, char *line)
{
	int err = 0;

	s->has_shebang |= !strncmp(line, "#!", 2);
	for (char *tab = line; (tab = strchr(tab, '\t'));)
		*tab = ' ';
	for (char *at = line; !err && !strchr("#", at[strspn(at, " ")]);)
		err = take_command(s, &at);
	return err;
}

/* @line has no known form. That is harmless only in text pasted with a report. */
static int skip_to_report(struct reader *r, char **line)
{
	unsigned int number = r->lines.number;
	const char *quoted = TEXTF("'%.120s'", *line);

	while (*line && !is_report_start(*line))
		*line = lines_next(&r->lines, "");
	if (*line && !r->devices.n) {
		pktgen_skip(r->result, number, quoted,
			    "nothing is read from there to the report");
		return 0;
	}
	r->lines.number = number;
	return refuse(
		"%s is not a literal pktgen setting, and the importer is not a shell",
		quoted);
}

int script_read(struct reader *r, char **line)
{
	struct script s = { r };
	int err = 0;

	while (!err && (*line = lines_next(&r->lines, "")) &&
	       !is_report_start(*line))
		err = take_line(&s, *line);
	free(s.pgdev);
	if (!err && !r->lines.err &&
	    (s.place == PGSET_HEAD || s.place == PGSET_TAIL))
		return refuse("the definition of pgset does not end");
	return err == UNKNOWN_FORM ? skip_to_report(r, line) : err;
}
