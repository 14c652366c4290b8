// SPDX-License-Identifier: GPL-2.0
/* Judges the results of selftests/corpus again, and holds each to the truth in its note. */
#include <glob.h>
#include <setjmp.h>
#include <stdarg.h>

#include "judge/diagnosis/diagnosis.h"
#include "rejudge.h"

/* cmocka has a fail() of its own. */
#undef fail
#include <cmocka.h>

#define TRUTH "truth: "
#define SAMPLES_MAX 4096

enum grade {
	RIGHT,
	UNDETERMINED,
	WRONG,
	GRADES
};

static struct sample {
	struct result *result;
	enum grade grade;
	unsigned int answer;
} samples[SAMPLES_MAX];
static size_t nr_samples;

#define for_each_sample(s) \
	for (struct sample *s = samples; s < samples + nr_samples; s++)

/* A .json file is one result, and a .jsonl.xz has one on each line. */
static void read_file(const char *path)
{
	bool packed = !strcmp(strrchr(path, '.'), ".xz");
	char *text = NULL;
	size_t size;
	FILE *file;

	setenv("CORPUS_FILE", path, 1);
	file = packed ? popen("xz -dc \"$CORPUS_FILE\"", "r") :
			fopen(path, "r");
	assert_non_null(file);
	while (getdelim(&text, &size, packed ? '\n' : '\0', file) > 0) {
		struct result *result = parse_result(text);

		if (!result ||
		    strncmp(text_of(result->note), TRUTH, strlen(TRUTH)))
			fail_msg("%s needs a result whose note begins '" TRUTH
				 "'",
				 path);
		assert_true(nr_samples < SAMPLES_MAX);
		samples[nr_samples++].result = result;
	}
	free(text);
	assert_int_equal(packed ? pclose(file) : fclose(file), 0);
}

/* Whether the note has @limit, in every direction or in that of the verdict. */
static bool is_true(const struct result *r, enum limit limit)
{
	const char *way = text_of(way_names[r->run.verdict.direction]);
	const char *word = r->note + strlen(TRUTH);

	while (*word && *word != ';') {
		size_t len = strcspn(word, " ;");

		if (text_is(TEXTF("%.*s", (int)len, word), limit_name(limit)) ||
		    text_is(TEXTF("%.*s", (int)len, word),
			    TEXTF("%s/%s", limit_name(limit), way)))
			return true;
		word += len + (word[len] == ' ');
	}
	return false;
}

/* Judges @s. Its answer has a bit for the limit and one for each suspect. */
static struct sample judged(const struct sample *s)
{
	const struct verdict *v = &s->result->run.verdict;
	struct sample now = { s->result, WRONG };

	rejudge(s->result);
	now.answer = 1U << v->limit;
	for_each(suspect, v->suspects) {
		now.answer |= 1U << suspect->limit;
		if (is_true(s->result, suspect->limit))
			now.grade = UNDETERMINED;
	}
	if (is_true(s->result, v->limit))
		now.grade = RIGHT;
	return now;
}

static void show(const char *why, const struct result *r)
{
	json_object *suspects = json_encode(&r->run.verdict);

	print_error("%s: %s says %s %s; %s\n", why, r->command,
		    limit_name(r->run.verdict.limit),
		    json_object_to_json_string(
			    json_object_object_get(suspects, "suspects")),
		    r->note);
	json_object_put(suspects);
}

static int load(void **state)
{
	glob_t found;

	if (glob("selftests/corpus/*.{json,jsonl.xz}", GLOB_BRACE, NULL,
		 &found))
		return -1;
	for (size_t i = 0; i < found.gl_pathc; i++)
		read_file(found.gl_pathv[i]);
	globfree(&found);
	for_each_sample(s)
		*s = judged(s);
	return 0;
}

static int unload(void **state)
{
	for_each_sample(s)
		record_free(s->result);
	nr_samples = 0;
	return 0;
}

static void none_is_wrong(void **state)
{
	size_t wrong = 0;

	assert_true(nr_samples >= 400);
	for_each_sample(s) {
		if (s->grade == WRONG)
			show("wrong", s->result);
		wrong += s->grade == WRONG;
	}
	assert_int_equal(wrong, 0);
}

