// SPDX-License-Identifier: GPL-2.0
/* The loop of measurements, on ones that only note what they are asked. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "agent/measure.h"

/* cmocka has a fail() of its own. */
#undef fail
#include <cmocka.h>

struct script {
	unsigned int polls; /* until it is done; 0 to run until it is stopped */
	const char *fails_at;
	int err;
	bool reports;
};

struct fake {
	struct measurement m;
	struct script script;
	char name;
};

static char steps[1024];

/* Each step records a message, as a failure that is dealt with would. */
static int note(struct measurement *m, const char *step)
{
	struct fake *f = (struct fake *)m;
	size_t len = strlen(steps);

	/* A loop that never stops a measurement ends here. */
	assert_true(len < sizeof(steps) - 32);
	sprintf(steps + len, "%s%c:%s", len ? " " : "", f->name, step);
	error_set("%c at %s", f->name, step);
	return text_is(f->script.fails_at, step) ? f->script.err : 0;
}

static int on_prepare(struct measurement *m)
{
	return note(m, "prepare");
}

static int on_stand_by(struct measurement *m)
{
	return note(m, "stand-by");
}

static int on_cue(struct measurement *m)
{
	return note(m, "cue");
}

static int on_start(struct measurement *m)
{
	return note(m, "start");
}

static int on_poll(struct measurement *m, bool stop, bool report_due)
{
	struct fake *f = (struct fake *)m;

	m->done = stop || (f->script.polls && !--f->script.polls);
	return note(m, stop ? "stop" : "poll");
}

static int on_report(struct measurement *m, u64 elapsed_ns)
{
	return note(m, "report");
}

static int on_finish(struct measurement *m, int err)
{
	struct error given = {};
	int own;

	error_keep(&given, err);
	own = note(m, "finish");
	return err ? error_resume(&given) : own;
}

static const struct measurement_ops fake_ops = {
	.prepare = on_prepare,
	.stand_by = on_stand_by,
	.cue = on_cue,
	.start = on_start,
	.poll = on_poll,
	.report = on_report,
	.finish = on_finish,
};

/* Only the last interval is ever reported, however slow the host is. */
static int run(const struct script *scripts, size_t n, u64 start_at_ns)
{
	const struct observer observer = { start_at_ns, 3600 * NSEC_PER_SEC };
	struct measurement *all[2];

	*steps = '\0';
	for (size_t i = 0; i < n; i++) {
		struct fake *f = must(malloc(sizeof(*f)));

		*f = (struct fake){ .m = { .ops = &fake_ops,
					   .time_ns = FOREVER,
					   .reports = scripts[i].reports,
					   .reports_to_the_end = true,
					   .fd = -1 },
				    .script = scripts[i],
				    .name = (char)('a' + i) };
		all[i] = &f->m;
	}
	return measure_all(all, n, &observer);
}

static void steps_come_in_order(void **state)
{
	assert_int_equal(run(&(struct script){ 2, .reports = true }, 1, 0), 0);
	assert_string_equal(
		steps,
		"a:prepare a:cue a:start a:poll a:poll a:report a:finish");
}

#define PREPARED "a:prepare b:prepare "
#define STARTED PREPARED "a:cue b:cue a:start b:start "
#define FINISHED "a:finish b:finish"

static void two_run_together(void **state)
{
	assert_int_equal(run((struct script[]){ { 1 }, { 3 } }, 2, 0), 0);
	assert_string_equal(steps,
			    STARTED "a:poll b:poll b:poll b:poll " FINISHED);
}

static void the_first_failure_stops_the_other(void **state)
{
	static const struct {
		struct script scripts[2];
		const char *steps, *message;
	} rows[] = {
		{ { { 0, "poll", ERR_FAILED } },
		  STARTED "a:poll b:stop " FINISHED,
		  "a at poll" },
		{ { {}, { 0, "poll", ERR_FAILED } },
		  STARTED "a:poll b:poll a:stop " FINISHED,
		  "b at poll" },
		{ { { 0, "stop", ERR_FAILED }, { 0, "poll", ERR_FAILED } },
		  STARTED "a:poll b:poll a:stop " FINISHED,
		  "b at poll" },
		{ { { 0, "finish", ERR_FAILED }, { 0, "poll", ERR_FAILED } },
		  STARTED "a:poll b:poll a:stop " FINISHED,
		  "b at poll" },
		{ { { 1, "report", ERR_FAILED, true } },
		  STARTED "a:poll a:report b:stop " FINISHED,
		  "a at report" },
		{ { { 1, "finish", ERR_FAILED }, { 1 } },
		  STARTED "a:poll b:poll " FINISHED,
		  "a at finish" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		assert_int_equal(run(rows[i].scripts, 2, 0), ERR_FAILED);
		assert_string_equal(steps, rows[i].steps);
		assert_string_equal(error_message(), rows[i].message);
	}
}

static void a_refusal_stands_until_one_has_started(void **state)
{
	static const struct {
		size_t who;
		const char *step, *steps;
		int err;
	} rows[] = {
		{ 0, "prepare", "a:prepare " FINISHED, ERR_REFUSED },
		{ 1, "prepare", PREPARED FINISHED, ERR_REFUSED },
		{ 1, "cue", PREPARED "a:cue b:cue " FINISHED, ERR_REFUSED },
		{ 0, "start", PREPARED "a:cue b:cue a:start " FINISHED,
		  ERR_REFUSED },
		{ 1, "start", STARTED "a:stop " FINISHED, ERR_FAILED },
		{ 0, "poll", STARTED "a:poll b:stop " FINISHED, ERR_FAILED },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		struct script scripts[2] = {};

		scripts[rows[i].who] =
			(struct script){ 0, rows[i].step, ERR_REFUSED };
		assert_int_equal(run(scripts, 2, 0), rows[i].err);
		assert_string_equal(steps, rows[i].steps);
		assert_non_null(strstr(error_message(), rows[i].step));
	}
}

static void trouble_ends_the_wait_for_the_start(void **state)
{
	u64 later = clock_ns(CLOCK_REALTIME) + 60 * NSEC_PER_SEC;

	assert_int_equal(run(&(struct script){ 1, "stand-by", ERR_FAILED }, 1,
			     later),
			 ERR_FAILED);
	assert_string_equal(steps, "a:prepare a:stand-by a:finish");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(steps_come_in_order),
		cmocka_unit_test(two_run_together),
		cmocka_unit_test(the_first_failure_stops_the_other),
		cmocka_unit_test(a_refusal_stands_until_one_has_started),
		cmocka_unit_test(trouble_ends_the_wait_for_the_start),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
