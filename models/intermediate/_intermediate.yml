models:
  # claims
  - {name: int_calendar, description: "One row, with as_of_date and the days on which the claims' normal volume starts and ends."}
  - {name: int_claim_days, description: "The number of usable claim rows on each day, for each input."}
  - {name: int_contested_fills, description: "The reversals, and the fills that share a person, drug and day with another row."}
  - {name: int_demographics, description: "Each person as their latest enrollment up to as_of_date describes them."}
  - {name: int_diagnosis_codes, description: "Each spelling of a diagnosis in the claims, with the code in upper case and without dots."}
  - {name: int_enrollment_spans, description: "Unbroken enrollment with any payer."}
  - {name: int_fills, description: "Final fills: not reversed, not repeated, and dated up to as_of_date."}
  - {name: int_medical_corrections, description: "The medical lines that a replacement, a void or a negative line may touch: those of its claim or of its day."}
  - {name: int_medical_exceptions, description: "The usable medical rows that do not count, and why."}
  - {name: int_medical_lines, description: "Final medical claim lines, dated up to as_of_date."}
  - {name: int_medical_reversals, description: "The medical lines that were voided, replaced or paid back, with the lines that void or pay them back."}
  - {name: int_payer_spans, description: "Unbroken enrollment with one payer, ended by death."}
  - {name: int_periods, description: "One row for each study period, with its last measured day."}
  - {name: int_person_statuses, description: "When each person had a status of the status_codes seed, such as hospice or ESRD."}
  - {name: int_persons, description: "One row for each person in eligibility or the claims, with the integer key that other models use."}
  - {name: int_pharmacy_exceptions, description: "The usable pharmacy rows that are not final fills, and why."}
  - {name: int_pharmacy_lines, description: "int_pharmacy_store with every optional column, null where the user has none."}
  - {name: int_pharmacy_store, description: "Every usable pharmacy row, reversals and repeats included, with integer keys."}
  - {name: int_reversal_targets, description: "The fill that each reversal is about: one with its claim id on any date, or else one on its own date."}
  - {name: int_stay_claims, description: "Inpatient and skilled-nursing bills, one row for each claim."}
  - {name: int_stay_days, description: "Unbroken runs of days in a hospital or skilled-nursing facility, discharge day included."}
  - {name: int_stray_days, description: "The days whose claims are out of range: after as_of_date, or in a mistyped early year."}
  - {name: int_years, description: "The calendar years in the data: those of its normal volume up to as_of_date, and any earlier one with a claim in range."}

  # drugs
  - {name: int_drug_classes, description: "One row for each drug class in the inputs, with its key and adherence threshold."}
  - {name: int_drug_reference, description: "Each code in drug_map and the directories, as written and in its standard form."}
  - {name: int_drugs, description: "One row for each drug_key, an ingredient in a class."}
  - {name: int_product_entries, description: "The listings that describe each product, with their ingredients named."}
  - {name: int_product_ingredients, description: "One row for each product and ingredient."}
  - {name: int_product_listings, description: "All that is written about each product: the rows that list one of its codes, and its name on the claim."}
  - {name: int_products, description: "One row for each way that the claims or prescriptions spell a drug."}

  # health
  - {name: int_condition_sets, description: "Each set of comorbidities that occurs, with its hierarchies applied and its scores."}
  - {name: int_conditions, description: "Each comorbidity as one bit, so that a set of them is one number."}
  - {name: int_ed_visits, description: "Emergency visits: one for each person and day, whichever bills show it."}
  - {name: int_inpatient_stays, description: "Hospital stays."}
  - {name: int_medical_periods, description: "The part of each period that the medical claims reach, so that months missing from the extract are not read as months without care."}
  - {name: int_member_conditions, description: "The set of comorbidities on each person's claims in each period, before hierarchies."}
  - {name: int_member_costs, description: "Each person's spending on enrolled days of each period."}
  - {name: int_member_events, description: "Each person's emergency visits and stays on enrolled days of each period."}
  - {name: int_member_moves, description: "For people whose payer, home or dual status ever changed: these as their last enrollment in each period has them."}
  - {name: int_member_spans, description: "Each person's enrolled days in each period, where the medical claims reach."}
  - {name: int_primary_care, description: "The clinician whom each person saw most in each period."}
  - {name: int_variation_rates, description: "The mean and variance of each measure for one member month in each stratum."}
  - {name: int_variation_strata, description: "Sums for each provider or area and each stratum of age, sex and comorbidity."}

  # measures
  - {name: int_class_products, description: "One row for each product and class."}
  - {name: int_cma_fills, description: "The fills of follow-up as one sequence for each person and class, each with the day its supply would run out."}
  - {name: int_cma_windows, description: "Follow-up and the observation window of each person and class."}
  - {name: int_episodes, description: "Treatment episodes, each found from its last fill."}
  - {name: int_outreach_periods, description: "The open treatment periods of living members who are in the denominator or one fill short of it, one for each measure."}
  - {name: int_prescription_exceptions, description: "Prescriptions that are readable and not used: those after as_of_date, and repeats of one person, date and drug."}
  - {name: int_regimen_supply, description: "Runs of supply of each part of a regimen, for people and periods with fills of two or more parts."}
  - {name: int_therapy_changes, description: "Each day on which an ingredient joins a therapy under way, and whether another gave way to it."}
  - {name: int_therapy_days, description: "Each person's therapy in a class, from its first fill to the end of observation."}
  - {name: int_therapy_supply, description: "Unbroken runs of each ingredient's shifted supply, through the first enrollment span with a fill in the class."}

  # mems
  - {name: int_cap_exceptions, description: "The outcome of each readable opening that is not used."}
  - {name: int_cap_intervals, description: "Each subject's follow-up in 100 equal intervals, with the openings and doses due in each."}
  - {name: int_cap_openings, description: "Every usable opening, with the regimen that it counts towards, or why it does not count."}
  - {name: int_cap_regimens, description: "A regimen is one cap with periods of its own, or all of a person's other caps together."}
  - {name: int_cap_segments, description: "Each regimen's time, cut wherever the doses due change or a gap starts or ends."}
  - {name: int_cap_waits, description: "Per subject, sums over the waits: from the start of a stretch, or from an opening, to the next opening or the stretch's end."}

  # prediction
  - {name: int_current_members, description: "Whom the risk is for: members enrolled on as_of_date, with chronic therapy in this period or the one before."}
  - {name: int_feature_periods, description: "The periods that have claims before them, and the year that each one's features look back on."}
  - {name: int_prior_care, description: "Comorbidity, use and primary care in the year before each period, where that year has medical claims."}
  - {name: int_prior_enrollment, description: "Members enrolled on the eve of each period, as their enrollment then described them."}
  - {name: int_prior_fills, description: "Use, cost sharing and regimen complexity in the year before each period."}
  - {name: int_prior_therapy, description: "Adherence in the year before each period, and the years of routine before that."}

  # run
  - {name: int_analysis_sources, description: "A named analysis may read any of these marts."}
  - {name: int_run_settings, description: "How Python models learn the settings."}

  # scorecards
  - {name: int_class_providers, description: "The prescriber and pharmacy of most of the fills behind each row of marts.pdc."}
  - {name: int_scorecard_cases, description: "One row for each case in a measure: a member's drug class, a member, or a hospital stay."}
  - {name: int_scorecard_panels, description: "Each provider's totals in each measure."}

  # supply
  - {name: int_class_days, description: "The day counts of study PDC. One row for each person, period and class."}
  - {name: int_measured_spans, description: "The days that study PDC counts: int_observed_spans, less stay days if adjust_for_stays is set."}
  - {name: int_observed_spans, description: "Each person's enrolled days in each period, up to the end of observation."}
  - {name: int_part_d_days, description: "The treatment period of each person, payer, year and class, and its covered days after any stay adjustment."}
  - {name: int_part_d_supply, description: "Each fill of an ingredient in a Part D class, shifted among the fills of its year and payer."}
  - {name: int_period_fills, description: "Each fill under every period that it supplies."}
  - {name: int_period_supply, description: "Unbroken runs of each ingredient's shifted supply, for each person and period."}
  - {name: int_plan_years, description: "Enrollment with one payer, cut into calendar years."}

  # waste
  - {name: int_listed_fills, description: "Fills of the drugs that the benzodiazepine and older-adult measures look for, once for each list and ingredient."}
  - {name: int_listed_products, description: "Each product on a list of drug_lists."}
  - {name: int_low_value_lines, description: "Each line, on an enrolled day, that bills a measure's service to someone of the measure's age."}
  - {name: int_measured_fills, description: "Fills dated in each period, with the days they cover as dispensed: unshifted, and cut at the end of observation."}
  - {name: int_older_adults, description: "Members observed in a period who are 65 by its end, and whether the high-risk drug measures apply to them."}
  - {name: int_opioid_cases, description: "The members in each opioid measure."}
  - {name: int_opioid_doses, description: "Stretches of steady dose."}
  - {name: int_opioid_fills, description: "One row for each counted opioid fill."}
  - {name: int_opioid_products, description: "One row for each opioid in a product, with the MME in one unit of quantity."}
  - {name: int_opioid_providers, description: "Who prescribed and dispensed each member's opioids, and whether four of each did so within 180 days."}
  - {name: int_product_strengths, description: "The mg of an ingredient in one tablet or mL, or that one patch releases in an hour, for the products whose dose a measure needs."}
  - {name: int_several_drugs, description: "The few members with two ingredients of one group in a period."}