/* Of those in which a cause cost something. The exam has the goals; these catch a step back. */
static void enough_are_right(void **state)
{
	static const struct {
		const char *command;
		size_t percent;
	} floors[] = { { "send", 50 },
		       { "tcp", 60 },
		       { "compare", 92 },
		       { "validate", 92 } };

	for (size_t i = 0; i < ARRAY_SIZE(floors); i++) {
		size_t right = 0, all = 0;

		for_each_sample(s) {
			if (!text_is(s->result->command, floors[i].command) ||
			    is_true(s->result, LIMIT_LINK))
				continue;
			right += s->grade == RIGHT;
			all++;
		}
		print_message("%s: %zu of %zu right\n", floors[i].command,
			      right, all);
		assert_true(all && 100 * right >= floors[i].percent * all);
	}
}

static void accounts_add_up(void **state)
{
	for_each_sample(s) {
		const struct verdict *v = &s->result->run.verdict;
		double sum = v->delivered_percent + v->unexplained_percent;

		for_each(cause, v->causes)
			sum += cause->percent;
		if (fabs(sum - 100) > 0.01)
			fail_msg("%g: %s", sum, s->result->note);
	}
}

static bool changes_an_answer(void)
{
	for_each_sample(s)
		if (judged(s).answer != s->answer)
			return true;
	return false;
}

static void every_rule_changes_an_answer(void **state)
{
	size_t idle = 0;

	for (struct rule *rule = rules; rule->words; rule++) {
		enum traffic_kind traffic = rule->traffic;

		rule->traffic = 0;
		if (!changes_an_answer()) {
			print_error("rule %td, for %s, changes none\n",
				    rule - rules + 1, limit_name(rule->limit));
			idle++;
		}
		rule->traffic = traffic;
	}
	assert_int_equal(idle, 0);
}

static void order_of_the_rules_decides_nothing(void **state)
{
	struct rule *last = rules;
	bool changed = false;

	while (last[1].words)
		last++;
	for (int pass = 0; pass < 2; pass++) {
		for (struct rule *a = rules, *b = last; a < b; a++, b--) {
			struct rule first = *a;

			*a = *b;
			*b = first;
		}
		changed |= !pass && changes_an_answer();
	}
	assert_false(changed);
}

static size_t count_wrong(const char *why)
{
	size_t wrong = 0;

	for_each_sample(s) {
		if (s->grade == WRONG || judged(s).grade != WRONG)
			continue;
		show(why, s->result);
		wrong++;
	}
	return wrong;
}

static void no_threshold_is_fitted(void **state)
{
	/* The value from which its distance is moved. */
	enum {
		DEFINES = -1,
		PLAIN,
		NEAR_1,
		NEAR_100 = 100
	};
	const struct {
		const char *name;
		double *value, usual, from;
	} all[] = {
#define THRESHOLD(name, value, kind, ...) { #name, &th.name, value, kind },
#include "judge/diagnosis/thresholds.h"
	};
	size_t wrong = 0;

	for (size_t i = 0; i < ARRAY_SIZE(all); i++) {
		double value = all[i].usual, from = all[i].from;

		for (int fifths = 4; from != DEFINES && fifths <= 6;
		     fifths += 2) {
			*all[i].value = from + (value - from) * fifths / 5;
			wrong += count_wrong(
				TEXTF("%s=%g", all[i].name, *all[i].value));
		}
		*all[i].value = value;
	}
	assert_int_equal(wrong, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(none_is_wrong),
		cmocka_unit_test(enough_are_right),
		cmocka_unit_test(accounts_add_up),
		cmocka_unit_test(every_rule_changes_an_answer),
		cmocka_unit_test(order_of_the_rules_decides_nothing),
	};
	/* It judges the corpus a hundred times. */
	const struct CMUnitTest deep[] = {
		cmocka_unit_test(no_threshold_is_fitted),
	};
	int failed = cmocka_run_group_tests(tests, load, unload);

	if (*text_of(getenv("TEST_DEEP")))
		failed += cmocka_run_group_tests(deep, load, unload);
	return failed;
}
