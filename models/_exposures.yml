# Each names a selection too, as in `adherence run INPUT --select exposure:dashboards`.
exposures:
  - name: explain
    label: adherence explain
    type: application
    description: One person's numbers, traced to their rows.
    owner: &owner {name: Adherence warehouse}
    config: &embedded {enabled: "{{ (target.name == 'embedded') | as_bool }}"}
    depends_on:
      - ref('coverage_spans')
      - ref('data_range')
      - ref('dim_member')
      - ref('enrollment_spans')
      - ref('final_fills')
      - ref('joint_forecasts')
      - ref('joint_residuals')
      - ref('known_drugs')
      - ref('member_risk')
      - ref('mems_clusters')
      - ref('mems_days')
      - ref('mems_intervals')
      - ref('mems_openings')
      - ref('mems_patterns')
      - ref('mems_summary')
      - ref('mixed_residuals')
      - ref('mpr')
      - ref('outreach')
      - ref('part_d_adherence')
      - ref('part_d_shifted_fills')
      - ref('part_d_spans')
      - ref('pdc')
      - ref('pdc_by_ingredient')
      - ref('period_months')
      - ref('products')
      - ref('shifted_fills')
      - ref('status_spans')
      - ref('stay_spans')
      - ref('uncounted_rows')

  - name: dashboards
    label: BI dashboards
    type: dashboard
    description: The dimensions, and the claims marts that a dashboard usually starts from.
    owner: *owner
    config: *embedded
    depends_on:
      - ref('dim_date')
      - ref('dim_drug')
      - ref('dim_drug_class')
      - ref('dim_member')
      - ref('dim_product')
      - ref('dim_provider')
      - ref('final_fills')
      - ref('member_use')
      - ref('monthly_rates')
      - ref('outreach')
      - ref('part_d_adherence')
      - ref('part_d_rates')
      - ref('pdc')
      - ref('pdc_by_ingredient')
      - ref('provider_scorecards')

  - name: weekly
    label: The weekly job
    type: application
    description: The measures, forecast, call list and history, with the tables that guard against a bad feed.
    owner: *owner
    config: *embedded
    depends_on:
      - ref('call_list')
      - ref('data_findings')
      - ref('final_fills')
      - ref('forecast_validation')
      - ref('input_summary')
      - ref('intervention_effects')
      - ref('measures')
      - ref('monthly_volume')
      - ref('open_gaps')
      - ref('outreach_changes')
      - ref('part_d_rates')
      - ref('provider_rates')
      - ref('rate_forecasts')
      - ref('rates_to_date')
      - ref('reconciliation')
      - ref('rejected_rows')
      - ref('star_estimates')

  - name: report
    label: adherence report
    type: analysis
    description: The HTML report, which draws whichever of these are built.
    owner: *owner
    config: *embedded
    depends_on:
      - ref('adherence_outcomes')
      - ref('adherence_worth')
      - ref('baseline_characteristics')
      - ref('claims_without_eligibility')
      - ref('classifier_calibration')
      - ref('classifier_choice')
      - ref('classifier_class_scores')
      - ref('classifier_roc')
      - ref('classifier_scores')
      - ref('cox_coefficients')
      - ref('data_findings')
      - ref('data_range')
      - ref('fill_reconciliation')
      - ref('initiation')
      - ref('input_summary')
      - ref('joint_characteristics')
      - ref('joint_coefficients')
      - ref('joint_kaplan_meier')
      - ref('joint_marginal_survival')
      - ref('joint_marker_groups')
      - ref('joint_residuals')
      - ref('lasso_coefficients')
      - ref('lasso_comparison')
      - ref('lasso_cv')
      - ref('lasso_fits')
      - ref('lasso_path')
      - ref('mems_characteristics')
      - ref('mems_cluster_centres')
      - ref('mems_openings')
      - ref('mems_patterns')
      - ref('mems_summary')
      - ref('mixed_coefficients')
      - ref('mixed_random_effects')
      - ref('mixed_residuals')
      - ref('mixed_term_tests')
      - ref('mixed_trajectories')
      - ref('monthly_rates')
      - ref('monthly_volume')
      - ref('opioid_rates')
      - ref('outreach')
      - ref('part_d_rates')
      - ref('part_d_rates_by_group')
      - ref('pdc')
      - ref('pdc_cluster_centres')
      - ref('pdc_clusters')
      - ref('provider_scorecards')
      - ref('rejected_rows')
      - ref('rejection_reasons')
      - ref('risk_calibration')
      - ref('risk_coefficients')
      - ref('risk_model')
      - ref('risk_validation')
      - ref('spending_by_adherence')
      - ref('star_estimates')
      - ref('survival_curves')
      - ref('survival_fits')
      - ref('survival_groups')
      - ref('unmapped_drugs')
      - ref('use_rates')
      - ref('variation')
      - ref('waste_summary')
