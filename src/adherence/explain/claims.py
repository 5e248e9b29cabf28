"""The claims part of an explanation: the rows, where their supply went, and the sums behind each measure."""

from collections.abc import Iterator
from datetime import date

from adherence.explain.layout import Lines, count, heading, proportion, table
from adherence.explain.measures import why_excluded
from adherence.explain.trace import Row, Trace, distinct


def claims(trace: Trace) -> Iterator[str]:
    if trace.is_partial:
        yield from _summary(trace) + _part_d_sums(trace) + _counted_fills(trace)
        return
    member = trace.one("dim_member")
    if not (member.get("has_claims") or member.get("has_eligibility") or trace.rows("uncounted_rows")):
        return
    yield from _summary(trace)
    yield from _background(trace)
    for drug_class, period_start in trace.study_periods():
        yield from _study_period(trace, drug_class, period_start)
    yield from _unclassed(trace)
    for period in trace.part_d_periods():
        yield from _part_d(trace, period)
    yield from _left_out(trace)


def _summary(trace: Trace) -> Lines:
    results = [
        ["Study PDC", key[0], f"{key[1]} to {row['period_end']}", row, row["status"]]
        for key in trace.study_periods()
        if (row := trace.one("pdc", drug_class=key[0], period_start=key[1]))
    ] + [
        [f"Part D, {row['payer']}", row["measure"], f"{row['index_date']} to {row['measured_to']}", row, ""]
        for row in trace.part_d_periods()
    ]
    lines = heading(f"Results as of {trace.one('data_range').get('as_of_date')}")
    lines += table(
        ["Method", "Class", "Period", "PDC", "Result", "Status"],
        [[*labels, proportion(row["pdc"]), _verdict(row), status] for *labels, row, status in results],
    ) or ["  No class has a PDC."]
    for row in trace.rows("outreach"):
        if trace.shows(
            row["measure"], row["index_date"] or row["last_fill_date"], row["treatment_period_end"]
        ):
            refill = f", refill by {row['last_day_to_refill']}" if row["last_day_to_refill"] else ""
            outlook = (
                f"best possible PDC {proportion(row['best_possible_pdc'])}, days to spare {row['days_to_spare']}"
                if row["index_date"]
                else "no fill yet this year"
            )
            lines.append(
                f"  Outreach, {row['measure']} with {row['payer']}: {row['status'].replace('_', ' ')}. "
                f"Supply to {row['supply_ends_on']}, {outlook}{refill}."
            )
    for row in trace.rows("member_risk"):
        lines.append(f"  Risk of non-adherence in the period from {row['period_start']}: {row['risk']:.0%}")
        lines += [f"    {row[name]}" for name in ("reason_1", "reason_2", "reason_3") if row[name]]
    return lines


def _verdict(row: Row) -> str:
    if row.get("exclusion_reason"):
        return f"excluded: {row['exclusion_reason']}"
    return "adherent" if row["is_adherent"] else "not adherent"


def _background(trace: Trace) -> Lines:
    rows = [
        [f"Enrolled with {row['payer']}", row["start_date"], row["end_date"] or "open"]
        if row["payer"] is not None
        else ["Taken as enrolled, for want of eligibility", "throughout", None]
        for row in trace.rows("enrollment_spans")
    ] or [["Never enrolled", None, None]]
    rows += [["Hospital or SNF stay", row["start_date"], row["end_date"]] for row in trace.rows("stay_spans")]
    # Dialysis alone shows ESRD on some 150 separate days a year.
    years: dict[tuple[str, int], list[Row]] = {}
    for row in trace.rows("status_spans"):
        years.setdefault((row["status"], row["start_date"].year), []).append(row)
    for (status, _), spans in years.items():
        label = {"esrd": "ESRD"}.get(status, status.capitalize()) + f" ({count(len(spans), 'span')})"
        rows.append([label, spans[0]["start_date"], spans[-1]["end_date"] or "open"])
    return heading("Enrollment and stays") + table(["", "From", "To"], rows)


def _source(row: Row) -> str:
    return row["source_file"] + (f" row {row['row_number']}" if row["row_number"] is not None else "")


