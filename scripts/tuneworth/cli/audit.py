"""Say what a finished search was worth: the score to expect on new rows, and whether more trials
would pay. The search is only read. With --data, it is also compared with the defaults."""

import argparse
from pathlib import Path

from tuneworth.cli.model_option import model_settings
from tuneworth.cli.output import add_output_options, print_json, printing_to_stderr
from tuneworth.cli.table_options import add_table_options, given_table_options
from tuneworth.core.errors import UserError

_TABLE_OPTIONS = ["target", "group", "drop", "categorical", "missing", "decimal", "separator"]
_TABLE_OPTIONS += ["encoding", "header_row", "sheet"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file",
        help="an Optuna database, journal or storage URL, a search saved with joblib or pickle, "
        "or a table of cv_results_",
    )
    parser.add_argument("--study", metavar="NAME", help="if the storage has several")
    parser.add_argument(
        "--metric",
        metavar="NAME",
        help="the search's scikit-learn scorer, or one of its several metrics",
    )
    parser.add_argument(
        "--trials",
        type=int,
        default=200,
        metavar="N",
        help="forecast this many more (default: 200)",
    )
    parser.add_argument(
        "--min-gain",
        type=float,
        metavar="G",
        help="the minimum useful gain, in the objective's units",
    )
    parser.add_argument("--data", type=Path, metavar="FILE", help="the table that was searched on")
    parser.add_argument(
        "--estimator",
        nargs="+",
        metavar=("CLASS", "NAME=VALUE"),
        help="the model that was tuned, with its defaults: its class, or a file that holds it",
    )
    add_output_options(parser, "for audit.html (default: results)")
    add_table_options(parser, "the table of --data", _TABLE_OPTIONS)


def run(args: argparse.Namespace) -> int:
    """Print the audit, write its page, and return the exit status."""
    options = given_table_options(args)
    if args.data is None and (options or args.estimator):
        raise UserError("--estimator and the table's options need --data FILE.")
    if args.trials < 1 or not 0 <= (args.min_gain or 0) < float("inf"):
        raise UserError("--trials must be 1 or more, and --min-gain a number of 0 or more.")

    # These are slow to import, so they wait until the arguments have been checked.
    from tuneworth.audits.run import run_audit
    from tuneworth.pipeline.audit_inputs import load_audit_data
    from tuneworth.pipeline.search_files import load_search
    from tuneworth.report.audit_page import write_audit_page
    from tuneworth.report.audit_text import audit_text

    page = (args.output_dir or Path("results")) / "audit.html"
    with printing_to_stderr(args.json):
        search, data = load_search(args.file, args.study, args.metric), None
        if args.data:
            model = model_settings("--estimator", *args.estimator) if args.estimator else None
            data = load_audit_data(search, args.data.expanduser(), options, model)
        result = run_audit(search, data, args.min_gain, args.trials)
        write_audit_page(search, result, page)
    if args.json:
        print_json(result.to_dict())
    else:
        print(audit_text(result) + ("" if args.quiet else f"\n\nReport: {page.resolve()}"))
    return 0
