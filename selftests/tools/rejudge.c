// SPDX-License-Identifier: GPL-2.0
/* Reads saved results, one on each line, and prints the verdict that each gets now. */
#include "../unit/rejudge.h"

int main(void)
{
	char *line = NULL;
	size_t size;

	while (getline(&line, &size, stdin) > 0) {
		struct result *result = parse_result(line);
		json_object *json;

		if (!result)
			return 1;
		rejudge(result);
		json = json_encode(&result->run.verdict);
		puts(json_object_to_json_string(json));
		json_object_put(json);
		record_free(result);
	}
	free(line);
	return 0;
}
