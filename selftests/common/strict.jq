# SPDX-License-Identifier: GPL-2.0
#
# Makes it an error to compute with null, which jq orders below every number,
# adds as zero and finds equal to any other missing value. strict-jq loads this.
#
# jq compiles "a < b" to _less(a; b), and so on, and a definition hides the
# builtin from what follows it. So the helpers come first. lab/harness.sh would
# notice a jq that compiles otherwise.

# strict-jq puts this in the place of a null that the filter spells out.
def explicit_null: {"explicit null": true};

def refuse($what): error("strict: \($what)");
def given($use): if . == null then refuse("\($use) is given null") else . end;

# An object may have null members, as results do.
def whole($use):
	given($use) | if type == "array" then map(whole($use)) else . end;

def filled($use):
	if . == [] then refuse("\($use) is given nothing") else . end;

def same($a; $b):
	if $a == explicit_null or $b == explicit_null then
		all($a, $b; . == null or . == explicit_null)
	elif ($a | type) == ($b | type) and ($a | type | IN("array", "object")) and
		($a | keys) == ($b | keys) then
		[($a | keys[]) as $key | same($a[$key]; $b[$key])] | all
	else
		($a | whole("== or !=")) == ($b | whole("== or !="))
	end;

def ordered($use; $a; $b):
	if ($a | whole($use) | type) == ($b | whole($use) | type) then .
	else refuse("\($a | tojson) \($use) \($b | tojson) mixes types") end;

# A definition sees itself, so the builtins need other names.
def jq_contains($part): contains($part);
def jq_length: length;
def jq_add: add;
def jq_min: min;
def jq_max: max;
def jq_unique: unique;
def jq_group_by(key): group_by(key);
def jq_sort_by(key): sort_by(key);
def jq_tostring: tostring;
def jq_all: all;
def below($a; $b): $a < $b;
def sum($a; $b): $a + $b;
def negated: not;

def IN(values):
	. as $value |
	(. == null and any(values; . == explicit_null)) or any(values; same($value; .));

def contains($part): whole("contains") | jq_contains($part | whole("contains"));
def select(condition): if condition | given("select") then . else empty end;
def length: whole("length") | jq_length;
def add: whole("add") | jq_add;
def min: whole("min") | jq_min;
def max: whole("max") | jq_max;
def unique: whole("unique") | jq_unique;
def group_by(key): jq_group_by(key | whole("group_by"));
def sort_by(key): jq_sort_by(key | whole("sort_by"));
def tostring: whole("tostring") | jq_tostring;
def all(values; condition): [values | condition] | filled("all") | jq_all;
def all(condition): all(.[]; condition);
def all: all(.);
def not: given("not") | negated;

def _less($a; $b): ordered("<"; $a; $b) | below($a; $b);
def _lesseq($a; $b): ordered("<="; $a; $b) | below($b; $a) | negated;
def _greater($a; $b): ordered(">"; $a; $b) | below($b; $a);
def _greatereq($a; $b): ordered(">="; $a; $b) | below($a; $b) | negated;
def _plus($a; $b): sum($a | given("+"); $b | given("+"));
def _equal($a; $b): same($a; $b);
def _notequal($a; $b): same($a; $b) | negated;
