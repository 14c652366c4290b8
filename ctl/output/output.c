// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <fnmatch.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <json-c/json.h>

#include "base/json.h"
#include "judge/judge.h"
#include "output/output.h"
#include "output/render.h"

#define BAR_WIDTH 40

struct output output = { .interval_ns = NSEC_PER_SEC };

/* The lines of progress on the terminal, which the next output replaces. */
static unsigned int live_lines;

/* Opens a closed stderr on /dev/null, or the next file opened would get progress. */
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

static render_fn render_json;

/*
 * JSON comes last, so that it can tell of a failure to write the others. CSV has
 * no drafts, since it could not say that it is one.
 */
static struct output_file {
	const char *option, **name;
	render_fn *render;
	bool drafts;
	struct file file;
} files[] = { { "html", &output.html, render_html, true },
	      { "csv", &output.csv, render_csv },
	      { "junit", &output.junit, render_junit, true },
	      { "save", &output.save, render_json, true } };

#define for_each_file(f) \
	for (struct output_file *f = files; f < files + ARRAY_SIZE(files); f++)

/* The option whose output goes to stdout in place of the text, or NULL. */
static const char *on_stdout;

static int take_stdout(const char *option)
{
	if (on_stdout)
		return refuse(
			"--%s and --%s would both write to stdout; give one of them",
			on_stdout, option);
	on_stdout = option;
	return 0;
}

