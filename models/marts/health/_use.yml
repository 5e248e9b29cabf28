models:
  - name: ed_visits
    description: Emergency visits, one row for each person and day, with facility and professional bills merged.
    data_tests:
      - holds: {arguments: {grain: [person_id, visit_date]}}
    columns:
      - &person_id {name: person_id, data_type: string, description: The member.}
      - {name: visit_date, data_type: date, description: The day that the visit began.}
      - {name: was_admitted, data_type: boolean, description: "Whether it is on an inpatient bill, or a stay began that day or the next, or was under way and did not end that day."}
      - {name: facility_npi, data_type: string, description: The facility.}
      - {name: principal_diagnosis, data_type: string, description: "First diagnosis as written, from the facility's bill if there is one."}

  - name: inpatient_stays
    description: Hospital stays, with interim bills and transfers merged. Skilled-nursing stays are not included.
    data_tests:
      - holds: {arguments: {grain: [person_id, admission_date], rules: [discharge_date >= admission_date]}}
    columns:
      - *person_id
      - &admission {name: admission_date, data_type: date, description: Day of the first admission.}
      - &discharge {name: discharge_date, data_type: date, description: "Day of the last discharge, or the last day billed."}
      - {name: length_of_stay, data_type: int, description: "Nights, and 1 for a stay within one day."}
      - {name: claims, data_type: int, description: Bills merged into the stay.}
      - {name: was_transferred, data_type: boolean, description: Whether the bills name more than one facility.}
      - {name: admitting_facility_npi, data_type: string, description: The first facility.}
      - &facility {name: facility_npi, data_type: string, description: The discharging facility.}
      - {name: principal_diagnosis, data_type: string, description: First diagnosis as written at the first facility.}
      - {name: discharge_disposition_code, data_type: string, description: Patient status on the last bill.}
      - {name: cost, data_type: double, description: "The facilities' allowed amounts, or else paid amounts."}
      - {name: paid_amount, data_type: double, description: Paid by the plan to the facilities.}
      - name: exclusion_reason
        data_type: string
        description: "Why it is not an index stay in readmissions: died, still_a_patient, too_recent or not_enrolled_30_days."

  - name: readmissions
    description: >
      Observed all-cause readmissions. One row for each index stay: a discharge alive with 30 days of enrollment and
      claims after it, transfers merged.
    data_tests:
      - holds: {arguments: {grain: [person_id, admission_date], rules: [days_to_readmission between 2 and 30]}}
    columns:
      - *person_id
      - *admission
      - *discharge
      - {name: was_readmitted, data_type: boolean, description: Whether another stay began 2 to 30 days after discharge.}
      - {name: days_to_readmission, data_type: int, description: Days from discharge to that admission.}
      - *facility

  - name: primary_care
    description: Each member's main clinician and continuity of care. One row for each person and period with an office visit.
    data_tests:
      - holds: {arguments: {grain: [person_id, period_start], rules: [continuity_of_care between 0 and usual_provider_share]}}
    columns:
      - *person_id
      - &period_start {name: period_start, data_type: date, description: First day of the study period.}
      - &npi {name: primary_care_npi, data_type: string, description: "The clinician with most office visits and, among those, the latest."}
      - {name: visits, data_type: int, description: "Office visits to any clinician, one for each clinician and day."}
      - {name: primary_care_visits, data_type: int, description: Visits to primary_care_npi.}
      - {name: clinicians, data_type: int, description: Clinicians seen.}
      - {name: usual_provider_share, data_type: double, description: primary_care_visits / visits.}
      - {name: continuity_of_care, data_type: double, description: "Bice-Boxerman index: the share of pairs of visits that were to one clinician. Null with one visit."}

  - name: member_use
    description: >
      Use and cost on enrolled days. One row for each person and period with an enrolled day that the medical claims
      reach. A cost is the allowed amount, or else the paid amount, and is null where the period's claims carry none.
    data_tests:
      - holds:
          arguments:
            grain: [person_id, period_start]
            rules:
              - member_months between 1 and enrolled_days
              - readmissions <= index_stays
              - abs(medical_cost - inpatient_cost - snf_cost - outpatient_cost - professional_cost) < 0.01
    columns:
      - *person_id
      - *period_start
      - &period_end {name: period_end, data_type: date, description: Last day of the study period.}
      - {name: age, data_type: int, description: Completed years on period_start.}
      - {name: gender, data_type: string, description: Sex or gender.}
      - &payer {name: payer, data_type: string, description: The member's last payer in the period.}
      - {name: state, data_type: string, description: Last state of residence in the period.}
      - {name: zip_code, data_type: string, description: Last ZIP code in the period.}
      - {name: dual_status_code, data_type: string, description: Last dual-eligibility code in the period.}
      - {name: member_months, data_type: int, description: "Calendar months with an enrolled day, in any number of plans."}
      - {name: enrolled_days, data_type: int, description: Enrolled days.}
      - {name: charlson, data_type: int, description: Charlson index with the original weights. The indices are null if the claims have no diagnoses.}
      - {name: elixhauser, data_type: int, description: Elixhauser index with van Walraven's weights.}
      - {name: elixhauser_conditions, data_type: int, description: Number of Elixhauser conditions.}
      - *npi
      - {name: office_visits, data_type: int, description: "Office visits in the period, as in primary_care. Null if the claims show none for anyone."}
      - {name: ed_visits, data_type: int, description: "Emergency visits, admitted or not."}
      - {name: admissions, data_type: int, description: Hospital stays that began in the period.}
      - {name: inpatient_days, data_type: int, description: Total length of those stays.}
      - {name: index_stays, data_type: int, description: Rows of readmissions with a discharge in the period.}
      - {name: readmissions, data_type: int, description: Those followed by a readmission.}
      - {name: inpatient_cost, data_type: double, description: Hospitals' bills for stays.}
      - {name: snf_cost, data_type: double, description: Skilled-nursing bills.}
      - {name: outpatient_cost, data_type: double, description: All other facility bills.}
      - {name: professional_cost, data_type: double, description: All other medical claims.}
      - {name: medical_cost, data_type: double, description: The sum of those four.}
      - {name: medical_paid, data_type: double, description: Paid by the plan on medical claims.}
      - {name: drug_cost, data_type: double, description: Cost of all fills.}
      - {name: drug_paid, data_type: double, description: Paid by the plan for fills.}
      - {name: total_cost, data_type: double, description: medical_cost + drug_cost.}

  - name: use_rates
    description: Rates per 1,000 member-years and cost per member per month. One row for each period and payer, and one for all payers.
    data_tests:
      - holds: {arguments: {grain: [period_start, is_total, payer], nullable: [payer]}}
    columns:
      - *period_start
      - *period_end
      - {name: is_total, data_type: boolean, description: The row is for all payers together.}
      - *payer
      - {name: members, data_type: bigint, description: People with an enrolled day.}
      - {name: member_months, data_type: bigint, description: Their member months.}
      - {name: office_visits_per_1000, data_type: double, description: "Office visits per 12,000 member months."}
      - {name: ed_visits_per_1000, data_type: double, description: "Emergency visits per 12,000 member months."}
      - {name: admissions_per_1000, data_type: double, description: "Hospital stays per 12,000 member months."}
      - {name: inpatient_days_per_1000, data_type: double, description: "Hospital days per 12,000 member months."}
      - {name: index_stays, data_type: bigint, description: Discharges with 30 days of follow-up.}
      - {name: readmission_rate, data_type: double, description: "The share followed by a readmission, not adjusted for risk."}
      - {name: inpatient_pmpm, data_type: double, description: inpatient_cost per member month.}
      - {name: snf_pmpm, data_type: double, description: snf_cost per member month.}
      - {name: outpatient_pmpm, data_type: double, description: outpatient_cost per member month.}
      - {name: professional_pmpm, data_type: double, description: professional_cost per member month.}
      - {name: medical_pmpm, data_type: double, description: medical_cost per member month.}
      - {name: drug_pmpm, data_type: double, description: drug_cost per member month.}
      - {name: total_pmpm, data_type: double, description: total_cost per member month.}
