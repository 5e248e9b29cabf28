"""The `adherence` command. A command's module is imported only when it runs, to keep `--help` quick."""

import argparse
import atexit
import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from io import TextIOWrapper
from pathlib import Path
from typing import cast

from adherence import __version__
from adherence.errors import InputError


def _path(written: str) -> Path:
    if not written:
        raise argparse.ArgumentTypeError("the path is empty")
    return Path(written).expanduser().resolve()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="adherence", description="Measure, explain and predict medication adherence."
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(
        name: str, purpose: str, *, takes_input: bool = False, takes_out: bool = False
    ) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=purpose, description=purpose)
        if takes_input:
            sub.add_argument("folder", metavar="INPUT", type=_path, help="the input folder")
        if takes_out:
            default = os.environ.get("ADHERENCE_OUTPUT") or "output"
            sub.add_argument(
                "--out", metavar="DIR", type=_path, default=default, help=f"the output folder ({default})"
            )
        return sub

    run = command(
        "run", "Build the marts from an input folder, and publish them.", takes_input=True, takes_out=True
    )
    run.add_argument(
        "--select", metavar="SELECTOR", nargs="+", action="extend", help="only these, and what they need"
    )
    run.add_argument("--accept-changes", action="store_true", help="publish although closed months shrank")
    run.add_argument("--force", action="store_true", help="build although nothing has changed")

    spark = command("spark", "Build the SQL marts on Spark.", takes_input=True, takes_out=True)
    spark.add_argument(
        "--profiles-dir", metavar="DIR", type=_path, help="a folder with your own profiles.yml"
    )
    spark.add_argument("--target", metavar="NAME", default="spark", help="the profile's target (spark)")

    fit = command(
        "fit", "Run the statistical models on the marts that Spark wrote.", takes_input=True, takes_out=True
    )
    fit.add_argument("--accept-changes", action="store_true", help="publish although closed months shrank")

    command("check", "Say what the inputs hold and what is wrong with them.", takes_input=True)

    download = command(
        "download-drugs", "Fetch the FDA's NDC Directory and RxNorm into an input folder.", takes_input=True
    )
    download.add_argument(
        "--mirror", metavar="URL", help="an address that holds copies of the three archives"
    )

    demo = command("demo", "Write a synthetic input folder.")
    demo.add_argument("folder", metavar="DIR", type=_path)
    demo.add_argument("--members", metavar="N", type=int, default=argparse.SUPPRESS, help="how many (5000)")
    demo.add_argument(
        "--seed", metavar="S", type=int, default=argparse.SUPPRESS, help="the same seed gives the same files"
    )
    demo.add_argument("--feed", action="store_true", help="send the claims as a vendor's messy daily files")

    explain = command("explain", "Trace one person's numbers to their rows.", takes_out=True)
    explain.add_argument("person_id", metavar="PERSON_ID")
    explain.add_argument("--drug-class", metavar="CLASS", help="only this class, such as statins")
    explain.add_argument("--year", metavar="YEAR", type=int, help="only periods that touch this year")
    explain.add_argument("--picture", metavar="FILE", type=_path, help="also draw a new .png, .svg or .pdf")

    report = command("report", "Write report.html from the published warehouse.", takes_out=True)
    report.add_argument(
        "--internal", action="store_true", help="write report-internal.html, with nothing suppressed"
    )

    tables = command("tables", "List the marts by subject, or show the columns of one.")
    tables.add_argument("name", metavar="NAME", nargs="?", help="a mart, such as pdc")
    tables.add_argument("--out", metavar="DIR", type=_path, help="list only the marts in this output folder")

    query = command("sql", "Run a read-only query on the published warehouse.", takes_out=True)
    query.add_argument("query", metavar="QUERY")
    query.add_argument("--format", dest="style", choices=["table", "csv", "json"], default="table")

    export = command("export", "Write a query's rows to files that only you can read.", takes_out=True)
    export.add_argument("query", metavar="QUERY")
    export.add_argument(
        "--to", metavar="PATH", type=_path, required=True, help="a new .csv, .xlsx or .parquet file"
    )
    export.add_argument("--by", metavar="COLUMN", help="make PATH a folder, with a CSV file for each value")
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    options = vars(_parser().parse_args(arguments))
    # dbt makes millions of lasting objects, and looking through them for garbage takes a fifth of a small run.
    gc.set_threshold(200_000, 20, 100)
    atexit.register(gc.freeze)
    cast(TextIOWrapper, sys.stdout).reconfigure(encoding="utf-8")
    module = import_module(f"adherence.commands.{options.pop('command').replace('-', '_')}")
    try:
        module.main(**options)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (InputError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
