// SPDX-License-Identifier: GPL-2.0
#include "tcp/test.h"

#define AT(member) offsetof(struct tcp_test, member)

const char *const tcp_pattern_names[] = { "stream", "reverse", "duplex",
					  "rr",	    "crr",     NULL };

/* An optional number that is 0 travels as null. */
static const struct number {
	const char *key;
	size_t offset;
	u64 min, max;
	bool optional;
} numbers[] = {
	{ "flows", AT(flows), 1, TCP_FLOWS_MAX },
	{ "burst", AT(burst), 1, TCP_BURST_MAX },
	{ "size_bytes", AT(size[NEAR]), 1, TCP_SIZE_MAX },
	{ "reverse_size_bytes", AT(size[FAR]), 1, TCP_SIZE_MAX },
	{ "warmup_ns", AT(warmup_ns), 0, INT64_MAX / 4 },
	{ "sndbuf_bytes", AT(sndbuf), 1, TCP_BUFFER_MAX, true },
	{ "rcvbuf_bytes", AT(rcvbuf), 1, TCP_BUFFER_MAX, true },
	{ "mss_bytes", AT(mss), TCP_MSS_LEAST, TCP_MSS_MOST, true },
	{ "data_port", AT(data_port), 1024, 65535, true },
};

static const struct number duration = { "time_ns", 0, 1, INT64_MAX / 4, true };

static const struct {
	const char *key;
	size_t offset;
} flags[] = {
	{ "nodelay", AT(nodelay) },
	{ "sendfile", AT(sendfile) },
	{ "zerocopy", AT(zerocopy) },
	{ "share_cpu", AT(share_cpu) },
};

json_object *list_encode(const struct list *list)
{
	json_object *items = must(json_object_new_array());

	for (unsigned int i = 0; i < list->n; i++)
		res_set_u64(items, NULL, list->item[i]);
	return items;
}

int list_decode(json_object *o, const char *key, struct list *list)
{
	json_object *item;

	list->n = 0;
	res_for_each(item, o, key) {
		double cpu = res_num(item, "");

		if (list->n == LIST_MAX || !(cpu >= 0 && cpu < LIST_MAX))
			return refuse("'%s' is not a list of CPUs", key);
		list->item[list->n++] = (u16)cpu;
	}
	return 0;
}

static void number_encode(json_object *o, const struct number *n, u64 value)
{
	if (value || !n->optional)
		res_set_u64(o, n->key, value);
	else
		res_set(o, n->key, NULL);
}

static int number_decode(json_object *o, const struct number *n, u64 *value)
{
	*value = res_u64(o, n->key);
	if (n->optional && !res_get(o, n->key))
		return 0;
	if (res_num(o, n->key) == (double)*value && *value >= n->min &&
	    *value <= n->max)
		return 0;
	return refuse("'%s' must be a whole number from %llu to %llu", n->key,
		      (unsigned long long)n->min, (unsigned long long)n->max);
}

json_object *test_encode(const struct tcp_test *test)
{
	const char *base = (const char *)test;
	json_object *o = res_new();

	res_set_str(o, "pattern", tcp_pattern_names[test->pattern]);
	number_encode(o, &duration,
		      test->time_ns == FOREVER ? 0 : test->time_ns);
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		number_encode(o, &numbers[i],
			      *(const u64 *)(base + numbers[i].offset));
	for (size_t i = 0; i < ARRAY_SIZE(flags); i++)
		res_set_bool(o, flags[i].key, base[flags[i].offset]);
	res_set_str(o, "congestion",
		    *test->congestion ? test->congestion : NULL);
	res_set(o, "cpus", list_encode(&test->cpus[NEAR]));
	res_set(o, "peer_cpus", list_encode(&test->cpus[FAR]));
	return o;
}

int test_decode(json_object *o, struct tcp_test *test)
{
	const char *congestion = res_str(o, "congestion") ?: "";
	char *base = (char *)test;
	int err;

	*test = (struct tcp_test){};
	while (!res_is(o, "pattern", tcp_pattern_names[test->pattern]))
		if (!tcp_pattern_names[++test->pattern])
			return refuse("this release knows no pattern '%.40s'",
				      res_str(o, "pattern") ?: "");
	if (strlen(congestion) >= sizeof(test->congestion))
		return refuse("'%.40s' is no congestion control", congestion);
	memcpy(test->congestion, congestion, strlen(congestion) + 1);
	for (size_t i = 0; i < ARRAY_SIZE(flags); i++)
		*(bool *)(base + flags[i].offset) = res_true(o, flags[i].key);

	err = number_decode(o, &duration, &test->time_ns);
	test->time_ns = test->time_ns ?: FOREVER;
	for (size_t i = 0; !err && i < ARRAY_SIZE(numbers); i++)
		err = number_decode(o, &numbers[i],
				    (u64 *)(base + numbers[i].offset));
	err = err ?: list_decode(o, "cpus", &test->cpus[NEAR]);
	return err ?: list_decode(o, "peer_cpus", &test->cpus[FAR]);
}
