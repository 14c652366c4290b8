// SPDX-License-Identifier: GPL-2.0
#include "base/format.h"
#include "base/lines.h"
#include "cli/options.h"
#include "output/output.h"

const struct command *const commands[] = {
	&cmd_send,	    &cmd_recv,	  &cmd_status,	 &cmd_stop,
	&cmd_tcp,	    &cmd_serve,	  &cmd_sockets,	 &cmd_inspect,
	&cmd_limits,	    &cmd_compare, &cmd_validate, &cmd_report,
	&cmd_import_pktgen, NULL,
};

const struct command *command_find(const char *name)
{
	for (const struct command *const *c = commands; name && *c; c++)
		if (!strcmp((*c)->name, name))
			return *c;
	return NULL;
}

const struct opt_group *command_group(const struct command *command,
				      unsigned int i)
{
	unsigned int own = 0;

	while (own < ARRAY_SIZE(command->groups) && command->groups[own].opts)
		own++;
	if (i < own)
		return &command->groups[i];
	if (i == own)
		return command->is_run ? &output_run_group : &output_group;
	return i == own + 1 && command->is_run ? &output_file_group : NULL;
}

int setting_find(struct setting *s, const struct command *command,
		 const char *name, size_t len, const char *quoted)
{
	for (unsigned int i = 0; (s->group = command_group(command, i)); i++) {
		for (s->opt = s->group->opts; s->opt->name; s->opt++) {
			if (len == 1 ? *name == s->opt->letter :
				       !strncmp(s->opt->name, name, len) &&
					       !s->opt->name[len])
				return 0;
		}
	}
	option_hint(command, TEXTF("%.*s", (int)len, name));
	return refuse("unknown option '%s'; %s", quoted, error_message());
}

bool call_has(const struct call *call, const char *option)
{
	for (unsigned int i = 0; i < call->nr_settings; i++)
		if (!strcmp(call->setting[i].opt->name, option))
			return true;
	return false;
}

static int setting_apply(const struct setting *s, const struct call *call)
{
	char *base = s->section ? s->section->args : call->args;

	base = s->group->of_output ? (char *)&output : base + s->group->offset;
	if (s->group->per_stream && !s->group->apart)
		traffic_mark((struct traffic *)base, s->opt->offset,
			     s->text ?: "yes");
	return error_prefix(s->opt->parse(s->opt, s->text,
					  base + s->opt->offset),
			    "%s%s", s->line ? "" : "--", s->opt->name);
}

void call_add_section(struct call *call, const char *name)
{
	const struct command *c = call->command;
	char *args = memcpy(must(malloc(c->size)), call->args, c->size);

	for (const struct opt_group *g = c->groups; g->opts; g++)
		memcpy(args + g->offset, (const char *)c->defaults + g->offset,
		       g->apart);
	call->section[call->nr_sections++] =
		(struct section){ name, .args = args };
}

int call_add(struct call *call, const struct setting *s)
{
	if (s->group->refusal)
		return refuse("%s takes no --%s: %s", call->command->name,
			      s->opt->name, s->group->refusal);
	for (unsigned int i = 0; i < call->nr_settings; i++) {
		const struct setting *had = &call->setting[i];

		if (had->opt != s->opt)
			continue;
		if (s->line && !had->line && !(s->section && s->group->apart))
			return 0;
		if (had->section == s->section && !s->opt->repeats)
			return refuse("%s%s is given twice",
				      s->line ? "" : "--", s->opt->name);
	}
	if (call->nr_settings == SETTINGS_MAX)
		return refuse("more than %d settings", SETTINGS_MAX);
	call->setting[call->nr_settings++] = *s;
	return setting_apply(s, call);
}

/* Takes --name, --name=VALUE, --name VALUE, -x, -xVALUE or -x VALUE. */
static int call_take_option(struct call *call, char ***argv)
{
	struct setting setting = {}, *s = &setting;
	const char *word = **argv, *name = word + 1, *rest;
	size_t len = 1;
	int err;

	if (*name == '-')
		len = strcspn(++name, "=");
	else if (name[1] &&
		 !setting_find(s, call->command, name, strlen(name), word))
		return refuse("unknown option '%s'; did you mean '-%s'?", word,
			      word);
	err = setting_find(s, call->command, name, len, word);
	if (err)
		return err;

	rest = name + len;
	if (*rest && !s->opt->value)
		return refuse("'%s': --%s takes no value", word, s->opt->name);
	if (s->opt->value) {
		s->text = *rest ? rest + (*rest == '=') : *++*argv;
		if (!s->text)
			return refuse("%s needs a value: --%s %s", word,
				      s->opt->name, s->opt->value);
	}
	return call_add(call, s);
}

static int call_take_profile(struct call *call, const char *path)
{
	FILE *file;
	int err = lines_open(path, &file);

	if (err)
		return error_prefix(err, "--profile");
	err = profile_read(call, file);
	fclose(file);
	return error_prefix(err, "%s", path);
}

static int call_check_operands(const struct call *call)
{
	const struct command *c = call->command;

	if (call->nr_operands < c->min_operands)
		return refuse("usage: wirerate %s %s; --help has examples",
			      c->name, c->operands);
	if (call->nr_operands > c->max_operands)
		return refuse("'%s' is one too many: %s takes %s at most",
			      call->operand[c->max_operands], c->name,
			      COUNTED(c->max_operands, "operand"));
	return 0;
}

/* @argv holds what follows the command's name. */
int call_parse(struct call *call, int argc, char **argv)
{
	const struct command *c = call->command;
	bool options = true;
	int err = 0;

	if (argc > SETTINGS_MAX)
		return refuse("more than %d arguments", SETTINGS_MAX);
	call->texts.type = line_type;
	call->args = must(calloc(1, c->size + 1));
	if (c->defaults)
		memcpy(call->args, c->defaults, c->size);
	for (; !err && *argv; argv++) {
		if (options && !strcmp(*argv, "--"))
			options = false;
		else if (options && (*argv)[0] == '-' && (*argv)[1])
			err = call_take_option(call, &argv);
		else
			call->operand[call->nr_operands++] = *argv;
	}

	if (!err && output.profile)
		err = call_take_profile(call, output.profile);
	return err ? err : call_check_operands(call);
}

void call_free(struct call *call)
{
	array_clear(&call->texts);
	while (call->nr_sections)
		free(call->section[--call->nr_sections].args);
	free(call->args);
}
