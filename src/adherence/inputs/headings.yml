# The headings and codes that feeds commonly use, from which `adherence check` drafts settings. Nothing here is applied
# to a build until the user pastes it. The lists are model-labelled.

# Each word of the phrases below may also be written in these ways.
words:
  adjudication: [adjudicated, adjud, adjdctn, adjdct]
  admission: [admit, adm, admsn]
  allowed: [allow, alwd, alowd, allw]
  amount: [amt]
  beneficiary: [bene]
  birth: [brth]
  claim: [clm]
  code: [cd]
  date: [dt, dte]
  days: [day, dys]
  diagnosis: [diag, dx, dgns]
  discharge: [disch, dschrg, dis]
  dispensed: [dispense, dispensing, disp, dspnsd, dspnsng]
  end: [ending, stop, term, termination, thru, through, to, expiration, exp]
  enrollment: [enrolment, enroll, enrol, enrl, enrlmt, enr, eligibility, elig, coverage, cov, cvg, cvrg, covg, member, mbr, span]
  fill: [filled]
  flag: [flg, ind, indicator]
  id: [identifier, number, num, nbr, "no", key]
  line: [ln]
  member: [mbr, mem, memb, membr]
  month: [mo, mth, mnth, yearmonth, yrmo, yyyymm]
  name: [nm, description, desc]
  original: [orig, orgnl]
  paid: [pd, pay, payment, pmt]
  patient: [pat, pt, ptnt]
  pharmacy: [pharm, phrmcy, phcy]
  prescriber: [prescribing, prscrbr, prscrbng, presc]
  processed: [process, processing, proc, prcsd]
  product: [prod]
  provider: [prov, prvdr]
  quantity: [qty, quant]
  service: [svc, srvc, serv]
  start: [begin, beg, bgn, strt, from, effective, eff, efctv]
  supply: [supplied, supp, suply, sply, sup, spply]
  time: [timestamp, datetime, ts, dttm, dtm, at, "on"]

# By input and column, the phrases that a heading may spell, best first, with or without anything between the words.
# A word in brackets may be left out. A phrase that ends in ? is offered as a guess.
columns:
  pharmacy_claim:
    person_id: &person
      - (unique) member id
      - person id
      - patient id
      - enrolid  # MarketScan
      - beneficiary (mbi) id  # CCLF, TAF
      - msis (identification) id  # T-MSIS
      - enrollee id
      - recipient id
      - medicaid id
      - mbi
      - member
      - patient
      - cardholder id?  # NCPDP. A family may share it.
      - subscriber id?
    dispensing_date:
      - (prescription) fill date  # T-MSIS, TAF
      - date (prescription) fill
      - dispensed date
      - date dispensed
      - date (of) service  # NCPDP
      - service date  # MarketScan
      - dos
      - rx date  # Sentinel
      - claim line start date  # CCLF
      - fill time
    days_supply: [(line) days (of) supply (quantity) (id) (count), supply days, rx supply, dispensed supply, days, ds, supply]
    ndc_code: [(line) (drug) (product) ndc (11) (code) (id), national drug code, product service id, "product id?", "drug code?"]
    rxnorm_code: [rxcui, rxnorm (id) (cui)]
    drug_name: [drug name, generic (drug) name, gennme, (drug) label name, product name, medication (name), med name, brand name, drug]
    original_claim_id: &original
      - original (claim) id
      - original icn
      - reversed claim id
      - replaced claim id
      - prior claim id
      - previous claim id
      - parent claim id
      - ref claim id
    claim_id: &claim [(pharmacy) claim id, cur claim uniq id, claim control id, pde id, icn (original), tcn, transaction id]
    claim_line_number: &line [(claim) line id]
    processed_at: &processed [adjudication (date) (time), processed (date) (time), date processed, date adjudication, claim efctv date]
    quantity:
      - (metric) (decimal) quantity (dispensed) (id)
      - dispensed quantity
      - metqty
      - ndc quantity
      - rxamt
      - claim line service unit quantity
      - (prescription) quantity actual
    units_per_day: [units per day, daily units, quantity per day]
    prescribing_provider_npi: [prescriber (provider) npi (id), "prescriber id?", "claim prsbng provider gnrc id id?"]
    dispensing_provider_npi: [pharmacy npi (id), dispensed provider npi (id), "service provider id?", "claim service provider gnrc id id?"]
    paid_amount: &paid [(total) (plan) paid amount, (total) amount paid, (total) plan paid, netpay, medicaid paid amount, mdcd paid amount, claim (line) (cvrd) paid amount]
    allowed_amount: &allowed [allowed (amount), amount allowed]
    copayment_amount: [(member) (patient) copay (amount), patient paid (amount), member paid (amount), claim line beneficiary paid amount]
  medical_claim:
    person_id: *person
    claim_start_date: [(service) start date, start (date) (of) service (date), start dos, service date, date (of) service, beginning date of service, dos, adate]
    claim_end_date: [(service) end date, end (date) (of) service (date), end dos, tsvcdat]
    original_claim_id: *original
    claim_id: *claim
    claim_line_number: *line
    processed_at: *processed
    admission_date: [admission date]
    discharge_date: [discharge date, ddate]
    discharge_disposition_code: [discharge status (code), discharge disposition, patient (discharge) status (code), dstatus, beneficiary patient stus code]
    bill_type_code: [bill type (code), type of bill, tob]
    revenue_center_code: [revenue code, rev (cntr) code]
    place_of_service_code: [place of service, pos (code), stdplac]
    hcpcs_code: [(line) hcpcs (code), cpt (code), procedure code, proc code, proc1]
    rendering_npi: [rendering (provider) npi, rndrg provider npi (id), servicing (provider) npi]
    facility_npi: [fac provider npi (id)]
    paid_amount: *paid
    allowed_amount: *allowed
    diagnosis_code_1: [principal diagnosis (code), prncpl diagnosis code, primary diagnosis (code), pdx]
    # The number is the column's own.
    diagnosis_code: ["(icd) (10) diagnosis (code) (0) {} (code)", "icd (10) (code) {}"]
  eligibility:
    person_id: *person
    enrollment_start_date: [(enrollment) start (date), date start]  # Sentinel, T-MSIS; MarketScan
    enrollment_end_date: [(enrollment) end (date), date end, disenrollment date]
    enrollment_month: [(enrollment) (year) month, month (of) enrollment]
    birth_date: [(member) (patient) (beneficiary) dob, (member) (patient) (beneficiary) birth date, date of birth]
    death_date: [(beneficiary) death date, date of death, dod]
    death_flag: [death flag, deceased (flag)]
    gender: [(member) (patient) (beneficiary) gender (code), (member) (patient) (beneficiary) sex (code)]
    race: [(beneficiary) race code]
    payer: [payer (id), payer name, payor (id) (name), contract (id)]
    plan: [plan (id) (code), plan name, pbp (id)]
    plan_type: [line of business, lob]
    state: [(member) state (code)]
    zip_code: [(member) zip (code) (5), postal code]
    dual_status_code: [(beneficiary) dual stus code, dual (eligible) (elgbl) code]
    medicare_status_code: [(beneficiary) mdcr stus code]
    lis_flag: [lis (flag), low income subsidy (flag)]
    hospice_flag: [hospice (flag)]
    esrd_flag: [esrd (flag)]

