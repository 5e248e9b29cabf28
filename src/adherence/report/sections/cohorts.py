"""Each cohort: how its rules narrowed it, its adherence, and its types."""

from adherence.report import figures, privacy, text
from adherence.report.marts import Marts
from adherence.report.parts import Figure, Section, Table
from adherence.report.plot import COLOURS, Plot

MONTHS = 60


def section(marts: Marts) -> Section:
    result = Section("Cohorts")
    if not marts.has("cohort_attrition"):
        return result
    for cohort, steps in marts.frame("from marts.cohort_attrition order by cohort, step").groupby("cohort"):
        name = text.words(cohort)
        # Rounded, because what one step removes may be a few people.
        table = Table(["Rule", text.rounded("People left")])
        table.rows += [[step.rule, text.about(step.people)] for step in steps.itertuples()]
        plot = Plot(text.rounded("People left"), rows=steps.rule.tolist())
        plot.bars([privacy.about(people) for people in steps.people])
        plot.values([row[1] for row in table.rows])
        reading = "The people left after each rule, in order. The last are the members."
        result.figures.append(Figure(f"{name}: who is in it", reading, table, [plot.done()]))
        if 0 < steps.people.iloc[-1] < privacy.fewest():
            result.notes.append(
                privacy.withheld(f"{name}'s adherence", f"it has {privacy.few()} members", "cohort_pdc")
            )
            continue
        for mart, figure in (
            ("cohort_pdc", _adherence),
            ("cohort_pdc_monthly", _months),
            ("cohort_trajectory_centres", _types),
            ("cohort_hypotheses", _hypotheses),
        ):
            if marts.has(mart) and (figure is not _hypotheses or marts.has_column(mart, "subjects_apart")):
                result.figures.append(made := figure(marts, str(cohort)))
                made.title = f"{name}: {made.title}"
    return result


def _adherence(marts: Marts, cohort: str) -> Figure:
    table = Table(["Drug class", text.rounded("Members"), "Mean PDC", "Adherent"])
    for row in marts.rows(
        "select drug_class, count(pdc) as members, avg(pdc) as pdc, count_if(is_adherent) as adherent "
        f"from marts.cohort_pdc where cohort = ? group by all having members >= {privacy.fewest()} order by all",
        cohort,
    ):
        shares = text.percent(row.pdc, 0), text.rate(row.adherent, row.members, 0)
        table.rows.append([text.words(row.drug_class), text.about(row.members), *shares])
    return Figure(
        "adherence", "PDC from each member's own index date. Someone who never filled has a PDC of 0.", table
    )


def _months(marts: Marts, cohort: str) -> Figure:
    found = marts.frame(
        "select drug_class, month_number, avg(pdc) as pdc, count(*) as members from marts.cohort_pdc_monthly "
        f"where cohort = ? and month_number <= {MONTHS} group by all having members >= {privacy.fewest()} order by all",
        cohort,
    )
    table = Table(["Drug class", "Month", text.rounded("Members"), "Mean PDC"])
    plot = Plot("Month of follow-up", "Mean PDC", y_unit="%")
    for name, rows in list(found.groupby("drug_class"))[: len(COLOURS)]:
        plot.line(rows.month_number, privacy.coarse(rows.pdc), text.words(name), dot=8)
        table.rows += [
            [
                text.words(name),
                text.count(row.month_number),
                text.about(row.members),
                text.percent(row.pdc, 0),
            ]
            for row in rows.itertuples()
        ]
    reading = "The mean among those still followed, in each 30 days from the index date."
    return Figure("month by month", reading, table, [plot.done(ylim=(0, 1.03))])


def _types(marts: Marts, cohort: str) -> Figure:
    centres = marts.frame(
        """
        select cluster, label, members as size, members as people, pdc as share,
            100 * month_number / max(month_number) over () as percent_of_time
        from marts.cohort_trajectory_centres where cohort = ? order by cluster, month_number
        """,
        cohort,
    )
    figure = figures.types(centres, "PDC", "Share of follow-up")
    figure.title = figure.title.lower()
    return figure


def _hypotheses(marts: Marts, cohort: str) -> Figure:
    table = Table(["Hypothesis", "Model", text.rounded("Members"), "Estimate", "95% interval", "p"])
    terms = marts.frame(
        "select *, hypothesis as term from marts.cohort_hypotheses where cohort = ? and estimate is not null "
        f"and members >= {privacy.fewest()} order by hypothesis, model desc",
        cohort,
    )
    for row in terms[privacy.rests_on_enough(terms)].itertuples():
        interval = text.span(text.number(row.lower), text.number(row.upper))
        names = text.words(row.hypothesis), text.words(row.model)
        table.rows.append(
            [*names, text.about(row.members), text.number(row.estimate), interval, text.p_value(row.p_value)]
        )
    return Figure(
        "what goes with adherence",
        "The difference in PDC for one more drug class, for established primary care, or for one more year of routine. An interval that crosses 0 could be chance."
        + figures.left_out(len(table.rows), len(terms), "cohort_hypotheses"),
        table,
    )
