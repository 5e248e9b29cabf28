"""A new-user cohort with covariates and PDC among 1M members, against data.table and AdhereR's CMA7.

Both are whole processes that start from the same CSV files. R gets the shorter job: it counts earlier fills and
works out age, where we also settle every claim, find all the covariates and publish a warehouse.
"""

from pathlib import Path

from adherence.warehouse import connect
from benchmarks.builds import adherence_run, write_settings
from benchmarks.harness import Side, faster, r, race, scaled, scratch
from benchmarks.part_d import WARM_UP, write_statin_claims

# The claims span one year, so the washout is short.
COHORT = {
    "index": {"first_fill": "statins", "from": "2025-02-01", "to": "2025-07-01"},
    "washout_days": 30,
    "minimum_age": 18,
    "followup_days": 180,
}
PEER = """
library(data.table)
folder <- commandArgs(TRUE)[1]
read <- function(name, ...) fread(file.path(folder, paste0(name, ".csv")), ...)
fills <- read("pharmacy_claim", colClasses = c(ndc_code = "character"))
fills <- fills[!claim_id %in% claim_id[days_supply < 0]]
fills <- fills[read("drug_map", colClasses = "character"), on = "ndc_code", nomatch = NULL]
setorder(fills, person_id, dispensing_date)
fills[, since := ifelse(person_id == shift(person_id, fill = ""), dispensing_date - shift(dispensing_date), Inf)]
starts <- fills[since > 30 & dispensing_date %between% as.IDate(c("2025-02-01", "2025-07-01"))]
members <- unique(starts, by = "person_id")[, .(person_id, index = dispensing_date)]
members <- read("eligibility")[members, on = "person_id"]
members[, age := floor(as.numeric(index - birth_date) / 365.25)]
members[, last := pmin(index + 179L, enrollment_end_date, as.IDate(death_date), na.rm = TRUE)]
members <- members[enrollment_start_date <= index - 30L & last >= index & age >= 18]
fills <- fills[members, on = "person_id"]
members[fills[dispensing_date < index, .N, person_id], earlier_fills := N, on = "person_id"]
fills <- fills[dispensing_date >= index - 180L & dispensing_date <= last, .(
  person_id, ingredient, days_supply, dose = 1, day = format(dispensing_date), from = as.Date(index - 180L),
  span = as.numeric(last - index) + 181, observed = as.numeric(last - index) + 1
)]
pdc <- AdhereR::CMA7(
  data = as.data.frame(fills), ID.colname = "person_id", event.date.colname = "day", date.format = "%Y-%m-%d",
  event.duration.colname = "days_supply", event.daily.dose.colname = "dose", medication.class.colname = "ingredient",
  carry.only.for.same.medication = TRUE, followup.window.start = "from", followup.window.duration = "span",
  observation.window.start = 180, observation.window.duration = "observed"
)$CMA
fwrite(merge(members, pdc, by = "person_id"), commandArgs(TRUE)[2])
"""


def sides(members: int, out: Path, peer_out: Path) -> list[Side | None]:
    folder = write_statin_claims(members, "csv")
    write_settings(folder, {"as_of_date": "2025-12-31", "cohorts": {"new_statin": COHORT}})
    return [
        adherence_run(folder, "cohort_members", "cohort_pdc", "cohort_attrition", out=out),
        r(PEER, folder, peer_out, needs=["data.table", "AdhereR"]),
    ]


def agreement(out: Path, peer_out: Path) -> str:
    with connect(out) as connection:
        [(ours, theirs, equal)] = connection.execute(
            "select count(pdc), count(CMA), count_if(abs(pdc - CMA) < 1e-9) "
            "from cohort_members full join read_csv(?) using (person_id)",
            [str(peer_out)],
        ).fetchall()
    return f"  {ours:,} members here and {theirs:,} in R, of whom {equal:,} have the same PDC"


def main() -> None:
    members, out, peer_out = scaled(1_000_000, WARM_UP), scratch(), scratch() / "peer.csv"
    ours, theirs = race(*sides(members, out, peer_out), warm_up=sides(WARM_UP, out, peer_out))
    faster(f"A cohort among {members:,} members", ours, "data.table and AdhereR", theirs, 5)
    if theirs:
        print(agreement(out, peer_out))


if __name__ == "__main__":
    main()
