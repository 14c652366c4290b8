/* SPDX-License-Identifier: GPL-2.0 */
/* What every kind of result has. */

RECORD(line)
	TEXT(text, "A sentence", BARE)
END_RECORD

RECORD(number)
	NUMBER(value, "A figure", BARE)
END_RECORD

RECORD(pair)
	TEXT(key, "A name")
	TEXT(text, "Its value")
	MEMBER(unsigned int line) /* of the file that it came from */
END_RECORD

RECORD(latency)
	WHOLE(min, "The least, in ns", REQUIRED)
	WHOLE(mean, "The mean, in ns")
	WHOLE(p50, "The median, in ns", REQUIRED)
	WHOLE(p99, "The 99th percentile, in ns", REQUIRED)
	WHOLE(p999, "The 99.9th percentile, in ns", REQUIRED)
	WHOLE(max, "The most, in ns", REQUIRED)
	WHOLE(jitter, "The 99.9th percentile less the least (RFC 8219), in ns")
END_RECORD

RECORD(advice)
	TEXT(text, "Something to try", BARE)
	MEMBER(unsigned int askers)
END_RECORD

RECORD(suspect)
	CHOICE(limit, enum limit, limit_names, "A limit that the run could not rule out", BARE)
END_RECORD

RECORD(cause)
	CHOICE(limit, enum limit, limit_names, "Something that cost speed", REQUIRED)
	NUMBER(percent, "What it cost, as a share of the ceiling", REQUIRED)
END_RECORD

RECORD(verdict)
	CHOICE(limit, enum limit, limit_names, "What stopped the traffic from going faster", REQUIRED)
	ARRAY(evidence, line, "The figures that show it", REQUIRED)
	ARRAY(advice, advice, "What to try next", REQUIRED)
	ARRAY(suspects, suspect, "If the limit is undetermined, what it may be", OMIT)
	CHOICE(direction, enum way, way_names, "Where the limit was met", OMIT)
	FLAG(sender_alone, "Nothing received, so the shares are of what was sent", OMIT)
	FLAG(of_error_test, "Its figures are the error test's, whose errors were too rare to lower a throughput", OMIT)
	NUMBER(ceiling_bps, "What the link allows, or the lower rate that was asked for")
	NUMBER(delivered_percent, "The share of the ceiling that arrived")
	ARRAY(causes, cause, "What took the rest, the dearest first", OR_NULL)
	NUMBER(unexplained_percent, "What is left of 100 after those two")
	PART(signs, signs, "The facts that it was found from", OMIT)
	MEMBER(unsigned int experiments) /* that would tell its suspects apart */
END_RECORD