def _product(trace: Trace, fill: Row) -> str | None:
    product = trace.one("products", product_key=fill["product_key"])
    return product["drug_name"] or product["ndc_code"] or product["rxnorm_code"]


def _fills(trace: Trace, fills: list[Row]) -> Lines:
    return table(
        ["Filled", "Drug", "Ingredient", "Days", "Shift", "Covers", "Source"],
        [
            [
                fill["fill_date"],
                _product(trace, fill),
                fill["ingredient"],
                fill["days_supply"],
                fill["shift_days"] or None,
                f"{fill['supply_start']} to {fill['supply_end']}",
                _source(fill),
            ]
            for fill in fills
        ],
    )


def _spans(spans: list[Row], why_not: str) -> Lines:
    lengths = [(span["end_date"] - span["start_date"]).days + 1 for span in spans]
    lines = table(
        ["State", "From", "To", "Days", "Counted"],
        [
            [span["state"], span["start_date"], span["end_date"], days, span["days_counted"]]
            for span, days in zip(spans, lengths, strict=True)
        ],
    )
    if sum(lengths) > sum(span["days_counted"] for span in spans):
        lines.insert(-1, f"  {why_not}")
    return lines


def _total(name: str, spans: list[Row], *states: str) -> str:
    terms = [span["days_counted"] for span in spans if span["days_counted"] and span["state"] in states]
    working = f"{' + '.join(map(str, terms))} = " if len(terms) > 1 else ""
    return f"  {name} = {working}{sum(terms)}"


def _study_period(trace: Trace, drug_class: str, period_start: date) -> Lines:
    key = {"drug_class": drug_class, "period_start": period_start}
    fills, spans = trace.rows("shifted_fills", **key), trace.rows("coverage_spans", **key)
    lines = heading(f"Study PDC: {drug_class}, {period_start} to {trace.period_end(period_start)}")
    lines += _fills(trace, fills)
    stays = ", or in a stay, whose supply is spent after it" if trace.settings["adjust_for_stays"] else ""
    lines += _spans(spans, f"Days do not count before the period, or while not enrolled{stays}.")
    if row := trace.one("pdc", **key):
        threshold = trace.one("known_drugs", drug_class=drug_class)["adherence_threshold"]
        lines += [
            _total("days observed", spans, "covered", "gap", "stop"),
            _total("days covered", spans, "covered"),
            _total("days stopped", spans, "stop"),
            f"  PDC = {_quotient(row, 'days_observed')}: {_verdict(row)} at {float(threshold):g}, {row['status']}",
            f"  PDC on therapy = {row['days_covered']} / ({row['days_observed']} - {row['days_stopped']}) "
            f"= {proportion(row['pdc_on_therapy'])}",
        ]
    else:
        lines.append("  No PDC: the period has no counted day outside a stop.")
    if len(ingredients := distinct(fills, "ingredient")) > 1:
        lines += [line for name in ingredients for line in _ingredient_pdc(trace, name, period_start)]
    if mpr := trace.one("mpr", **key):
        lines.append(
            f"  MPR = {mpr['days_supply']} days filled in the period / {mpr['days_from_first_fill']} "
            f"from the first of them = {proportion(mpr['mpr'])}"
        )
    return lines


def _quotient(row: Row, denominator: str) -> str:
    return f"{row['days_covered']} / {row[denominator]} = {proportion(row['pdc'])}"


def _ingredient_pdc(trace: Trace, ingredient: str, period_start: date) -> Lines:
    rows = trace.rows("pdc_by_ingredient", ingredient=ingredient, period_start=period_start)
    return [f"  PDC of {ingredient} alone = {_quotient(row, 'days_observed')}" for row in rows]


def _unclassed(trace: Trace) -> Iterator[str]:
    fills = trace.rows("shifted_fills", drug_class=None)
    for start in distinct(fills, "period_start"):
        if trace.shows(None, start, end := trace.period_end(start)):
            own = [fill for fill in fills if fill["period_start"] == start]
            yield from heading(f"Ingredients in no class, {start} to {end}") + _fills(trace, own)
            for ingredient in distinct(own, "ingredient"):
                yield from _ingredient_pdc(trace, ingredient, start)


