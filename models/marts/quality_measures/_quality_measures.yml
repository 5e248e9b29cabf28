models:
  - name: measures
    config: {meta: {aggregate: true}}
    description: One row for each quality measure, with what it counts. None is certified by PQA, NCQA or CMS.
    columns:
      - &measure {name: measure, data_type: string, description: The measure's name in the other tables.}
      - {name: label, data_type: string, description: Its name in words.}
      - {name: steward, data_type: string, description: Who owns the measure that it follows.}
      - &higher {name: higher_is_better, data_type: boolean, description: False where the numerator counts a harm.}
      - {name: is_star_measure, data_type: boolean, description: It is one of the Part D Star measures.}
      - {name: who_is_measured, data_type: string, description: Who is measured.}
      - {name: who_is_counted, data_type: string, description: Who among them is counted.}
      - {name: source, data_type: string, description: The public description that it follows.}

  - name: measure_results
    description: Each candidate for each quality measure, by payer and year. Empty without eligibility.
    data_tests:
      - holds:
          arguments:
            grain: [person_id, payer, measure, measurement_year]
            rules: [in_numerator is not null, days_counted between 0 and days_in_period]
    columns:
      - &person_id {name: person_id, data_type: string, description: The member.}
      - &payer {name: payer, data_type: string, description: The payer; unknown where eligibility names none.}
      - *measure
      - &year {name: measurement_year, data_type: int, description: The calendar year.}
      - {name: in_numerator, data_type: boolean, description: The member is in the denominator and meets the numerator.}
      - {name: exclusion_reason, data_type: string, description: "Null in the denominator, and otherwise the first reason that applies."}
      - {name: exclusion_date, data_type: date, description: "For an exclusion by value set, the date of the claim or flag that first showed it."}
      - {name: index_date, data_type: date, description: "The first fill, diagnosis or discharge that made the member a candidate."}
      - {name: days_counted, data_type: int, description: "Days covered, or days with too many drugs in hand. Null if the measure counts no days."}
      - {name: days_in_period, data_type: int, description: The days that could have been covered.}

  - name: measure_rates
    description: measure_results summed, one row for each payer, measure and year, with 95% Wilson intervals.
    data_tests:
      - holds: {arguments: {grain: [payer, measure, measurement_year], rules: [rate between rate_lower and rate_upper]}}
    columns:
      - *payer
      - *measure
      - *year
      - &denominator {name: denominator, data_type: bigint, description: Candidates who are not excluded.}
      - &numerator {name: numerator, data_type: bigint, description: Those who meet the numerator.}
      - &rate {name: rate, data_type: double, description: numerator / denominator.}
      - &lower {name: rate_lower, data_type: double, description: Lower end of the 95% interval.}
      - &upper {name: rate_upper, data_type: double, description: Upper end of the 95% interval.}
      - *higher
      - {name: adjusted_rate, data_type: double, description: An estimate of the rate adjusted for who the members are.}
      - {name: excluded, data_type: bigint, description: Candidates who are not in the denominator.}
      - {name: is_year_to_date, data_type: boolean, description: The year is still open at as_of_date.}
      - {name: fills_begin_late, data_type: boolean, description: "The fills begin after 8 January of the year, so its rate can't be compared with those of later years."}

  - name: measure_rates_by_group
    description: measure_rates for each group of members, with 95% Wilson intervals. Small groups are not suppressed.
    data_tests:
      - holds: {arguments: {grain: [payer, measure, measurement_year, dimension, category]}}
    columns:
      - *payer
      - *measure
      - *year
      - {name: dimension, data_type: string, description: "payer, plan, age_band (on 1 January), sex, dual_status, low_income, disability or index_month."}
      - {name: category, data_type: string, description: "The group, or unknown."}
      - *denominator
      - *numerator
      - *rate
      - *lower
      - *upper
      - {name: label, data_type: string, description: The group in words.}

  - name: open_gaps
    description: Gaps in care that can still be closed this year, with the prescribers to ask. Empty once the year has ended.
    data_tests:
      - holds: {arguments: {grain: [person_id, payer, measure], rules: [days_together <= days_dispensed_together]}}
    columns:
      - *person_id
      - *payer
      - *measure
      - *year
      - {name: gap, data_type: string, description: no_statin or nearing_overlap.}
      - {name: in_denominator, data_type: boolean, description: False if it would take another fill to bring the member into the rate.}
      - {name: days_together, data_type: int, description: The measure's count of days with too many drugs in hand so far.}
      - {name: days_dispensed_together, data_type: int, description: "The same by the year's end from supply already dispensed, counting drugs filled only once."}
      - {name: drugs, data_type: string, description: "The member's diabetes drugs this year, or their drugs on the measure's lists."}
      - {name: last_fill_date, data_type: date, description: The latest fill of those drugs.}
      - {name: prescribing_provider_npi, data_type: string, description: The latest prescriber of them who is named.}
      - {name: prescriber_npis, data_type: string, description: "All their prescribers this year, with commas between."}
