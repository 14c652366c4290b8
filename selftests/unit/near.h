/* SPDX-License-Identifier: GPL-2.0 */
/* Include this after cmocka.h. Unknown is near to nothing. */
#ifndef WR_UNIT_NEAR_H
#define WR_UNIT_NEAR_H

#include <math.h>

static inline void assert_near(double got, double want, double within)
{
	if (!(fabs(got - want) <= within))
		fail_msg("got %.6f, not %.6f", got, want);
}

#endif
