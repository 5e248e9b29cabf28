models:
  - name: provider_rates
    description: >
      The rates of each pharmacy's and each prescriber's members, who belong to those of their latest fill in the year.
      One row for each payer, Star measure, year, provider type and NPI. Not risk-adjusted, and small panels are not suppressed.
    columns:
      - &payer {name: payer, data_type: string, description: The payer.}
      - &measure {name: measure, data_type: string, description: The measure.}
      - &year {name: measurement_year, data_type: int, description: The calendar year.}
      - {name: provider_type, data_type: string, description: pharmacy or prescriber.}
      - {name: npi, data_type: string, description: "The provider, or unknown."}
      - &denominator {name: denominator, data_type: bigint, description: Members measured.}
      - &numerator {name: numerator, data_type: bigint, description: Those of them in the numerator.}
      - &rate {name: rate, data_type: double, description: numerator / denominator.}
      - {name: rate_lower, data_type: double, description: Lower end of the 95% Wilson interval.}
      - {name: rate_upper, data_type: double, description: Upper end of that interval.}
      - {name: is_year_to_date, data_type: boolean, description: "The year is still open, so its rate cannot be compared with a whole year's."}

  - name: rates_to_date
    config: {meta: {aggregate: true}}
    description: >
      Each rate as a run on an earlier day would have given it from today's claims. One row for each payer, measure and
      day: every month end, and the as-of date's day in every year.
    columns:
      - *payer
      - *measure
      - *year
      - {name: through_date, data_type: date, description: The last day measured.}
      - {name: is_month_end, data_type: boolean, description: It is the last day of a month.}
      - {name: is_as_of_day, data_type: boolean, description: "It is the as-of date, or the same day of an earlier year whose start the fills reach. These rows compare like with like."}
      - *denominator
      - *numerator
      - *rate