/* As in "report --html card*.json", where the page's name was forgotten. */
static bool is_saved_result(const char *path)
{
	char head[64] = "";
	struct stat st;
	int fd;

	if (!path || stat(path, &st))
		return false;
	if (!fnmatch("*.json", path, FNM_CASEFOLD))
		return true;
	/* Under any other name, a result is known by its first key. */
	fd = S_ISREG(st.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	if (fd < 0)
		return false;
	if (read(fd, head, sizeof(head) - 1) < 0)
		*head = '\0';
	close(fd);
	return *head == '{' && strstr(head, "\"schema\"");
}

int output_check(void)
{
	fill_closed_stderr();
	if (output.json && output.json_stream)
		return refuse("give --json or --json-stream, not both");
	if (output.json || output.json_stream)
		on_stdout = output.json ? "json" : "json-stream";
	for_each_file(f) {
		if (f->render != render_json && is_saved_result(*f->name))
			return refuse(
				"--%s '%s' would replace a saved result; give the report a name of its own",
				f->option, *f->name);
		if (file_init(&f->file, *f->name) ||
		    (f->file.fd == STDOUT_FILENO && take_stdout(f->option)))
			return ERR_REFUSED;
		for (const struct output_file *g = files; *f->name && g < f;
		     g++)
			if (*g->name && (file_takes(&g->file, f->file.path) ||
					 file_takes(&f->file, g->file.path)))
				return refuse(
					"--%s and --%s both need '%s'; give each its own file",
					f->option, g->option, *f->name);
	}
	return 0;
}

int output_spare(const char *path)
{
	for_each_file(f)
		if (!access(path, F_OK) && file_takes(&f->file, path))
			return refuse(
				"--%s '%s' would replace a file that is to be read; name another",
				f->option, *f->name);
	return 0;
}

static int set_files_aside(void)
{
	for_each_file(f)
		if (file_set_aside(&f->file))
			return ERR_REFUSED;
	return 0;
}

/* Escapes the control characters that json-c leaves, since a terminal obeys them. */
static void put_escaped(FILE *out, const u8 *json)
{
	u32 code;

	for (size_t len; *json; json += len ?: 1) {
		len = utf8_decode(json, &code);
		if (len && code >= 0x7f && is_control(code))
			fprintf(out, "\\u%04x", code);
		else
			fwrite_unlocked(json, 1, len ?: 1, out);
	}
	fputc('\n', out);
}

/* A line of progress gets an "event" key, which tells it from the result. */
static void put_json(FILE *out, const void *record, const char *event,
		     int style)
{
	json_object *json = json_encode(record);

	if (event)
		json_object_object_add(json, "event",
				       json_object_new_string(event));
	style |= JSON_C_TO_STRING_NOSLASHESCAPE;
	put_escaped(out,
		    must((void *)json_object_to_json_string_ext(json, style)));
	json_object_put(json);
}

static void render_json(FILE *out, const struct result *result)
{
	put_json(out, result, NULL,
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

static void show_progress(const void *record, double done)
{
	size_t len;
	char *text;
	FILE *out;

	if (output.json_stream) {
		put_json(stdout, record, "interval", JSON_C_TO_STRING_PLAIN);
		/* Stop the run if the reader has closed the pipe. */
		if (fflush(stdout))
			interrupt_raise();
	} else {
		out = must(open_memstream(&text, &len));
		render_progress(out, record);
		fclose(out);
		live_show(text, done);
		free(text);
	}
}

static __printf(1, 2) void show_note(const char *fmt, ...)
{
	char *text = format_args(fmt);

	live_clear();
	text_wrap(stderr, 0, 2, text);
	free(text);
}

/* A run that cannot be saved now goes on, and is tried again at its end. */
static void save_draft(struct run *run)
{
	static bool complained;
	DEFINE_LOCAL(result, draft);

	record_copy(&draft, output.result);
	if (run) {
		record_move(&draft.run, run);
	} else {
		judge_validate(&draft.validate, &draft.run.verdict);
		judge_compare(&draft.compare, &draft.run);
	}
	draft.run.unfinished = true;
	set_text(&draft.error.message,
		 "the run had not ended when this was saved");
	for_each_file(f) {
		if (!*f->name || !f->drafts || f->file.stream ||
		    !file_write(&f->file, f->render, &draft) || complained)
			continue;
		show_note("warning: %s", error_message());
		complained = true;
	}
}

const struct observer *output_observer(void)
{
	static struct observer observer = { .begin = set_files_aside,
					    .progress = show_progress,
					    .note = show_note };

	observer.start_at_ns = output.start_at_ns;
	observer.interval_ns = output.interval_ns;
	observer.wants_detail = output.json_stream;
	if (output.save || output.html || output.junit)
		observer.draft = save_draft;
	if (output.save || output.html || output.inspects)
		observer.equipment = &output.result->equipment;
	return &observer;
}

static void set_outcome(struct result *result, int err)
{
	result->ok = !err;
	if (err)
		set_text(&result->error.message, error_message());
}

/* A failure to save is appended to the run's error; the result is still printed. */
static int save(const struct output_file *f, struct result *result, int err)
{
	if (!*f->name || err == ERR_REFUSED)
		return err;
	if (!file_write(&f->file, f->render, result)) {
		if (!result->run.unfinished)
			file_drop_old(&f->file);
		return err;
	}
	if (err)
		error_set("%s; also %s", result->error.message,
			  error_message());
	set_outcome(result, ERR_FAILED);
	return ERR_FAILED;
}

/* Whether one reader sees both stdout and stderr, as on a terminal. */
static bool share_a_screen(void)
{
	struct stat out, err;

	return !fstat(STDOUT_FILENO, &out) && !fstat(STDERR_FILENO, &err) &&
	       out.st_dev == err.st_dev && out.st_ino == err.st_ino;
}

static void print_text(const struct result *result, int err)
{
	if (err != ERR_REFUSED)
		render_text(on_stdout ? stderr : stdout, result);
	fflush(stdout);
	for_each(warning, *result_warnings(result))
		text_wrap(stderr, fprintf(stderr, "warning: "), 2,
			  text_of(warning->text));
	/* One line, so that it can be searched for and quoted. */
	if (err &&
	    !(answer_has_error(result) && (on_stdout || share_a_screen())))
		text_printf(stderr, "wirerate: %s\n", result->error.message);
}

int output_result(struct result *result, int err)
{
	live_clear();
	set_outcome(result, err);
	for_each_file(f)
		err = save(f, result, err);
	if (output.json_stream)
		put_json(stdout, result, NULL, JSON_C_TO_STRING_PLAIN);
	else if (output.json)
		render_json(stdout, result);
	else
		print_text(result, err);
	if (fflush(stdout) || ferror(stdout)) {
		fputs("wirerate: cannot write the result to stdout\n", stderr);
		return MAX(exit_status(err), exit_status(ERR_FAILED));
	}
	return exit_status(err);
}
