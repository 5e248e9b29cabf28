models:
  - name: adherence_outcomes
    description: >
      Adherence in one period beside use and cost in the next. One row for each row of pdc with 91 or more observed
      days whose member is in member_use in both periods.
    data_tests:
      - holds: {arguments: {grain: [person_id, drug_class, period_start], rules: [outcome_period_start > period_start]}}
    columns:
      - {name: person_id, data_type: string, description: The member.}
      - &drug_class {name: drug_class, data_type: string, description: "The drug class, which stands for the condition that it treats."}
      - {name: period_start, data_type: date, description: First day of the period in which adherence is measured.}
      - {name: outcome_period_start, data_type: date, description: First day of the next period.}
      - {name: pdc, data_type: double, description: PDC in the first period.}
      - {name: is_adherent, data_type: boolean, description: Whether it meets the class's threshold.}
      - {name: age, data_type: int, description: Completed years on period_start.}
      - {name: gender, data_type: string, description: Sex or gender.}
      - {name: is_dual, data_type: boolean, description: Whether the last dual_status_code of the first period means dual eligibility.}
      - {name: charlson, data_type: int, description: Charlson index in the first period.}
      - {name: elixhauser_conditions, data_type: int, description: Elixhauser conditions in the first period.}
      - {name: drug_classes, data_type: int, description: The member's classes in pdc in the first period.}
      - {name: was_admitted_before, data_type: boolean, description: Whether a hospital stay began in the first period.}
      - {name: member_months, data_type: int, description: Member months in the next period.}
      - {name: medical_cost, data_type: double, description: Medical cost from any cause in the next period.}
      - {name: drug_cost, data_type: double, description: Cost of all fills in the next period.}
      - {name: total_cost, data_type: double, description: Their sum.}
      - {name: ed_visits, data_type: int, description: Emergency visits in the next period.}
      - {name: admissions, data_type: int, description: Hospital stays in the next period.}

  - name: spending_by_adherence
    description: Next period's use and cost for each drug class and band of PDC, for one member-year and not adjusted.
    data_tests:
      - holds: {arguments: {grain: [drug_class, pdc_from]}}
    columns:
      - *drug_class
      - {name: pdc_from, data_type: double, description: "Where the band starts: 0, 0.2, 0.4, 0.6, 0.8 or 0.9."}
      - {name: member_periods, data_type: bigint, description: Rows of adherence_outcomes.}
      - {name: member_months, data_type: bigint, description: Their member months.}
      - {name: medical_cost, data_type: double, description: Medical cost a year.}
      - {name: drug_cost, data_type: double, description: Drug cost a year.}
      - {name: total_cost, data_type: double, description: Their sum.}
      - {name: ed_visits, data_type: double, description: Emergency visits a year.}
      - {name: admissions, data_type: double, description: Hospital stays a year.}
