models:
  - name: outreach
    description: >
      Whom to call in the year open at as_of_date, most urgent first. One row for each living, enrolled person, payer and
      Part D measure, in the denominator, one fill short of it, or a user last year who has yet to fill.
    data_tests:
      - holds:
          arguments:
            grain: [person_id, payer, measure]
            rules:
              - pdc_to_date between 0 and best_possible_pdc and best_possible_pdc <= 1
              - (days_to_spare >= 0) = (best_possible_pdc >= 0.8)
              - last_day_to_refill > supply_ends_on and last_day_to_refill <= treatment_period_end
    columns:
      - {name: priority, data_type: int, description: "1 is the first to call: overdue, due_soon and on_track, each by last_day_to_refill, then out_of_reach and secured. Members who are held out or were contacted in the last week come last."}
      - {name: person_id, data_type: string, description: The member.}
      - &measure {name: measure, data_type: string, description: "statins, ras_antagonists or diabetes."}
      - &payer {name: payer, data_type: string, description: The payer.}
      - &year {name: measurement_year, data_type: int, description: The calendar year.}
      - {name: status, data_type: string, description: "overdue, due_soon (supply ends within due_soon_days), on_track, out_of_reach, or secured (80% with no further fill)."}
      - {name: supply_ends_on, data_type: date, description: "The last day covered by this year's fills, with any supply banked in stays, or by last year's if there is none."}
      - {name: days_overdue, data_type: int, description: Days after supply_ends_on through as_of_date.}
      - {name: pdc_to_date, data_type: double, description: Part D PDC through as_of_date.}
      - {name: best_possible_pdc, data_type: double, description: PDC at year end if every day after as_of_date is covered.}
      - {name: days_to_spare, data_type: int, description: "Further uncovered days after as_of_date that still leave 80% at year end. Negative: out of reach."}
      - {name: last_day_to_refill, data_type: date, description: "The latest next fill that can reach 80%, with no gap after it. Null if secured, out of reach or yet to fill."}
      - {name: is_one_fill_short, data_type: boolean, description: A fill on a second date would put the member in the denominator.}
      - {name: is_90_day_candidate, data_type: boolean, description: "Has filled on two dates or more, most recently for under 84 days."}
      - {name: index_date, data_type: date, description: The year's first fill in the class.}
      - {name: treatment_period_end, data_type: date, description: "Year end, or the last enrolled day if the member is known to leave before."}
      - {name: last_fill_date, data_type: date, description: The latest fill in the class. The columns after this describe that day's longest fill.}
      - {name: last_ingredient, data_type: string, description: Its ingredient in the class; of several the first by name.}
      - {name: last_days_supply, data_type: int, description: Its supply.}
      - {name: prescribing_provider_npi, data_type: string, description: Its prescriber.}
      - {name: dispensing_provider_npi, data_type: string, description: Its pharmacy.}
      - {name: has_no_fill_this_year, data_type: boolean, description: "A user last year who has yet to fill. The index date, both PDCs and days_to_spare are then null."}
      - {name: prior_year_pdc, data_type: double, description: "Last year's Part D PDC in the measure, if the member had one."}
      - {name: reasons, data_type: string, description: "Why to call, in words. Null if nothing stands out."}
      - {name: is_holdout, data_type: boolean, description: "Set aside by holdout_share, and not to be called."}
      - {name: last_contacted_on, data_type: date, description: "The member's latest contact in interventions, about any measure."}

  - name: part_d_rates_by_group
    description: part_d_rates for each group of members, with 95% Wilson intervals. Not risk-adjusted.
    data_tests:
      - holds:
          arguments:
            grain: [payer, measure, measurement_year, dimension, category]
            rules: [rate between rate_lower and rate_upper]
    columns:
      - *payer
      - *measure
      - *year
      - {name: dimension, data_type: string, description: "payer, plan, age_band (on 1 January), sex, dual_status, low_income, disability or index_month (of the year's first fill)."}
      - {name: category, data_type: string, description: "The group, or unknown."}
      - &denominator {name: denominator, data_type: bigint, description: Members measured.}
      - &numerator {name: numerator, data_type: bigint, description: Those who are adherent.}
      - &rate {name: rate, data_type: double, description: numerator / denominator.}
      - &lower {name: rate_lower, data_type: double, description: Lower end of the 95% interval.}
      - &upper {name: rate_upper, data_type: double, description: Upper end of the 95% interval.}

  - name: monthly_rates
    config: {meta: {aggregate: true}}
    description: The share of members whose PDC within a month meets the class's threshold. One row for each drug class and month.
    columns:
      - {name: drug_class, data_type: string, description: The drug class.}
      - {name: month_start, data_type: date, description: First day of the calendar month.}
      - *denominator
      - *numerator
      - *rate
      - *lower
      - *upper
      - {name: pooled_pdc, data_type: double, description: All covered days / all observed days.}

  - name: star_estimates
    config: {meta: {aggregate: true}}
    description: >
      Estimated stars from unadjusted year-end rates and cut points; not a CMS rating. One row for each Medicare payer,
      measure, year and plan type that it may be. An open year's figures are its forecast's, and null without one.
    columns:
      - *payer
      - {name: measure, data_type: string, description: The measure.}
      - *year
      - {name: denominator, data_type: bigint, description: Members measured at year end.}
      - {name: numerator, data_type: bigint, description: Those of them in the numerator.}
      - {name: rate, data_type: double, description: The rate at year end.}
      - {name: is_year_to_date, data_type: boolean, description: "The year is still open, so the figures are forecasts."}
      - {name: plan_type, data_type: string, description: "MA-PD or PDP, whose cut points differ."}
      - {name: cut_points_star_year, data_type: int, description: "The star year of the cut points: the measurement year's own, or the nearest known."}
      - {name: estimated_stars, data_type: int, description: "1 to 5. Null for a denominator of 30 or fewer, and for a year whose start the fills do not reach."}
      - {name: next_star_percent, data_type: int, description: The next cut point. Null at five stars.}
      - {name: members_to_next_star, data_type: bigint, description: Members of the denominator whose result must change to reach it.}
      - {name: basis, data_type: string, description: "What the estimate rests on and what was assumed, in words."}
      - {name: rate_to_date, data_type: double, description: An open year's rate so far. It earns no stars.}