# Codes that a data dictionary defines for one heading.
published_codes:
  clm_adjsmt_type_cd: {source: CCLF, codes: {"0": paid, "1": reversal, "2": replacement}}
  adjust_cd: &tmsis {source: T-MSIS, codes: {"0": paid, "1": reversal, "4": replacement}}
  line_adjust_cd: *tmsis
  transaction_response_status: {source: NCPDP, codes: {p: paid, r: denied}}

# By kind of column, what a code may mean, likeliest first. `yes` and `no` stand for every spelling of a flag, and
# `other` for any code that is not listed.
usual_codes:
  status: &status
    {blank: [paid], p: [paid], pd: [paid], o: [paid], "0": [paid], "1": [paid, reversal], a: [paid, replacement],
     d: [denied], dn: [denied], den: [denied], rj: [denied], rej: [denied], pend: [denied], pended: [denied],
     pending: [denied], r: [denied, reversal], rv: [reversal], rev: [reversal], x: [reversed, reversal],
     v: [reversed, reversal], c: [reversed, reversal, replacement], adj: [replacement], adjusted: [replacement]}
  adjustment:
    {<<: *status, "no": [paid], "yes": [replacement], "1": [reversal, replacement], "2": [replacement], "4": [replacement],
     "7": [replacement], "8": [reversal], a: [replacement], d: [reversal], r: [replacement, reversal]}
  void: {blank: [paid], "no": [paid], other: [reversed, reversal]}
  reversal: {blank: [paid], "no": [paid], o: [paid], p: [paid], other: [reversal]}
  denied: {blank: [paid], "no": [paid], p: [paid], other: [denied]}
  final: {blank: [paid, reversed], "yes": [paid], f: [paid], "no": [reversed]}
  paid: {blank: [paid, denied], "yes": [paid], "no": [denied]}
  drug_coverage: &coverage
    {blank: ["false", "true"], "yes": ["true"], "no": ["false"], a: ["true"], active: ["true"], covered: ["true"],
     i: ["false"], inactive: ["false"], none: ["false"], termed: ["false"]}
  medical_coverage: *coverage
  coverage:
    {<<: *coverage, rx: ["true"], drug: ["true"], pharmacy: ["true"], both: ["true"], medical: ["false"], med: ["false"],
     dental: ["false"], vision: ["false"]}
  gender: {"1": [male], "2": [female]}
