"""The lines that every run ends with. They hold counts and rates, never a person's values."""

from collections.abc import Collection

from duckdb import DuckDBPyConnection
from tabulate import tabulate

from adherence.inputs.discovery import Inventory

# A payer's name, unless just one person has it: a shifted column can put that person's own words there.
_PAYER = """if(
    payer in (select payer from intermediate.int_eligibility group by payer having min(person_key) < max(person_key)),
    payer, 'a payer with one member'
)"""
# A fit's note without the levels of any terms that it names, since a level may be one person's.
_NOTE = r"regexp_replace(coalesce(note, ''), '(?s)\[.*\]', '[...]')"
# Model and query. A part is shown if its model is built and its query has rows.
_LINES = [
    (
        "int_calendar",
        "select 'As-of date: ' || as_of_date || ' (' || as_of_source || ')' from intermediate.int_calendar",
    ),
    (
        "int_eligibility",
        f"""
        select format('Eligibility through: {{}} ({{}}). Members enrolled on that day count as staying.',
            date '1970-01-01' + through_day, string_agg({_PAYER}, ', ' order by payer))
        from intermediate.int_extract_ends where is_open group by through_day order by through_day
        """,
    ),
    (
        "int_product_ingredients",
        """
        select format('Unmapped drugs: {:.1f}% of pharmacy rows (see marts.unmapped_drugs)', 100 * coalesce(sum(claim_rows)
            filter (product_key not in (select product_key from intermediate.int_product_ingredients)), 0) / sum(claim_rows))
        from intermediate.int_products having count(*) > 0
        """,
    ),
    (
        "int_cap_openings",
        """
        select format('Warning: {:,} openings are of people with no row in monitoring_periods (see marts.mems_openings)', count(*))
        from intermediate.int_cap_openings where status = 'unknown_person' having count(*) > 0
        """,
    ),
    (
        "mems_summary",
        """
        select format('Warning: {:,} monitored subjects have no openings, and count as taking no doses', count(*))
        from marts.mems_summary where doses_due > 0 and openings = 0 having count(*) > 0
        """,
    ),
    (
        "mems_clusters",
        """
        select format('Warning: {:,} subjects are far from every type, so their label does not describe them (see distance in marts.mems_clusters)',
            count(*))
        from marts.mems_clusters where distance > 0.35 having count(*) > 0
        """,
    ),
    ("rate_forecasts", "select min(note) from marts.rate_forecasts having count(rate) = 0"),
    (
        "int_star_contracts",
        f"""
        select format('Stars for {{}}{{}}: {{}}', min({_PAYER}), if(count(*) > 1, format(' and {{:,}} more', count(*) - 1), ''), assumption)
        from (from intermediate.int_star_contracts qualify calendar_year = max(calendar_year) over ())
        where assumption is not null group by assumption order by assumption
        """,
    ),
    (
        "cohort_attrition",
        """
        select format('Cohort {}: {:,} members, of {:,} people (see marts.cohort_attrition)', cohort, min(people), max(people))
        from marts.cohort_attrition group by cohort order by cohort
        """,
    ),
    ("risk_model", "select 'No risk model. ' || note from marts.risk_model"),
    (
        "risk_validation",
        """
        select format('Risk model: AUC {:.3f} in a later period, against {:.3f} for earlier PDC alone',
            max(auc) filter (model = 'lasso'), max(auc) filter (model = 'prior_pdc_alone'))
        from marts.risk_validation
        """,
    ),
    (
        "int_medical_periods",
        """
        select format('Warning: medical claims have their usual volume only from {} to {}, so use and cost cover only those days',
            date '1970-01-01' + min(start_day), date '1970-01-01' + max(end_day))
        from intermediate.int_medical_periods, intermediate.int_calendar
        having min(start_day) > greatest(min(data_start_day), (select min(period_start_day) from intermediate.int_periods)) + 31
            or max(end_day) < (select max(measured_end_day) from intermediate.int_periods) - 7
        """,
    ),
    (
        "outreach_changes",
        """
        with dates as (
            select coalesce((select max(previous_as_of_date) from marts.outreach_changes), max(kept.as_of_date)) as since
            from marts.rate_history as kept, marts.data_range as today where kept.as_of_date < today.as_of_date
        )
        select if(since is null, 'The history has no earlier as-of date to compare with.', format(
            'Since {}: {:,} newly overdue, {:,} filled, {:,} joined the list and {:,} left it (see marts.outreach_changes)',
            since, count(*) filter (change = 'newly_overdue'), count(*) filter (change = 'filled'),
            count(*) filter (change = 'joined'), count(*) filter (change = 'left')))
        from dates left join marts.outreach_changes on true
        where since is not null or exists (from marts.rate_history) group by since
        """,
    ),
    (
        "call_list",
        """
        select format('Due a call: {:,} members (see marts.call_list). Left alone: {:,} held out, {:,} contacted in the last week',
            (select count(distinct person_id) from marts.call_list), count(distinct person_id) filter (is_holdout),
            count(distinct person_id) filter (not is_holdout and person_id not in (select person_id from marts.call_list)))
        from marts.outreach where status in ('overdue', 'due_soon') having count(*) > 0
        """,
    ),
    (
        "int_contacts",
        """
        select format('Warning: {:,} members in interventions are in no other input', count(distinct person_id))
        from intermediate.int_contacts where person_key is null having count(*) > 0
        """,
    ),
    (
        "intervention_cohort",
        """
        select 'No effect of calls is estimated: the history has no list from the 30 days before any of them.'
        from intermediate.int_contacts having count(*) > 0 and not exists (from marts.intervention_cohort)
        """,
    ),
    (
        "reconciliation",
        """
        select format('Differences from reference_results: {} (see marts.reconciliation)',
            string_agg(format('{:,} {}', members, likely_cause), ', ' order by members desc, likely_cause))
        from (select likely_cause, count(*) as members from marts.reconciliation group by all) having count(*) > 0
        """,
    ),
    ("data_findings", "select 'Warning: ' || message from marts.data_findings order by input, finding"),
    *(
        (
            f"{kind}_fits",
            f"select format('{kind.title()} model {{}}: {{:,}} rows used, {{:,}} incomplete. {{}}{{}}', analysis, "
            f"observations, incomplete_rows, if(not converged, 'NOT CONVERGED. ', ''), {_NOTE}) "
            f"from marts.{kind}_fits where not converged or incomplete_rows > 0 "
            "or (note is not null and analysis not in ('persistence', 'loss_to_follow_up', 'heart_attack')) order by analysis",
        )
        for kind in ("regression", "mixed", "joint", "survival")
    ),
    (
        "effects",
        "select format('Effect {}: {:+.3g} (95% interval {:+.3g} to {:+.3g}). {}', analysis, estimate, lower, upper, "
        f"{_NOTE}).trim() from marts.effects order by analysis",
    ),
    (
        "classifier_choice",
        "select format('Warning: classifier study {}, label {}. {}', analysis, label, note) from marts.classifier_choice "
        "where note is not null order by analysis, label",
    ),
    (
        "joint_fits",
        "select format('Joint model {}: {:,} subjects left out as incomplete, {:,} as unmatched; {:,} late visits', "
        "analysis, incomplete_subjects, unmatched_subjects, late_visits) from marts.joint_fits "
        "where incomplete_subjects + unmatched_subjects + late_visits > 0 order by analysis",
    ),
]
# The same, with a title between the two.
_TABLES = [
    (
        "input_summary",
        "Rows",
        "select input, rows_read as read, rows_used as used, rows_rejected as rejected, rows_denied as denied, "
        "rows_reversed as reversed, rows_replaced as replaced, "
        'rows_duplicate as duplicate, rows_out_of_range as "out of range", rows_left_out as "left out" '
        "from marts.input_summary order by input",
    ),
    (
        "rejection_reasons",
        "Rows set aside (see marts.rejected_rows)",
        "select input, reason, rejected_rows as rows from marts.rejection_reasons order by input, rows desc, reason",
    ),
    (
        "part_d_rates",
        "Part D method, latest whole years, all payers together",
        "select measure, measurement_year::varchar as year, sum(denominator) as members, "
        "format('{:.1f}%', 100 * sum(numerator) / sum(denominator)) as adherent from marts.part_d_rates "
        "where denominator > 0 and not is_year_to_date and not fills_begin_late "
        "group by measure, measurement_year qualify dense_rank() over (order by measurement_year desc) <= 2 order by all",
    ),
    (
        "rates_to_date",
        "The open year so far, against the same day a year before, all payers together",
        """
        with pooled as (
            select measure, measurement_year, through_date, sum(denominator) as members,
                format('{:.1f}%', 100 * sum(numerator) / sum(denominator)) as rate
            from marts.rates_to_date where is_as_of_day and denominator > 0 group by all
        )
        select today.measure, today.through_date as through, today.members, today.rate, earlier.rate as "a year before"
        from pooled as today
        left join pooled as earlier on today.measure = earlier.measure and today.measurement_year = earlier.measurement_year + 1
        where today.through_date = (select as_of_date from intermediate.int_calendar) and strftime(today.through_date, '%m%d') != '1231'
        order by all
        """,
    ),
    (
        "rate_forecasts",
        "Forecast of the year's end, for the largest payers (see marts.rate_forecasts)",
        """
        select payer, measure, format('{:.1f}%', 100 * rate) as forecast,
            format('{:.1f}% to {:.1f}%', 100 * rate_lower, 100 * rate_upper) as "90% interval", method
        from marts.rate_forecasts where expected_denominator > 30 and payer in (
            select payer from marts.rate_forecasts group by payer order by sum(expected_denominator) desc nulls last, payer limit 3
        )
        order by all
        """,
    ),
    (
        "rate_history",
        "Rates that moved most since the previous as-of date (see marts.rate_history)",
        """
        select today.payer, measure, measurement_year::varchar as year, format('{:.1f}%', 100 * earlier.rate) as was,
            format('{:.1f}%', 100 * today.rate) as "is", format('{:.1f}%', 100 * earlier.forecast_rate) as "forecast was",
            format('{:.1f}%', 100 * today.forecast_rate) as "forecast is"
        from marts.rate_history as today join marts.rate_history as earlier using (payer_code, measure, measurement_year)
        where today.as_of_date = (select as_of_date from marts.data_range) and today.rate != earlier.rate
            and today.denominator > 1
            and earlier.as_of_date = (
                select max(kept.as_of_date) from marts.rate_history as kept, marts.data_range as dates
                where kept.as_of_date < dates.as_of_date
            )
        order by abs(today.rate - earlier.rate) * today.denominator desc, today.payer, measure, year limit 10
        """,
    ),
    (
        "intervention_effects",
        "Effect of calls, in points",
        "select program, measure, outcome, design, format('{:+.1f} ({:+.1f} to {:+.1f})', 100 * estimate, 100 * lower, "
        '100 * upper) as "estimate (95%)" from marts.intervention_effects where estimate is not null order by all limit 18',
    ),
    (
        "pdc",
        "PDC, latest period",
        'select drug_class as class, period_start as "from", '
        "least(any_value(period_end), (select as_of_date from intermediate.int_calendar)) as through, count(*) as members, "
        "format('{:.1f}%', 100 * avg(pdc)) as \"mean PDC\", format('{:.1f}%', 100 * avg(is_adherent::int)) as adherent "
        "from marts.pdc where period_start = (select max(period_start) from marts.pdc) "
        "group by drug_class, period_start order by members desc, class limit 15",
    ),
    (
        "classifier_choice",
        "Classifier studies, by nested cross-validation",
        "select analysis, label, classifier, ranker, format('{:.1f}%', 100 * nested_accuracy) as accuracy, "
        "format('{:.1f}%', 100 * majority_accuracy) as \"commonest class\", "
        'round(nested_auc, 2) as "AUC" from marts.classifier_choice order by analysis, label',
    ),
    (
        "mems_cluster_centres",
        "Adherence types from pill caps",
        "select cluster, label, subjects, format('{:.1f}%', 100 * avg(share_of_doses)) as \"doses taken\" "
        "from marts.mems_cluster_centres group by all order by cluster",
    ),
]


def describe_inputs(inventory: Inventory) -> list[str]:
    """What each file is read as."""
    labels: dict[str, list[str]] = {}
    for use, source in inventory.uses():
        labels.setdefault(use, []).append(source.label)
    lines = [f"Reading {use}: {_some(list(dict.fromkeys(files)))}" for use, files in labels.items()]
    lines += [f"Ignored columns of {name}: {', '.join(found)}" for name, found in inventory.ignored.items()]
    return lines + ([f"Not used: {_some(inventory.unused, 20)}"] if inventory.unused else [])


def _some(labels: list[str], most: int = 3) -> str:
    return ", ".join(labels[:most]) + (f" and {len(labels) - most} more" if len(labels) > most else "")


def summarise(connection: DuckDBPyConnection, built: Collection[str]) -> list[str]:
    parts = []
    for model, title, query in _TABLES:
        if model in built and (rows := connection.execute(query).fetchall()):
            headers = [column[0] for column in connection.description]
            parts.append(f"\n{title}\n{tabulate(rows, headers, intfmt=',')}")
    lines = [
        line
        for model, query in _LINES
        if model in built
        for (line,) in connection.execute(query).fetchall()
        if line
    ]
    return [*parts, "", *lines]
