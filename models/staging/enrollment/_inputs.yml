sources:
  - name: input
    schema: raw
    tables:
      - name: eligibility
        description: One row for each span or month of enrollment. Rows may overlap or repeat, and a later file corrects an earlier one.
        columns:
          - name: person_id
            data_type: string
            description: The member, the same in every input.
            config: {meta: {required: true, aliases: [patient_id]}}
          - name: enrollment_start_date
            data_type: date
            description: First enrolled day.
            config: {meta: {required: true, or_else: [enrollment_month]}}
          - name: enrollment_end_date
            data_type: date
            description: Last enrolled day. Blank or far in the future means open.
            config: {meta: {required: true, or_else: [enrollment_month], after: enrollment_start_date}}
          - {name: birth_date, data_type: date, description: Date of birth., config: {meta: {before: enrollment_start_date, if_unreadable: blank}}}
          - {name: death_date, data_type: date, description: Date of death.}
          - {name: death_flag, data_type: boolean, description: "Has died, whether or not the date is known.", config: {meta: {if_unreadable: stop}}}
          - {name: gender, data_type: string, description: "Sex or gender: female, male, F, M, or any other text."}
          - {name: race, data_type: string, description: Race.}
          - {name: payer, data_type: string, description: The payer or contract. Part D rates are by payer.}
          - {name: plan, data_type: string, description: The plan within the payer.}
          - {name: state, data_type: string, description: State of residence.}
          - {name: zip_code, data_type: string, description: ZIP code of residence.}
          - {name: dual_status_code, data_type: string, description: CMS dual-eligibility code.}
          - {name: hospice_flag, data_type: boolean, description: In hospice during this span., config: &minor {meta: {if_unreadable: blank}}}
          - {name: esrd_flag, data_type: boolean, description: Has end-stage renal disease during this span., config: *minor}
          - name: enrollment_month
            data_type: date
            description: "The enrolled month, in place of the two dates: 202501, 2025-01, Jan-25, or any date in it."
            config: {meta: {is_month: true}}
          - {name: drug_coverage, data_type: boolean, description: Has drug cover during this span. Blank is true.}
          - {name: medical_coverage, data_type: boolean, description: Has medical cover during this span. Blank is true.}
          - {name: lis_flag, data_type: boolean, description: Has the low-income subsidy during this span., config: *minor}
          - {name: disability_flag, data_type: boolean, description: Is entitled by disability., config: *minor}
          - {name: plan_type, data_type: string, description: "MA-PD, PDP or another line of business."}
          - {name: medicare_status_code, data_type: string, description: "CMS Medicare status code. 11, 21 and 31 mean end-stage renal disease."}
