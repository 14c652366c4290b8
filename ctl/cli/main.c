// SPDX-License-Identifier: GPL-2.0
/* Runs one command, writes its result or error, and sets the exit status. */
#include <signal.h>

#include <wirerate/version.h>

#include "agent/link.h"
#include "base/format.h"
#include "cli/command.h"
#include "output/output.h"
#include "sys/port.h"

static bool has_word(char **argv, const char *word)
{
	for (; *argv && strcmp(*argv, "--") != 0; argv++)
		if (!strcmp(*argv, word))
			return true;
	return false;
}

/* Answers a request for help or the version; false if there is none. */
static bool inform(char **argv, bool help)
{
	const struct command *command = command_find(argv[0]);

	if (help || has_word(argv, "--help") || has_word(argv, "-h")) {
		if (command)
			help_command(stdout, command);
		else if (!argv[0] || *argv[0] == '-' ||
			 !strcmp(argv[0], "help"))
			help_overview(stdout);
		else
			return false;
		return true;
	}
	if (!strcmp(argv[0], "--version") || !strcmp(argv[0], "-V")) {
		puts("wirerate " WIRERATE_VERSION);
		return true;
	}
	return false;
}

static void describe_host(struct result *result)
{
	time_t now = time(NULL);
	char date[32];

	inspect_host(&result->host);
	strftime(date, sizeof(date), "%FT%TZ", gmtime(&now));
	set_text(&result->date, date);
}

static void record_option(struct pair_array *options, const struct setting *s)
{
	const char *key = TEXTF("%s%s%s", s->section ? s->section->name : "",
				s->section ? "." : "", s->opt->name);
	const char *had = pair_text(options, key);

	pair_set(options, key, "%s%s%s", had ?: "", had ? " " : "",
		 s->text ?: "yes");
}

/* Keeps the call, whose words are @argv, in its result, so that it can be repeated. */
static void record_call(const struct call *call, char **argv,
			struct result *result)
{
	set_text(&result->command_line, "wirerate");
	for (; *argv; argv++) {
		char *word = shell_quote(*argv);

		set_textf(&result->command_line, "%s %s", result->command_line,
			  word);
		free(word);
	}
	result->options.known = true;
	for (unsigned int i = 0; i < call->nr_settings; i++)
		record_option(&result->options, &call->setting[i]);
	result_hide_secrets(result);
}

/* No file that the command writes may be one that it reads. */
static int spare_inputs(const struct call *call)
{
	for (unsigned int i = 0; i < call->nr_settings; i++) {
		const struct setting *s = &call->setting[i];

		if (!s->group->of_output && text_is(s->opt->value, "FILE") &&
		    output_spare(s->text))
			return ERR_REFUSED;
	}
	return output.profile ? output_spare(output.profile) : 0;
}

static int dispatch(struct call *call, int argc, char **argv,
		    struct result *result)
{
	struct error outcome = {};
	u64 start_ns;
	int err;

	if (!call->command)
		return command_unknown(argv[0]);
	undo_abandoned();
	err = call_parse(call, argc - 1, argv + 1);
	if (!err)
		err = output_check();
	if (!err)
		err = spare_inputs(call);
	set_text(&result->note, output.note);
	if (!err && call->command->is_run) {
		describe_host(result);
		record_call(call, argv, result);
		err = interrupt_init();
	}
	if (err)
		return err;
	/* Warnings about the options come before the run, which may last for hours. */
	for (size_t i = 0; call->command->is_run && warning_at(i); i++)
		output_observer()->note("warning: %s", warning_at(i));
	start_ns = clock_ns(CLOCK_MONOTONIC);
	error_keep(&outcome, call->command->run(call, result));
	if (call->command->is_run)
		result->elapsed_seconds =
			(double)(clock_ns(CLOCK_MONOTONIC) - start_ns) /
			NSEC_PER_SEC;
	hosts_close();
	advice_keep_options(result);
	/* A port with no carrier has failed the test, with marks or without. */
	if (outcome.err == -ENOLINK)
		result->outcome = OUTCOME_FAIL;
	else if (outcome.err && outcome.err != ERR_REFUSED &&
		 call->command->is_run)
		result->run.unfinished = !result->run.measured;
	if (outcome.err == -EADDRINUSE)
		result->outcome = OUTCOME_INCONCLUSIVE;
	for (size_t i = 0; warning_at(i); i++)
		line_add(&result->run.warnings, "%s", warning_at(i));
	return error_resume(&outcome);
}

int main(int argc, char **argv)
{
	static struct call call;
	DEFINE_LOCAL(result, result);
	int status;
	bool help;

	/* A closed pipe or a full quota is an error to report. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	/* Several processes may share it, as the sessions of "serve" do. */
	setlinebuf(stderr);
	if (argc < 2) {
		help_overview(stderr);
		return exit_status(ERR_REFUSED);
	}
	help = !strcmp(argv[1], "help");
	argc -= help;
	argv += help;
	if (inform(argv + 1, help))
		return exit_status(fflush(stdout));

	/* Even a command line that does not parse gets its answer in JSON. */
	output.json = has_word(argv + 1, "--json");
	output.json_stream = has_word(argv + 1, "--json-stream");
	call.command = command_find(argv[1]);

	output.result = &result;
	result.schema = RESULT_SCHEMA;
	set_text(&result.command, argv[1]);
	set_text(&result.version, WIRERATE_VERSION);
	status = output_result(&result,
			       dispatch(&call, argc - 1, argv + 1, &result));
	call_free(&call);
	return status;
}
