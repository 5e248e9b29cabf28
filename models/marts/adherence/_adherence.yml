models:
  - name: pdc
    description: >
      Proportion of days covered in each study period. One row for each person, drug class and period with an
      observed day outside a stop.
    data_tests:
      - holds:
          arguments:
            grain: [person_id, drug_class, period_start]
            rules: &pdc_rules
              - days_covered >= 0 and days_stopped >= 0
              - days_covered + days_stopped <= days_observed
              - pdc between 0 and pdc_on_therapy and pdc_on_therapy <= 1
              - status != 'continuous' or days_stopped = 0
    columns:
      - &person_id {name: person_id, data_type: string, description: The member.}
      - &drug_class {name: drug_class, data_type: string, description: The drug class.}
      - &period_start {name: period_start, data_type: date, description: First day of the study period.}
      - &period_end {name: period_end, data_type: date, description: Last day of the study period.}
      - &days_observed {name: days_observed, data_type: int, description: Enrolled days in the period from the first fill to the end of observation.}
      - &days_covered {name: days_covered, data_type: int, description: Observed days with supply in hand.}
      - &days_stopped {name: days_stopped, data_type: int, description: Observed days in a run of termination_gap_days or more without supply.}
      - &pdc {name: pdc, data_type: double, description: days_covered / days_observed.}
      - &is_adherent {name: is_adherent, data_type: boolean, description: Whether pdc meets the class's threshold.}
      - &on_therapy {name: pdc_on_therapy, data_type: double, description: "days_covered / (days_observed - days_stopped). It is 1 for someone who quit after one fill."}
      - &status {name: status, data_type: string, description: "stopped if observation ends in a stop, restarted after one, or continuous."}
      - &longest_gap {name: longest_gap_days, data_type: int, description: The most observed days in a row without supply.}
      - &left_over {name: days_left_over, data_type: int, description: Days of supply still in hand after observation ends.}

  - name: pdc_by_ingredient
    description: As pdc, with one row for each person, ingredient and period.
    data_tests:
      - holds: {arguments: {grain: [person_id, ingredient, period_start], rules: *pdc_rules}}
    columns:
      - *person_id
      - {name: ingredient, data_type: string, description: The active ingredient.}
      - *period_start
      - *period_end
      - *days_observed
      - *days_covered
      - *days_stopped
      - *pdc
      - *is_adherent
      - *on_therapy
      - *status
      - *longest_gap
      - *left_over

  - name: daily_coverage
    description: The day arrays behind each row of pdc, with one bit for each day of the period, the first leftmost.
    data_tests:
      - holds: {arguments: {grain: [person_id, drug_class, period_start]}}
    columns:
      - *person_id
      - *drug_class
      - *period_start
      - {name: covered, data_type: &days "{{ 'string' if target.type == 'spark' else 'bit' }}", description: Set on observed days with supply in hand.}
      - {name: observed, data_type: *days, description: Set on observed days.}

  - name: daily_coverage_days
    description: daily_coverage as one row for each person, drug class and day of the period. Filter it by person or class.
    columns:
      - *person_id
      - *drug_class
      - *period_start
      - {name: coverage_date, data_type: date, description: The day.}
      - {name: is_covered, data_type: boolean, description: "Observed, with supply in hand."}
      - {name: is_observed, data_type: boolean, description: "Enrolled, from the first fill to the end of observation."}

  - name: mpr
    description: Medication possession ratio. One row for each person, drug class and period with a fill in it.
    data_tests:
      - holds:
          arguments:
            grain: [person_id, drug_class, period_start]
            rules: [mpr > 0, "mpr_capped = least(mpr, 1)", mpr_between_fills > 0]
    columns:
      - *person_id
      - *drug_class
      - *period_start
      - *period_end
      - {name: fills, data_type: int, description: Fills in the period up to the end of observation. A combination counts once.}
      - {name: days_supply, data_type: int, description: Their total supply.}
      - {name: days_from_first_fill, data_type: int, description: Days from the first of them through the end of observation.}
      - {name: mpr, data_type: double, description: days_supply / days_from_first_fill. It can exceed 1.}
      - {name: mpr_capped, data_type: double, description: "mpr, at most 1."}
      - {name: mpr_between_fills, data_type: double, description: Supply before the last fill date / days from the first to the last. Null with one date.}

  - name: part_d_adherence
    description: >
      Adherence by the Medicare Part D method. One row for each person, payer, measure and year with a fill in the
      class on a day enrolled with that payer. Not certified by PQA or CMS.
    data_tests:
      - holds:
          arguments:
            grain: [person_id, payer, measure, measurement_year]
            rules:
              - days_covered between 0 and days_in_period
              - days_in_period + stay_days between 1 and 366
              - year(index_date) = measurement_year
              - exclusion_reason is not null or is_adherent is not null
    columns:
      - *person_id
      - &payer {name: payer, data_type: string, description: The payer; unknown where eligibility names none.}
      - &measure {name: measure, data_type: string, description: "statins, ras_antagonists or diabetes."}
      - &year {name: measurement_year, data_type: int, description: The calendar year.}
      - {name: index_date, data_type: date, description: The year's first fill in the class.}
      - {name: measured_to, data_type: date, description: "The earliest of year end, death, the last enrolled day and as_of_date."}
      - {name: days_in_period, data_type: int, description: "Days from index_date through measured_to, less stay_days."}
      - {name: days_covered, data_type: int, description: "Those days with supply in hand, including supply banked during stays."}
      - {name: stay_days, data_type: int, description: Inpatient and SNF days taken out. 0 from 2026.}
      - {name: pdc, data_type: double, description: days_covered / days_in_period.}
      - {name: is_adherent, data_type: boolean, description: Whether pdc is 0.80 or more. Excluded rows have it too.}
      - name: exclusion_reason
        data_type: string
        description: >
          Null in the denominator. Otherwise the first that applies of under_18, short_period, one_fill_date,
          enrollment_gap, hospice, esrd, insulin, sacubitril and no_days_after_stays.
      - {name: has_lasting_exclusion, data_type: boolean, description: "An enrollment gap (past or to come), hospice, ESRD or an excluding drug, whichever reason is listed."}

  - name: part_d_rates
    description: part_d_adherence summed, one row for each payer, measure and year. Not risk-adjusted.
    data_tests:
      - holds: {arguments: {grain: [payer, measure, measurement_year], rules: [numerator between 0 and denominator]}}
    columns:
      - *payer
      - *measure
      - *year
      - {name: denominator, data_type: bigint, description: Members not excluded.}
      - {name: numerator, data_type: bigint, description: Those who are adherent.}
      - {name: rate, data_type: double, description: numerator / denominator.}
      - {name: excluded, data_type: bigint, description: Members with a fill who are not in the denominator.}
      - {name: is_year_to_date, data_type: boolean, description: The year is still open at as_of_date.}
      - {name: fills_begin_late, data_type: boolean, description: "The fills begin after 8 January of the year, so its rate can't be compared with those of later years."}
