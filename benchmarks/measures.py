"""The measures alone, from final fills: nine CMAs against AdhereR's CMA7, Part D against Tuva, and ad-hoc PDC.

Neither side's time includes starting or loading.
"""

from adherence.warehouse import connect
from benchmarks.builds import after_final_fills, dbt_run
from benchmarks.harness import call, faster, r, race, report, scaled, scratch, self_timed, verdict
from benchmarks.part_d import WARM_UP, tuva, write_statin_claims

# The window starts after follow-up does, so that supply is shifted both with and without earlier fills.
SETTINGS = (
    "as_of_date: 2025-12-31\ncma: {followup_days: 365, observation_offset_days: 60, carry_over: ingredient}\n"
)
ADHERER = """
fills <- read.csv(commandArgs(trailingOnly = TRUE))
seconds <- system.time(AdhereR::CMA7(
  data = fills, ID.colname = "person_id", event.date.colname = "fill_date", date.format = "%Y-%m-%d",
  event.duration.colname = "days_supply", event.daily.dose.colname = "dose", medication.class.colname = "ingredient",
  carry.only.for.same.medication = TRUE, followup.window.duration = 365,
  observation.window.start = 60, observation.window.duration = 305
))[["elapsed"]]
cat("\nseconds", seconds)
"""


def cmas(members: int) -> None:
    folder, out, fills = write_statin_claims(members), scratch(), scratch() / "fills.csv"
    (folder / "settings.yml").write_text(SETTINGS)
    dbt_run(folder, "final_fills", "products", out=out)()
    with connect(out) as connection:
        connection.sql(
            "select person_id, fill_date, days_supply, 1 as dose, ingredient "
            "from final_fills join products using (product_key)"
        ).to_csv(str(fills))
    ours, theirs = race(after_final_fills(folder, "cma"), self_timed(r(ADHERER, fills, needs=["AdhereR"])))
    faster(f"Nine CMAs, {members:,} members", ours, "AdhereR's CMA7", theirs, 100)


def part_d(members: int) -> None:
    folder = write_statin_claims(members)
    ours, theirs = race(after_final_fills(folder, "part_d_adherence"), self_timed(tuva(folder)))
    faster(f"Part D, {members:,} members", ours, "Tuva", theirs, 4)


def ad_hoc(members: int) -> None:
    out = scratch()
    dbt_run(write_statin_claims(members), "pdc", out=out)()

    def ask() -> None:
        with connect(out) as connection:
            query = "from marts.pdc_between('2025-03-01', '2025-10-31', classes := ['statins'], person := ?)"
            connection.execute(query, [f"M{members // 2:09}"]).fetchall()

    [run] = race(call(ask))
    report(
        f"Ad-hoc PDC for one of {members:,} members, with opening the file",
        run,
        f" {verdict('1 s', run.seconds < 1)}",
    )


if __name__ == "__main__":
    cmas(scaled(100_000, WARM_UP))
    part_d(scaled(1_000_000, WARM_UP))
    ad_hoc(scaled(1_000_000, WARM_UP))
