// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/interrupt.h"
#include "cli/start.h"
#include "render/html.h"
#include "render/output.h"
#include "render/text.h"

#define OPT_TYPE struct output
#define JSON_OPT                      \
	OPT("json", NULL, flag, json, \
	    "print one JSON document and nothing else")

#define BAR_WIDTH 40

struct output output = { .interval_ns = NSEC_PER_SEC };

static const struct opt plain_opts[] = { JSON_OPT, {} };

static const struct opt run_opts[] = {
	OPT("profile", "FILE", text, profile,
	    "read options from this file, as 'name = value'; flags override it"),
	OPT("start-at", "TIME", start, start_at_ns,
	    "begin at this time on the wall clock, to start with other hosts"),
	OPT("interval", "TIME", time, interval_ns,
	    "time between progress reports (1s)", .min = NSEC_PER_MSEC),
	JSON_OPT,
	OPT("json-stream", NULL, flag, json_stream,
	    "print a line of JSON for each interval, then one for the result"),
	OPT("save", "FILE", text, save, "also write the result there, as JSON"),
	OPT("html", "FILE", text, html,
	    "also write it there as a page, with plots"),
	{}
};

const struct opt_group output_group = { "Output", plain_opts, 0 };
const struct opt_group output_run_group = { "Every run", run_opts, 0 };

/* The lines of progress on the terminal, which the next output replaces. */
static unsigned int live_lines;

/* Were it left closed, progress would go to the next file that is opened. */
static void fill_closed_stderr(void)
{
	int null;

	if (fcntl(STDERR_FILENO, F_GETFD) >= 0)
		return;
	null = open("/dev/null", O_WRONLY);
	if (null >= 0 && null != STDERR_FILENO) {
		dup2(null, STDERR_FILENO);
		close(null);
	}
}

int output_check(void)
{
	fill_closed_stderr();
	if (output.json && output.json_stream)
		return refuse("give --json or --json-stream, not both");
	if (output.save && output.html && !strcmp(output.save, output.html))
		return refuse(
			"--save and --html both name '%s'; give each its own file",
			output.save);
	return (output.save ? file_check(output.save) : 0) ?:
		       output.html ? file_check(output.html) :
				     0;
}

static void put_json(FILE *out, json_object *o, int style)
{
	style |= JSON_C_TO_STRING_NOSLASHESCAPE;
	fprintf(out, "%s\n",
		(char *)must((void *)json_object_to_json_string_ext(o, style)));
}

static void render_json(FILE *out, json_object *result)
{
	put_json(out, result,
		 JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED);
}

static void live_clear(void)
{
	if (live_lines) {
		fprintf(stderr, "\033[%uA\033[J", live_lines);
		/* What replaces the report may go to stdout. */
		fflush(stderr);
	}
	live_lines = 0;
}

/* Under nohup the user has asked for the run to outlive whoever watches. */
static bool is_detached(void)
{
	struct sigaction hangup;

	sigaction(SIGHUP, NULL, &hangup);
	return hangup.sa_handler == SIG_IGN;
}

/* Replaces the last report, unless the terminal could not show it whole. */
static void live_show(const char *text, double done)
{
	const char *term = getenv("TERM");
	unsigned int lines = 0;
	struct winsize size;

	live_clear();
	if (fputs(text, stderr) == EOF && errno == EPIPE && !is_detached())
		interrupt_raise();
	if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) ||
	    (term && !strcmp(term, "dumb")) ||
	    (size.ws_col && size.ws_col <= TEXT_WIDTH))
		return;

	for (const char *p = text; *p; p++)
		lines += *p == '\n';
	if (!isnan(done)) {
		fputc('[', stderr);
		for (int i = 0; i < BAR_WIDTH; i++)
			fputc(i < done * BAR_WIDTH ? '#' : '.', stderr);
		fprintf(stderr, "] %.0f%%\n", 100 * MIN(done, 1));
		lines++;
	}
	if (!size.ws_row || lines < size.ws_row)
		live_lines = lines;
}

void output_interval(json_object *interval, double done, render_fn *lines)
{
	size_t len;
	char *text;
	FILE *out;

	if (output.json_stream) {
		res_set_str(interval, "event", "interval");
		put_json(stdout, interval, JSON_C_TO_STRING_PLAIN);
		/* With its reader gone, the run has nobody to run for. */
		if (fflush(stdout))
			interrupt_raise();
	} else {
		out = must(open_memstream(&text, &len));
		lines(out, interval);
		fclose(out);
		live_show(text, done);
		free(text);
	}
	json_object_put(interval);
}

void output_note(const char *fmt, ...)
{
	char text[512];
	va_list ap;

	va_start(ap, fmt);
	vsnprintf(text, sizeof(text), fmt, ap);
	va_end(ap);
	live_clear();
	text_wrap(stderr, 0, 2, text);
}

static void set_outcome(json_object *result, int err)
{
	res_set_bool(result, "ok", !err);
	if (err)
		res_set_str(res_object(result, "error"), "message",
			    error_message());
}

/* A failure to save adds to the run's own, and the result is still printed. */
static int save(const char *path, render_fn *render, json_object *result,
		int err)
{
	if (!path || err == ERR_REFUSED || !file_write(path, render, result))
		return err;
	if (err)
		error_set("%s; also %s", text_of(result, "error.message"),
			  error_message());
	set_outcome(result, ERR_FAILED);
	return ERR_FAILED;
}

static void print_text(const struct command *command, json_object *result)
{
	json_object *warning;

	if (command && command->print)
		command->print(stdout, result);
	fflush(stdout);
	res_for_each(warning, result, "warnings")
		text_wrap(stderr, fprintf(stderr, "warning: "), 2,
			  text_of(warning, ""));
	/* One line, so that it can be searched for and quoted. */
	if (!res_true(result, "ok"))
		text_printf(stderr, "wirerate: %s\n",
			    text_of(result, "error.message"));
}

int output_result(const struct command *command, json_object *result, int err)
{
	live_clear();
	set_outcome(result, err);
	err = save(output.html, render_html, result, err);
	err = save(output.save, render_json, result, err);

	if (output.json_stream)
		put_json(stdout, result, JSON_C_TO_STRING_PLAIN);
	else if (output.json)
		render_json(stdout, result);
	else
		print_text(err == ERR_REFUSED ? NULL : command, result);

	if (fflush(stdout) || ferror(stdout)) {
		fputs("wirerate: cannot write the result to stdout\n", stderr);
		err = err ?: ERR_FAILED;
	}
	return -err;
}
