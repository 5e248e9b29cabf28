"""A trace as text."""

import re

from adherence.explain.claims import claims
from adherence.explain.layout import printable
from adherence.explain.measures import quality_measures
from adherence.explain.studies import caps, cohorts
from adherence.explain.trace import BUILD_THE_REST, Trace


def describe(trace: Trace) -> str:
    member = trace.one("dim_member")
    facts = [f"Person {trace.person_id}"]
    facts += [
        f"{word} {member[name]}"
        for word, name in [("born", "birth_date"), ("died", "death_date")]
        if member.get(name)
    ]
    lines = [", ".join(facts), *claims(trace), *quality_measures(trace), *caps(trace), *cohorts(trace)]
    if trace.is_partial:
        lacking = "study PDC, enrollment, the days that each fill covers, and the rows that do not count"
        lines += ["", f"This warehouse holds a selection, so these are not shown: {lacking}.", BUILD_THE_REST]
    return re.sub(r"\n{3,}", "\n\n", "\n".join(map(printable, lines))).rstrip()
