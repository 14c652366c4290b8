// SPDX-License-Identifier: GPL-2.0
#include "cli/lines.h"
#include "cmd/commands.h"
#include "pktgen/pktgen.h"
#include "render/text.h"

static int import_run(const struct call *call, json_object *result)
{
	FILE *file;
	int err = lines_open(call->operand[0], &file);

	if (err)
		return err;
	err = pktgen_import(file, result);
	fclose(file);
	return err ? error_prefix(err, "%s", call->operand[0]) : 0;
}

static void import_print(FILE *out, json_object *result)
{
	for (const char *p = res_str(result, "profile") ?: ""; *p; p += !!*p) {
		int len = (int)strcspn(p, "\n");

		text_printf(out, "%.*s\n", len, p);
		p += len;
	}
}

const struct command cmd_import_pktgen = {
	.name = "import-pktgen",
	.operands = "FILE",
	.summary =
		"Turn pktgen's commands, a script or its report into a profile; nothing is run",
	.examples = "wirerate import-pktgen /proc/net/pktgen/eth0 >eth0.conf\n"
		    "wirerate send --profile eth0.conf\n",
	.min_operands = 1,
	.max_operands = 1,
	.run = import_run,
	.print = import_print,
};
