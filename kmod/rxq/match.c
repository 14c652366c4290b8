// SPDX-License-Identifier: GPL-2.0
/* Chooses the widest matcher that the CPU has, and lends it the vector registers. */
#define WR_BUILD_MATCHERS
#include "rxq.h"

#ifdef WR_HAS_VECTORS
#include <asm/fpu/api.h>

static const struct wr_matcher *wr_matcher_get(void)
{
	/* Nothing here uses the x87, or computes with floats. */
	kernel_fpu_begin_mask(0);
	/* The kernel clears that feature if it does not save those registers. */
	return cpu_feature_enabled(X86_FEATURE_AVX2) ? &wr_matcher_avx2 :
						       &wr_matcher_sse2;
}

#define wr_matcher_put() kernel_fpu_end()
#else
#define wr_matcher_get() (&wr_matcher_words)
#define wr_matcher_put() barrier()
#endif

u32 wr_batch_match(const struct wr_batch *batch, u32 n)
{
	const struct wr_matcher *matcher = wr_matcher_get();

	while (n && !matcher->match(batch, n))
		n /= 2;
	wr_matcher_put();
	return n;
}

void wr_descs_copy(struct wr_rx_desc *to, const struct wr_rx_desc *from, u32 n)
{
	wr_matcher_get()->copy(to, from, n);
	wr_matcher_put();
}
