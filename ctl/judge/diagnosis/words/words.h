/* SPDX-License-Identifier: GPL-2.0 */
/* Words make a verdict's evidence and advice from its signs. They decide nothing. */
#ifndef WR_DIAGNOSIS_WORDS_H
#define WR_DIAGNOSIS_WORDS_H

#include "judge/diagnosis/signs/signs.h"

/* What a rule has to say of @limit. It is @sure if it claims, and not if it only suspects. */
struct saying {
	const struct subject *subject;
	const char *topic;
	enum limit limit;
	bool sure;
};

/* sentences.c: adds those of the topic to @v. */
void say(struct verdict *v, const struct saying *y);
/* terms.c: the text of a term, in @room; or NULL if it is unknown or does not hold. */
const char *term_text(const struct saying *y, const char *name,
		      char room[TEXTF_MAX]);

#endif
