"""How well the risk model predicted a later period."""

from adherence.report import figures, privacy, text
from adherence.report.marts import Marts
from adherence.report.parts import Figure, Section, Table


def section(marts: Marts) -> Section:
    result = Section("Risk of non-adherence")
    if not marts.has("risk_validation", "risk_calibration", "risk_model"):
        return result
    model = marts.first("from marts.risk_model")
    table = Table(["Curve", "Model", "Predicted risk", "Not adherent"])
    plot = figures.unit_square("Predicted risk", "Not adherent")
    for name, bins in marts.frame(
        "select model, members as people, mean_risk as predicted, observed_rate as observed "
        "from marts.risk_calibration order by model = 'lasso' desc, model, decile"
    ).groupby("model", sort=False):
        figures.calibration(plot, bins, text.words(name), table)
    if not table.rows:
        return result
    scores = [
        [
            text.words(row.model),
            text.number(row.auc),
            text.number(row.brier_score, 2),
            text.number(row.calibration_slope, 2),
        ]
        for row in marts.rows("from marts.risk_validation order by model = 'lasso' desc, model")
    ]
    result.figures = [
        Figure(
            f"Tested on the period from {text.day(model.validation_period)}",
            f"Models trained on earlier periods predicted {text.roughly(model.validation_rows)} members. An AUC of 0.5 is chance and 1 is perfect. The lasso is the model in use.",
            Table(["Model", "AUC", "Brier score", "Calibration slope"], [*scores]),
        ),
        Figure(
            "Can the risks be believed?",
            "On the diagonal, a risk of 30% comes true for 30% of members.",
            table,
            [plot.done()],
        ),
    ]
    if marts.has("risk_coefficients"):
        terms = marts.frame("from marts.risk_coefficients where standardized_estimate != 0")
        terms = terms[privacy.can_show_lasso_terms(terms, int(model.training_rows))]
        table = Table(["Term", "For one unit", "For one standard deviation"])
        charts = figures.drivers(terms, "Log-odds for one standard deviation", table)
        result.figures.append(
            Figure(
                "What drives the risk",
                "A bar to the right raises the risk, and one to the left lowers it.",
                table,
                charts,
            )
        )
    return result
