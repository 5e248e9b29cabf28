models:
  - name: cohort_trajectories
    description: >
      Types of monthly PDC, in the cohorts that set trajectories. One row for each member who was followed through every
      whole month of followup_days.
    columns:
      - &cohort {name: cohort, data_type: string, description: The cohort.}
      - {name: person_id, data_type: string, description: The member.}
      - &cluster {name: cluster, data_type: int, description: "The type, from 1."}
      - &label {name: label, data_type: string, description: "The shape of the type's mean curve, such as consistently high."}
      - {name: probability, data_type: double, description: The mixture's probability of this type.}

  - name: cohort_trajectory_centres
    description: The mean curve of each type. One row for each cohort, type and month.
    columns:
      - *cohort
      - *cluster
      - *label
      - {name: members, data_type: int, description: Members of the type.}
      - {name: month_number, data_type: int, description: "The 30 days of follow-up, from 1."}
      - {name: pdc, data_type: double, description: Their mean PDC in that month.}

  - name: cohort_hypotheses
    description: >
      Whether other chronic medicines, established primary care and years of routine go with a higher PDC. One row for
      each cohort of first fills, hypothesis and model.
    columns:
      - *cohort
      - {name: hypothesis, data_type: string, description: "The column of cohort_members: other_chronic_classes, has_established_primary_care or years_of_routine."}
      - {name: model, data_type: string, description: "unadjusted, or adjusted for the other two, age, sex and the Charlson index."}
      - {name: members, data_type: int, description: "Members in the model, who were observed for 91 days or more."}
      - {name: estimate, data_type: double, description: "The difference in PDC for one class more, for having established care, or for one year more."}
      - {name: std_error, data_type: double, description: Its heteroscedasticity-robust standard error.}
      - {name: lower, data_type: double, description: Lower end of its 95% interval.}
      - {name: upper, data_type: double, description: The upper end.}
      - {name: p_value, data_type: double, description: Two-sided p-value for no difference.}
      - {name: note, data_type: string, description: "Why there is no estimate, if there is none."}
      - {name: subjects_apart, data_type: int, description: "Members whose value is not the median one. If they are few, the estimate describes those few."}
