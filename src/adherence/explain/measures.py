"""The quality measures part of an explanation: each result, why a member is left out, and any gap still open."""

from collections.abc import Iterator

from adherence.explain.layout import count, heading
from adherence.explain.trace import Row, Trace

# Any other reason is an age, or the name of a value set, which says what it is.
REASONS = {
    "unknown_age": "the date of birth is unknown",
    "death": "died before the end of the year",
    "short_period": "the first fill leaves too few days to measure",
    "no_pharmacy_claims": "the pharmacy claims do not reach back to the days that would be measured",
    "no_fill": "no fill of the measure's drugs",
    "one_fill_date": "filled on only one date",
    "short_supply": "under 15 days' supply in all",
    "short_episode": "the opioid episode is under 90 days",
    "unknown_dose": "a fill has no strength or quantity, so the dose is unknown",
    "unknown_providers": "too few fills name their prescriber or pharmacy",
    "one_diagnosis_date": "diagnosed on only one date",
    "cardiovascular_disease": "has cardiovascular disease, which has its own statin measure",
    "no_statin": "no fill of a statin that counts",
    "nonacute_transfer": "discharged to a skilled-nursing facility",
    "still_in_follow_up": "the 180 days from discharge have not yet passed",
    "enrollment_gap": "not enrolled with this payer for all the time that the measure requires",
    "hospice": "hospice care in the year",
    "esrd": "end-stage renal disease",
    "copd": "chronic obstructive lung disease",
    "insulin": "an insulin fill in the treatment period",
    "sacubitril": "a sacubitril fill in the treatment period",
    "no_days_after_stays": "stays cover the whole treatment period",
}


def why_excluded(reason: str) -> str:
    return REASONS.get(reason, reason.replace("_", " "))


def quality_measures(trace: Trace) -> Iterator[str]:
    shown = [
        row
        for row in trace.rows("measure_results")
        if trace.year in (None, row["measurement_year"]) and trace.drug_class in (None, row["measure"])
    ]
    for year, payer in dict.fromkeys((row["measurement_year"], row["payer"]) for row in shown):
        yield from heading(f"Quality measures: {year}, {payer}")
        for row in shown:
            if (row["measurement_year"], row["payer"]) == (year, payer):
                measure = trace.one("measures", measure=row["measure"])
                yield f"  {measure['label']} ({row['measure']}): {_result(row, measure)}"
                if gap := trace.one("open_gaps", measure=row["measure"], payer=payer, measurement_year=year):
                    yield f"    {_gap(gap)}"


def _result(row: Row, measure: Row) -> str:
    if reason := row["exclusion_reason"]:
        shown_on = f", first shown on {row['exclusion_date']}" if row["exclusion_date"] else ""
        return f"excluded as {reason}: {why_excluded(reason)}{shown_on}."
    place = "in the numerator" if row["in_numerator"] else "not in the numerator"
    helps = row["in_numerator"] == measure["higher_is_better"]
    return f"{place}, which counts {'for' if helps else 'against'} the plan{_days(row)}."


def _days(row: Row) -> str:
    if row["days_counted"] is None:
        return ""
    if row["days_in_period"] is None:
        return f"; {count(row['days_counted'], 'day')} with the drugs in hand together"
    return f"; {row['days_counted']} of {row['days_in_period']} days covered from {row['index_date']}"


def _gap(gap: Row) -> str:
    facts = [f"Open gap: {gap['gap'].replace('_', ' ')}."]
    if gap["days_dispensed_together"] is not None:
        facts.append(f"Supply already dispensed overlaps on {gap['days_dispensed_together']} days.")
    facts += [
        f"{label}: {gap[column]}."
        for label, column in [("Drugs", "drugs"), ("Prescribers", "prescriber_npis")]
        if gap[column]
    ]
    return " ".join(facts)
