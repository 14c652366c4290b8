// SPDX-License-Identifier: GPL-2.0
/* Gateways' subnets, and the frames of ARP and neighbour discovery. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "sys/responder.h"

/* cmocka has a fail() of its own. */
#undef fail
#include <cmocka.h>

static void assert_refused(int err, const char *input, const char *words)
{
	if (err != ERR_REFUSED || !strstr(error_message(), words))
		fail_msg("'%s' gave %d: %s", input, err, error_message());
}

static void bad_gateways_are_refused(void **state)
{
	static const char *const rows[][2] = {
		{ "10.0.0.1", "not two addresses" },
		{ "10.0.0.1,10.0.1.1,10.0.2.1", "not two addresses" },
		{ "10.0.0.1,", "empty item" },
		{ "router,10.0.1.1", "'router' is not an IP address" },
		{ "10.0.0.1/32,10.0.1.1", "from 1 to 31" },
		{ "10.0.0.1/,10.0.1.1", "from 1 to 31" },
		{ "10.0.0.0/24,10.0.1.1", "edge of its subnet" },
		{ "10.0.0.255,10.0.1.1", "edge of its subnet" },
		{ "10.0.0.1,10.0.0.2", "one subnet" },
		{ "10.0.0.1,10.1.0.1/8", "one subnet" },
		{ "10.0.0.1,2001:2::1", "mixes" },
		{ "fe80::1,2001:2::1", "one subnet" },
		{ "224.0.0.1,10.0.1.1", "no subnet" },
	};
	struct subnet side[2];

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++)
		assert_refused(subnets_parse(rows[i][0], side), rows[i][0],
			       rows[i][1]);
	assert_int_equal(subnets_parse("10.0.0.1/30, 10.0.0.5/30", side), 0);
}

static void hosts_follow_the_subnet(void **state)
{
	static const char *const rows[][2] = {
		{ "198.18.0.254", "198.18.0.1-198.18.0.254" },
		{ "10.0.0.5/30", "10.0.0.5-10.0.0.6" },
		{ "10.0.0.5/31", "10.0.0.4-10.0.0.5" },
		{ "10.9.9.9/8", "10.0.0.1-10.0.1.0" },
		{ "2001:2::fe", "2001:2::1-2001:2::100" },
		{ "2001:2:0:7::1/48", "2001:2::1-2001:2::100" },
		{ "fe80::1%eth0", "2001:2::1-2001:2::100" },
		{ "fe80::1@2001:db8:a::/64", "2001:db8:a::1-2001:db8:a::100" },
		{ "2001:2::1/127", "2001:2::-2001:2::1" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		struct subnet subnet;
		struct block hosts;

		assert_int_equal(subnet_parse(rows[i][0], &subnet), 0);
		hosts = subnet_hosts(&subnet, 256);
		assert_string_equal(block_text(&hosts).s, rows[i][1]);
	}
}

static void given_ranges_are_clipped(void **state)
{
	static const char *const refused[][2] = {
		{ "10.0.0.0/24", "gateway's own" },
		{ "9.0.0.0-10.0.0.5", "edge" },
		{ "10.0.255.250-10.0.255.255", "edge" },
		{ "10.0.1.0-10.0.17.0", "more than 4096" },
		{ "2001:2::1", "not IPv4" },
	};
	struct subnet subnet;
	struct block block;
	struct ip ip = { 4, { 10, 0, 1, 255 } };

	assert_int_equal(subnet_parse("10.0.0.254/16", &subnet), 0);
	for (size_t i = 0; i < ARRAY_SIZE(refused); i++)
		assert_refused(subnet_clip(&subnet, refused[i][0], &block),
			       refused[i][0], refused[i][1]);
	assert_int_equal(subnet_clip(&subnet, "11.0.0.0/8", &block), 0);
	assert_int_equal(block.n, 0);
	assert_int_equal(subnet_clip(&subnet, "10.0.1.0/24", &block), 0);
	assert_int_equal(block_find(&block, &ip), 255);
	ip.bytes[2] = 0;
	assert_int_equal(block_find(&block, &ip), -1);
}

/* Each shorter frame lies at the end of its memory, where the sanitizer watches. */
static void messages_come_back_and_stay_in_bounds(void **state)
{
	for (unsigned int i = 0; i < 8; i++) {
		unsigned int len = i & 1 ? 16 : 4;
		struct discovery out = { i & 2 ? DISCOVERY_TELL : DISCOVERY_ASK,
					 { len, { 32, 1, 0, 2 } },
					 { len, { 32, 1, 0, 3 } },
					 0x020000000001,
					 .tags.vlan = i & 4 ? 100 : 0 },
				 in;
		u8 frame[DISCOVERY_MAX];
		size_t size = discovery_write(&out, frame);

		assert_true(discovery_read(frame, size, 0, &in));
		assert_true(in.kind == out.kind &&
			    tags_equal(in.tags, out.tags));
		assert_true(ip_equal(&in.sender, &out.sender) &&
			    ip_equal(&in.target, &out.target));
		assert_int_equal(in.sender_mac, out.sender_mac);
		assert_true(discovery_read(frame, size, 7, &in));
		assert_false(tags_equal(in.tags, out.tags));
		while (--size) {
			u8 *cut = memcpy(must(malloc(size)), frame, size);

			assert_true(size >= 42 ||
				    !discovery_read(cut, size, 0, &in));
			discovery_read(cut, size, 0, &in);
			free(cut);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(bad_gateways_are_refused),
		cmocka_unit_test(hosts_follow_the_subnet),
		cmocka_unit_test(given_ranges_are_clipped),
		cmocka_unit_test(messages_come_back_and_stay_in_bounds),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