def _part_d(trace: Trace, row: Row) -> Lines:
    spans, year = trace.part_d_spans(row), row["measurement_year"]
    lines = _part_d_heading(row)
    lines += _fills(
        trace,
        trace.rows(
            "part_d_shifted_fills", drug_class=row["measure"], payer=row["payer"], measurement_year=year
        ),
    )
    lines += _spans(spans, _stay_days(row))
    lines += [
        _total("days in period", spans, "covered", "gap"),
        _total("days covered", spans, "covered"),
        f"  PDC = {_quotient(row, 'days_in_period')}: {_verdict(row)}",
    ]
    return lines + _exclusion(trace, row)


def _part_d_heading(row: Row) -> Lines:
    return heading(f"Part D: {row['measure']}, {row['measurement_year']}, {row['payer']}")


def _stay_days(row: Row) -> str:
    return f"Not counted: {count(row['stay_days'], 'day')} in stays. Their supply is spent after them."


def _exclusion(trace: Trace, row: Row) -> Lines:
    lines = []
    if reason := row["exclusion_reason"]:
        lines.append(f"  Not in the rate: {why_excluded(reason)}.")
        lines += [
            f"    {fill['fill_date']}  {_product(trace, fill)}  {_source(fill)}"
            for fill in trace.rows("final_fills")
            if row["index_date"] <= fill["fill_date"] <= row["measured_to"]
            and trace.rows("products", product_key=fill["product_key"], drug_group=reason)
        ]
    return lines


def _part_d_sums(trace: Trace) -> Lines:
    """Each Part D result, where the warehouse lacks the spans behind it."""
    lines = []
    for row in trace.part_d_periods():
        lines += [*_part_d_heading(row), f"  PDC = {_quotient(row, 'days_in_period')}: {_verdict(row)}"]
        if row["stay_days"]:
            lines.append(f"  {_stay_days(row)}")
        lines += _exclusion(trace, row)
    return lines


def _counted_fills(trace: Trace) -> Lines:
    """The fills as dispensed, where the warehouse lacks their shifts. --drug-class keeps those that have no class."""
    rows = []
    for fill in trace.rows("final_fills"):
        parts = trace.rows("products", product_key=fill["product_key"])
        ingredients, classes = distinct(parts, "ingredient"), distinct(parts, "drug_class")
        is_of_class = not classes or trace.drug_class in (None, *classes)
        if is_of_class and trace.year in (None, fill["fill_date"].year):
            drug = [_product(trace, fill), ", ".join(ingredients) or "not recognised", ", ".join(classes)]
            rows.append([fill["fill_date"], *drug, fill["days_supply"], fill["payer"], _source(fill)])
    headers = ["Filled", "Drug", "Ingredient", "Class", "Days", "Payer", "Source"]
    return heading("Fills") + (table(headers, rows) or ["  None."])


def _left_out(trace: Trace) -> Lines:
    """Rows that supply no period. They have no class, or may lack one by mistake, so --drug-class keeps them."""
    placed = {(row["fill_date"], row["product_key"]) for row in trace.rows("shifted_fills")}
    rows = [
        [
            fill["fill_date"],
            _product(trace, fill),
            fill["days_supply"],
            _why_unplaced(trace, fill),
            _source(fill),
        ]
        for fill in trace.rows("final_fills")
        if (fill["fill_date"], fill["product_key"]) not in placed
    ] + [
        [row["row_date"], row["drug"], row["days_supply"], _why_uncounted(row), _source(row)]
        for row in trace.rows("uncounted_rows")
    ]
    rows = [row for row in rows if not row[0] or trace.year in (None, row[0].year)]
    rows.sort(key=lambda row: row[0] or date.max)
    headers = ["Date", "Drug", "Days", "Why", "Source"]
    return heading("Rows that supply no study period") + table(headers, rows) if rows else []


def _why_unplaced(trace: Trace, fill: Row) -> str:
    ingredients = trace.rows("products", product_key=fill["product_key"])
    if not distinct(ingredients, "ingredient"):
        return "the drug is not recognised"
    if not any(row["is_systemic"] for row in ingredients):
        return "not a systemic drug"
    return "outside every observed period and its look-back"


def _why_uncounted(row: Row) -> str:
    return f"rejected: {row['reason']}" if row["outcome"] == "rejected" else row["reason"]
