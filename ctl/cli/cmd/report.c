// SPDX-License-Identifier: GPL-2.0
#include <sys/stat.h>

#include "cli/command.h"
#include "output/output.h"
#include "output/saved.h"

#define OPT_TYPE struct report_args
#define FILES_MAX 1024

struct report_args {
	const char *html;
	bool merge;
};

static const struct opt opts[] = {
	OPT("html", "FILE", text, html, "also write a page there, with plots"),
	OPT("merge", NULL, flag, merge,
	    "add up the results of send, recv or tcp on several hosts"),
	{}
};

static bool same_file(const char *a, const char *b)
{
	struct stat x, y;

	return !stat(a, &x) && !stat(b, &y) && S_ISREG(x.st_mode) &&
	       x.st_dev == y.st_dev && x.st_ino == y.st_ino;
}

static int report_run(const struct call *call, struct result *result)
{
	struct report *report = &result->report;
	const struct report_args *args = call->args;
	struct report_load load = {};
	int err;

	output.html = args->html;
	err = output_check();
	for (unsigned int i = 0; !err && i < call->nr_operands; i++) {
		if (args->html && same_file(args->html, call->operand[i]))
			err = refuse(
				"--html '%s' would replace a result; name another file",
				args->html);
		else
			err = report_load(report, call->operand[i], &load);
	}
	if (!err && args->merge)
		err = report_merge(report);
	if (err)
		array_clear(&report->results);
	if (report->results.n == 2)
		report_changes(report);
	return err;
}

const struct command cmd_report = {
	.name = "report",
	.operands = "FILE...",
	.summary = "Show saved results, set two side by side, or add them up",
	.examples = "wirerate report before.json after.json --html both.html\n"
		    "wirerate report --merge host*.json\n",
	.min_operands = 1,
	.max_operands = FILES_MAX,
	.groups = { { "The report", opts } },
	.size = sizeof(struct report_args),
	.run = report_run,
};
