# SPDX-License-Identifier: GPL-2.0
#
# Reads one job's TAP and reports on it. Appends "passed failed skipped unjudged"
# to the file named by "counts". "status" is the job's exit status; with "strict"
# set, a skip is a failure. A case that ran with its assertions off is neither a
# pass nor a sign that the machine lacks something.

function failure(what) {
	failed++
	report = report "    FAILED: " what "\n" pending
}

function skip(what) {
	if (strict) {
		failure(what " was skipped, which CI does not allow")
	} else {
		skipped++
		report = report "    skipped: " what "\n" pending
	}
}

/^TAP version|^# Totals:|^# (not )?ok - / { next }

/^1\.\.[1-9]/ { planned += substr($1, 4); next }

/^(not )?ok / {
	seen++
	name = $0
	sub(/^(not )?ok [0-9]* *(- )?/, "", name)
	if (/^ok .* # SKIP not judged/)
		unjudged++
	else if (sub(/ *# SKIP.*/, "", name))
		skip(name)
	else if (/^not/)
		failure(name)
	else {
		passed++
		if (pending)
			report = report "    " name "\n" pending
	}
	pending = ""
	next
}

{ pending = pending "        " $0 "\n" }

END {
	if (status == 4 && !seen)
		skip("everything")
	else if (!planned || seen != planned)
		failure(sprintf("%d of %d results, exit status %d%s", seen,
			planned, status, status == 124 ? " (timeout)" : ""))
	else if (status && !failed)
		failure("exit status " status)
	else
		report = report pending

	printf "%-4s %s: %d passed, %s%d s\n%s",
		failed ? "FAIL" : skipped ? "skip" : unjudged ? "ran" : "ok",
		label, passed, unjudged ? unjudged " not judged, " : "",
		seconds, report
	print passed + 0, failed + 0, skipped + 0, unjudged + 0 >>counts
}
