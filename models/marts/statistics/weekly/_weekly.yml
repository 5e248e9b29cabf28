models:
  - name: call_list
    description: >
      The calls to make this week: the rows of outreach that are overdue or due soon, without members who are held out or
      were contacted in the last week. One row for each member, payer and measure.
    columns:
      - {name: call_order, data_type: int, description: "1 is the first to call: the lowest chance_adherent, and then by priority in outreach."}
      - &person_id {name: person_id, data_type: string, description: The member.}
      - &payer {name: payer, data_type: string, description: The payer.}
      - &measure {name: measure, data_type: string, description: "statins, ras_antagonists or diabetes."}
      - {name: status, data_type: string, description: overdue or due_soon.}
      - {name: reasons, data_type: string, description: "Why to call, in words."}
      - {name: last_ingredient, data_type: string, description: The drug of the latest fill.}
      - &supply_ends_on {name: supply_ends_on, data_type: date, description: The last day with supply.}
      - {name: last_day_to_refill, data_type: date, description: The latest next fill that can reach 80%. Null before the year's first fill.}
      - {name: is_90_day_candidate, data_type: boolean, description: "Has filled on two dates or more, most recently for under 84 days."}
      - {name: last_contacted_on, data_type: date, description: "The latest contact in interventions, about any measure."}
      - {name: prescribing_provider_npi, data_type: string, description: The prescriber of the latest fill.}
      - {name: dispensing_provider_npi, data_type: string, description: Its pharmacy.}
      - {name: chance_adherent, data_type: double, description: The chance of ending the year adherent. Null without a forecast.}
      - {name: as_of_date, data_type: date, description: The last day of claims that the list knows.}

  - name: rate_history
    config: {meta: {aggregate: true}}
    description: The rates as each run published them. One row for each published as-of date, payer, measure and year.
    columns:
      - &as_of_date {name: as_of_date, data_type: date, description: The as-of date of the run.}
      - *payer
      - {name: measure, data_type: string, description: "The measure, as in measure_rates."}
      - &year {name: measurement_year, data_type: int, description: The calendar year.}
      - {name: built_at, data_type: timestamp, description: "When this as-of date was last published, in UTC."}
      - {name: denominator, data_type: bigint, description: Members measured.}
      - {name: numerator, data_type: bigint, description: Those in the numerator.}
      - {name: rate, data_type: double, description: numerator / denominator.}
      - {name: forecast_rate, data_type: double, description: The year-end rate that the run forecast. Null if it made none.}
      - {name: payer_code, data_type: string, description: "The payer without regard to letter case, spaces or leading zeros. Use it to follow a payer whose spelling changes."}

  - name: outreach_history
    description: The outreach list as each run published it. One row for each published as-of date, member, payer and measure.
    columns:
      - *as_of_date
      - {name: person_id, data_type: string, description: "The member, by their id on that day. linked_ids gives any later one."}
      - *payer
      - *measure
      - *year
      - {name: status, data_type: string, description: As in outreach.}
      - *supply_ends_on
      - {name: last_fill_date, data_type: date, description: The latest fill in the class.}
      - &pdc {name: pdc_to_date, data_type: double, description: "Part D PDC through the list's date, to four places."}
      - &chance {name: chance_adherent, data_type: double, description: "The chance of ending the year adherent, as forecast on the list's date."}
      - {name: is_holdout, data_type: boolean, description: The member was set aside from calls. Null for a list of version 0.2.0.}
      - &share {name: holdout_share, data_type: double, description: The setting on the list's date.}

  - name: outreach_changes
    description: >
      What changed on the outreach list since the previous published as-of date. One row for each member, payer and measure whose
      status differs. Empty until there is an earlier date.
    columns:
      - *person_id
      - *payer
      - *measure
      - {name: previous_as_of_date, data_type: date, description: The latest published as-of date before this one.}
      - *as_of_date
      - {name: previous_status, data_type: string, description: The status then. Null if the member was not on that list.}
      - {name: status, data_type: string, description: The status now. Null if the member has left the list.}
      - {name: change, data_type: string, description: "The first that fits: left, newly_overdue, joined, filled or other."}

  - name: intervention_cohort
    description: >
      The members whom intervention_effects compares, as they stood on a list. One row for each design, list, member and measure.
    columns:
      - &design {name: design, data_type: string, description: "randomised: against the holdout. observational: against those not called."}
      - {name: as_of_date, data_type: date, description: The date of the list on which the member was due a call.}
      - *person_id
      - *measure
      - *year
      - {name: is_treated, data_type: boolean, description: "Randomised: not held out. Observational: called from this list."}
      - {name: program, data_type: string, description: "The program of that call, in the observational design."}
      - {name: was_called, data_type: boolean, description: Was contacted in the 30 days from the list's date.}
      - {name: was_called_before, data_type: boolean, description: Was contacted in the year before it.}
      - *share
      - {name: days_of_supply, data_type: int, description: "Days of supply left on the list's date. Negative: days overdue."}
      - *pdc
      - *chance
      - {name: refilled_in_30_days, data_type: boolean, description: Filled in the class in the next 30 days. Null until the claims reach that far.}
      - {name: adherent_at_year_end, data_type: boolean, description: "Ended the year with a Part D PDC of 80%, excluded or not. Null until it ends."}

  - name: intervention_effects
    config: {meta: {aggregate: true}}
    description: Whether calling worked. One row for each program, measure and outcome, over all the lists in the history.
    columns:
      - {name: program, data_type: string, description: "As in interventions; unnamed if blank, and all for every program together."}
      - *measure
      - {name: outcome, data_type: string, description: refilled_in_30_days or adherent_at_year_end.}
      - *design
      - {name: members, data_type: int, description: "Members open to calls if randomised, and members called if observational."}
      - {name: comparison_members, data_type: int, description: "Members held out, or not called."}
      - {name: called_share, data_type: double, description: The share of the first group who were contacted within 30 days.}
      - {name: rate, data_type: double, description: "The share of the first group with the outcome, unadjusted."}
      - {name: comparison_rate, data_type: double, description: The same in the comparison group.}
      - {name: estimate, data_type: double, description: "The adjusted difference in that share: 0.05 is five points more."}
      - {name: lower, data_type: double, description: Lower end of its 95% interval.}
      - {name: upper, data_type: double, description: Upper end of its 95% interval.}
      - {name: note, data_type: string, description: Why there is no estimate.}
