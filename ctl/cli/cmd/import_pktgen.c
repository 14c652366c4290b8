// SPDX-License-Identifier: GPL-2.0
/* The import-pktgen command: prints a profile made from pktgen's settings. */
#include "base/lines.h"
#include "cli/command.h"
#include "cli/pktgen/pktgen.h"

static int import_run(const struct call *call, struct result *result)
{
	FILE *file;
	int err = lines_open(call->operand[0], &file);

	if (err)
		return err;
	err = pktgen_import(file, &result->import);
	fclose(file);
	return error_prefix(err, "%s", call->operand[0]);
}

const struct command cmd_import_pktgen = {
	.name = "import-pktgen",
	.operands = "FILE",
	.summary =
		"Turn pktgen's report, commands or a literal script into a profile",
	.examples = "wirerate import-pktgen /proc/net/pktgen/eth0 >eth0.conf\n"
		    "wirerate send --profile eth0.conf\n",
	.min_operands = 1,
	.max_operands = 1,
	.unlisted = " verbose ",
	.run = import_run,
};
