"""The whole demo for as many members as a state has, and then the waits of those who use it.

The default size needs 30 GB of temporary disk, and is built once unless `--runs` says otherwise.
"""

from pathlib import Path

import yaml

from adherence.warehouse import connect
from benchmarks.builds import ADHERENCE, adherence_run, demo, write_settings
from benchmarks.harness import ARGUMENTS, options, process, race, report, scaled, scratch, verdict

MOST_SECONDS, MOST_GB = 15 * 60, 12
WARM_UP = 500


def inputs() -> Path:
    """Links to the input's files beside settings of our own, so that a folder that is reused does not change."""
    source, linked = (options().input or scratch()).resolve(), scratch()
    if not (source / "settings.yml").exists():
        process(ADHERENCE, "demo", source, "--members", scaled(options().members, WARM_UP))()
    for path in source.iterdir():
        if path.name != "settings.yml":
            (linked / path.name).symlink_to(path)
    settings = yaml.safe_load((source / "settings.yml").read_text())
    write_settings(linked, settings | {"memory_limit": options().memory_limit})
    return linked


def main() -> None:
    ARGUMENTS.add_argument("--members", type=int, default=4_850_000)
    ARGUMENTS.add_argument(
        "--input", type=Path, help="a demo folder to reuse, which is written if it is absent"
    )
    ARGUMENTS.add_argument("--memory-limit", default="10GB", help="DuckDB's share of the 12 GB (%(default)s)")
    ARGUMENTS.set_defaults(runs=1, nodes=20)
    out = scratch()
    [build] = race(adherence_run(inputs(), out=out), warm_up=[adherence_run(demo(WARM_UP))])
    with connect(out) as connection:
        rows = dict(connection.execute("select input, rows_read from input_summary").fetchall())
        [(members, person)] = connection.execute(
            "select count(*), quantile_disc(person_id, 0.5) from dim_member"
        ).fetchall()
    report(
        f"{members:,} members, {rows['pharmacy_claim']:,} pharmacy and {rows['medical_claim']:,} medical rows",
        build,
        f" {verdict(f'{MOST_SECONDS} s', build.seconds < MOST_SECONDS)}; {build.peak_gb:.1f} GB with memory_limit "
        f"{options().memory_limit} {verdict(f'{MOST_GB} GB', build.peak_gb < MOST_GB)}",
    )
    print(f"  Starting and the report took the other {build.seconds - build.dbt_seconds:.3g} s.")
    commands = {
        "Explaining one member": ["explain", person],
        "One member's fills": ["sql", f"from final_fills where person_id = '{person}'"],
        "The whole call list as CSV": ["sql", "from call_list", "--format", "csv"],
    }
    runs = race(*(process(ADHERENCE, *command, "--out", out) for command in commands.values()))
    for work, run in zip(commands, runs, strict=True):
        report(work, run)


if __name__ == "__main__":
    main()
