models:
  - name: regression_fits
    description: One row for each regression.
    columns:
      - &analysis {name: analysis, data_type: string, description: The analysis's name.}
      - {name: formula, data_type: string, description: The outcome and terms.}
      - {name: family, data_type: string, description: "gaussian, binomial, poisson or gamma."}
      - {name: link, data_type: string, description: The function of the mean that the terms add up to.}
      - {name: errors, data_type: string, description: "How the standard errors were found: model, robust or clustered."}
      - {name: correlation, data_type: string, description: The working correlation of a GEE. Null for other fits.}
      - {name: working_correlation, data_type: double, description: Its estimate.}
      - {name: subjects, data_type: bigint, description: Subjects used.}
      - &observations {name: observations, data_type: bigint, description: Rows used.}
      - &incomplete_rows {name: incomplete_rows, data_type: bigint, description: Rows left out for a missing value.}
      - {name: dispersion, data_type: double, description: Pearson's chi-square over its degrees of freedom.}
      - {name: deviance, data_type: double, description: The residual deviance. Null for a GEE.}
      - {name: converged, data_type: boolean, description: "If false, some or all terms have no estimate."}
      - &note {name: note, data_type: string, description: What to know before using this result.}

  - name: regression_coefficients
    description: One row for each regression and term.
    data_tests:
      - holds: {arguments: {grain: [analysis, term], rules: [p_value between 0 and 1]}}
    columns:
      - *analysis
      - &term {name: term, data_type: string, description: "The term, as formulaic names it."}
      - {name: estimate, data_type: double, description: The coefficient. Null if it has no finite value.}
      - &std_error {name: std_error, data_type: double, description: Its standard error.}
      - {name: statistic, data_type: double, description: estimate / std_error.}
      - &p_value {name: p_value, data_type: double, description: Of the two-sided test against zero.}
      - {name: ci_lower, data_type: double, description: Lower end of the 95% Wald interval.}
      - {name: ci_upper, data_type: double, description: Upper end of the 95% Wald interval.}
      - {name: ratio, data_type: double, description: "exp(estimate): an odds ratio under a logit link, and a ratio of rates or means under a log link."}
      - &ratio_lower {name: ratio_lower, data_type: double, description: Lower end of its 95% interval.}
      - &ratio_upper {name: ratio_upper, data_type: double, description: Upper end of its 95% interval.}
      - &apart {name: subjects_apart, data_type: bigint, description: "The fewest subjects on either side of the term's comparison, and in a regression of a yes-or-no outcome the fewest of those with either value. If they are few, the row describes just them."}

  - name: effects
    description: The average effect of a treatment. One row for each analysis.
    data_tests:
      - holds: {arguments: {grain: [analysis], rules: [estimate between lower and upper]}}
    columns:
      - *analysis
      - {name: treatment, data_type: string, description: The column that says who is treated.}
      - {name: outcome, data_type: string, description: The outcome's column.}
      - {name: confounders, data_type: string, description: The terms of the propensity model.}
      - {name: method, data_type: string, description: weighting or matching.}
      - {name: estimand, data_type: string, description: "Whose effect it is: ate (everyone), att (the treated) or overlap."}
      - {name: estimate, data_type: double, description: The average difference that the treatment makes to the outcome.}
      - *std_error
      - {name: lower, data_type: double, description: Lower end of the 95% interval.}
      - {name: upper, data_type: double, description: Upper end of the 95% interval.}
      - *p_value
      - {name: treated_mean, data_type: double, description: The adjusted mean outcome with the treatment.}
      - {name: control_mean, data_type: double, description: The same without it.}
      - {name: ratio, data_type: double, description: treated_mean / control_mean. Null unless both are above zero.}
      - *ratio_lower
      - *ratio_upper
      - {name: unadjusted, data_type: double, description: The plain difference between the groups' means.}
      - {name: treated_subjects, data_type: bigint, description: Treated subjects with a weight above zero.}
      - {name: control_subjects, data_type: bigint, description: Controls with a weight above zero.}
      - {name: treated_effective_size, data_type: double, description: How many unweighted rows would be as precise as the treated are.}
      - {name: control_effective_size, data_type: double, description: The same for the controls.}
      - {name: unmatched_rows, data_type: bigint, description: Treated rows that found no match. Null under weighting.}
      - {name: largest_imbalance, data_type: double, description: The largest absolute standardised difference that remains.}
      - *observations
      - *incomplete_rows
      - *note

  - name: covariate_balance
    description: How alike the groups are. One row for each effect and term of its confounders.
    data_tests:
      - holds: {arguments: {grain: [analysis, term]}}
    columns:
      - *analysis
      - *term
      - {name: before, data_type: double, description: "The treated mean less the controls', in standard deviations."}
      - {name: after, data_type: double, description: "The same after weighting or matching, in the same unit."}
      - {name: treated_mean_before, data_type: double, description: The term's mean among the treated.}
      - {name: control_mean_before, data_type: double, description: Its mean among the controls.}
      - {name: treated_mean_after, data_type: double, description: Its weighted mean among the treated.}
      - {name: control_mean_after, data_type: double, description: Its weighted mean among the controls.}
      - *apart

  - name: propensity_overlap
    description: Where the groups overlap. One row for each effect and twentieth of the range of propensities.
    columns:
      - *analysis
      - {name: propensity_from, data_type: double, description: The lowest propensity in the bin.}
      - {name: propensity_to, data_type: double, description: The bin ends just under this.}
      - {name: treated_subjects, data_type: bigint, description: Treated subjects in it.}
      - {name: control_subjects, data_type: bigint, description: Controls in it.}

  - name: effect_weights
    description: One row for each effect and complete row of its table. An analysis without a subject has none.
    columns:
      - *analysis
      - {name: person_id, data_type: string, description: "The subject's id, whatever its column was called."}
      - {name: is_treated, data_type: boolean, description: Whether the row is treated.}
      - {name: propensity, data_type: double, description: "Its chance of treatment, given the confounders."}
      - {name: weight, data_type: double, description: Its weight. An unmatched row has 0.}
