// SPDX-License-Identifier: GPL-2.0
/* The report command: shows, compares or adds up saved results. */
#include "cli/options.h"
#include "output/output.h"
#include "output/report/saved.h"

#define OPT_TYPE struct report_args
#define FILES_MAX 4000

struct report_args {
	double max_regression;
	bool merge;
};

static const struct report_args defaults = { NAN };

static const struct opt opts[] = {
	OPT("merge", NULL, flag, merge,
	    "add up the results of send, recv or tcp on several hosts"),
	OPT("max-regression", "PERCENT", percent, max_regression,
	    "fail if a rate of the second result is more than this far below the first's"),
	{}
};

/* Of a batch that is only to be a table, each result is skimmed and then dropped. */
static int load_all(const struct call *call, struct report *report)
{
	const struct report_args *args = call->args;
	bool table = call->nr_operands > 1 && !args->merge;
	bool skim = table && is_batch(call->nr_operands) && !output.json;
	struct report_load load = { .skim = skim };
	int err;

	for (unsigned int i = 0; i < call->nr_operands; i++) {
		err = report_load(report, call->operand[i], &load);
		if (err)
			return err;
		if (table)
			batch_row_of(array_add(&report->batch),
				     report->results
					     .item[report->results.n - 1]
					     ->result);
		if (skim) {
			array_clear(&report->results);
			load = (struct report_load){ .skim = true };
		}
	}
	if (table)
		batch_finish(report);
	return 0;
}

static int report_run(const struct call *call, struct result *result)
{
	const struct report_args *args = call->args;
	bool marked = known(args->max_regression);
	struct report *report = &result->report;
	int err = 0;

	if (marked && (args->merge || call->nr_operands != 2))
		return refuse(
			"--max-regression needs two results, the older one first, and no --merge");
	for (unsigned int i = 0; !err && i < call->nr_operands; i++)
		err = output_spare(call->operand[i]);
	if (!err)
		err = output_observer()->begin();
	if (!err)
		err = load_all(call, report);
	if (!err && args->merge)
		err = report_merge(report);
	if (!err && marked)
		err = report_is_alike(report);
	if (err)
		record_clear(report);
	if (report->results.n != 2)
		return err;
	report_changes(report);
	report_differences(report);
	return marked ? marks_of_report(result, args->max_regression) : 0;
}

const struct command cmd_report = {
	.name = "report",
	.operands = "FILE...",
	.summary =
		"Show a saved result, compare two, list a batch, or add them up",
	.examples =
		"wirerate report before.json after.json --html both.html\n"
		"wirerate report before.json after.json --max-regression 2% --junit ci.xml\n"
		"wirerate report card*.json --html batch.html\n"
		"wirerate report --merge host*.json\n",
	.min_operands = 1,
	.max_operands = FILES_MAX,
	.groups = { { "The results", opts }, OUTPUT_FILES },
	.defaults = &defaults,
	.size = sizeof(defaults),
	.run = report_run,
};
