/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A wr_matcher for one width of register, which is a lane. It has no guard, since
 * match.h includes it for each. Differences are gathered with no branch, and tested
 * once for the batch.
 */

#define LANE u64 WR_LANE_SHAPE __attribute__((__may_alias__))

/* Adds the differences of one line to @diff. Only @aligned need be so. */
static __always_inline WR_LANE_CODE void
WR_LANES(line)(LANE *diff, const u8 *aligned, const u8 *other)
{
#pragma GCC unroll 8
	for (size_t i = 0; i < WR_LINE / sizeof(*diff); i++) {
		LANE lane;

		__builtin_memcpy(&lane, other + i * sizeof(lane), sizeof(lane));
		*diff |= lane ^ ((const LANE *)aligned)[i];
	}
}

/* For a multiple of eight frames of one length, which has @lines whole lines before its last. */
static __always_inline WR_LANE_CODE bool
WR_LANES(uniform)(struct wr_batch b, size_t n, size_t lines)
{
	long last = __le16_to_cpu(b.result->len) - WR_LINE;
	__le64 any = b.result->all, all = any;
	LANE diff = { 0 };

	for (; n; n -= WR_GROUP, b.desc += WR_GROUP, b.got += WR_GROUP,
		  b.want += WR_GROUP) {
#pragma GCC unroll 8
		for (size_t k = 0; k < WR_GROUP; k++) {
			const u8 *got = b.got[k], *want = b.want[k].data;

			any |= b.desc[k].result.all;
			all &= b.desc[k].result.all;
			if (lines)
				WR_LANES(line)(&diff, got, want);
			WR_LANES(line)(&diff, want + last, got + last);
		}
	}
	return !(WR_LANE_FOLD(diff) |
		 (__le64_to_cpu(any ^ all) & (WR_RX_TELLING | b.untagged)));
}

static WR_LANE_CODE bool WR_LANES(match)(const struct wr_batch *b, size_t n)
{
	size_t len = __le16_to_cpu(b->result->len);
	size_t k = b->uniform && len <= 2 * WR_LINE ? n - n % WR_GROUP : 0;
	__le64 unexpected = 0;
	LANE diff = { 0 };

	if (!(len <= WR_LINE ? WR_LANES(uniform)(*b, k, 0) :
			       WR_LANES(uniform)(*b, k, 1)))
		return false;
	for (; k < n; k++) {
		const u8 *got = b->got[k], *want = b->want[k].data;
		long last = __le16_to_cpu(b->result[k].len) - WR_LINE;

		unexpected |= b->desc[k].result.all ^ b->result[k].all;
		WR_LANES(line)(&diff, want + last, got + last);
		for (long at = 0; at < last; at += WR_LINE)
			WR_LANES(line)(&diff, got + at, want + at);
	}
	return !(WR_LANE_FOLD(diff) |
		 (__le64_to_cpu(unexpected) & (WR_RX_TELLING | b->untagged)));
}

static WR_LANE_CODE void WR_LANES(copy)(struct wr_rx_desc *to,
					const struct wr_rx_desc *from, size_t n)
{
	for (; n >= 16; n -= 16, to += 16, from += 16) {
#pragma GCC unroll 32
		for (size_t at = 0; at < 16 * sizeof(*to); at += sizeof(LANE)) {
			LANE lane;

			__builtin_memcpy(&lane, (const u8 *)from + at,
					 sizeof(lane));
			__builtin_memcpy((u8 *)to + at, &lane, sizeof(lane));
		}
	}
	while (n--)
		to[n] = from[n];
}

static const struct wr_matcher
	WR_LANES(matcher) __maybe_unused = { WR_LANES(match), WR_LANES(copy) };

#undef LANE
#undef WR_LANES
#undef WR_LANE_SHAPE
#undef WR_LANE_CODE
#undef WR_LANE_FOLD
