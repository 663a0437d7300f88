"""This module writes a table as LaTeX that fits the width of the page.

The output needs only the packages booktabs and longtable.
"""

import re
from collections.abc import Sequence

from tuneworth.report.layout import Layout, split_at_breaks

_COMMANDS = (
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}"}
    | {"*": "{*}", "−": "$-$", "–": "--", "²": "$^2$", "±": r"$\pm$", "×": r"$\times$"}
    | {"≤": r"$\leq$", "≥": r"$\geq$"}
)
_KNOWN_TO_PDFLATEX = re.compile(r"[ -~À-ÏÑ-Ýß-ïñ-ýÿ“”‘’—…]")
# All widths are measured in digits. These are the digits that fit on a line in each font size, in
# the article class, whose lines are among the narrowest.
_LINE_WIDTHS = {r"\normalsize": 68, r"\footnotesize": 80, r"\scriptsize": 86, r"\tiny": 100}
_WIDE = re.compile(r"[A-Zmw%&@#+−<>=]")
_NARROW = re.compile(r"[fijlrt.,:() ]")
_PADDING = 1.5
_PROSE_LENGTH = 45  # A cell with more characters is prose, and wraps.
_HEADING_LENGTH = 12  # A heading with more characters wraps, and does not widen its column.
_FEW_COLUMNS = 4
# A title may start with the table's number in the original paper, but LaTeX numbers tables itself.
_PAPER_NUMBER = re.compile(r"^Table \w+\. ")


def as_latex(table: Layout, label: str) -> str:
    """Return a table as a `longtable` environment with the label `tab:<label>`, and its notes.

    If a table has many columns and the last one holds prose, that column is set on a line of its
    own beneath each row.
    """
    columns = list(zip(table.header, *table.rows, strict=True))
    prose_beneath = len(columns) > _FEW_COLUMNS and max(map(len, columns[-1])) > _PROSE_LENGTH
    font_size, fractions = _fit_to_line(columns[:-1] if prose_beneath else columns)
    alignments = [r"\raggedleft " if numeric else r"\raggedright " for numeric in table.numeric]

    def format_row(row: Sequence[str]) -> str:
        cells = [
            alignment + _escape_with_breaks(cell)
            for alignment, cell in zip(alignments, row, strict=True)
        ]
        line = " & ".join(cells[: len(fractions)])
        if not prose_beneath:
            return rf"{line} \tabularnewline"
        full_width = _column_spec(sum(fractions))
        prose = rf"\multicolumn{{{len(fractions)}}}{{{full_width}}}{{{cells[-1]}}}"
        return rf"{line} \tabularnewline* {prose} \tabularnewline[1ex]"

    header = [r"\toprule", format_row(table.header), r"\midrule"]
    lines = [
        r"% Needs \usepackage{booktabs,longtable}",
        rf"\begingroup{font_size}\setlength{{\tabcolsep}}{{0.25em}}",
        rf"\begin{{longtable}}{{{''.join(map(_column_spec, fractions))}}}",
        rf"\caption{{{_escape(_PAPER_NUMBER.sub('', table.title))}}}\label{{tab:{label}}} \\",
        *header,
        r"\endfirsthead",  # Later pages repeat only the header, so the label is defined once.
        *header,
        r"\endhead",
        *map(format_row, table.rows),
        r"\bottomrule",
        r"\end{longtable}",
        r"\endgroup",
    ]
    for note in table.notes:
        lines.append(rf"\par\noindent{{\footnotesize\raggedright {_escape_with_breaks(note)}\par}}")
    return "\n".join(lines) + "\n"


def _column_spec(fraction: float) -> str:
    """Return the specification of a column that takes this fraction of the line's width."""
    return rf"p{{\dimexpr{fraction:.4f}\linewidth-2\tabcolsep}}"


def _fit_to_line(columns: Sequence[Sequence[str]]) -> tuple[str, list[float]]:
    """Return the font size of a table, and the fraction of the line that each column takes.

    A column's minimum width is that of its longest unbreakable piece of text. Its preferred width
    avoids wrapping, except in prose and long headings. The font is the largest in which the columns
    get at least a quarter of the difference between the two, or else the smallest font.
    """
    minimum = [max(map(_width, ["", *split_at_breaks(" ".join(column))])) for column in columns]
    preferred = [
        max(
            [
                low,
                _width(heading[:_HEADING_LENGTH]),
                *(_width(cell[:_PROSE_LENGTH]) for cell in cells),
            ]
        )
        for low, (heading, *cells) in zip(minimum, columns, strict=True)
    ]
    extra = sum(preferred) - sum(minimum)
    needed = sum(minimum) + extra / 4
    font_size = next((size for size in _LINE_WIDTHS if needed <= _LINE_WIDTHS[size]), r"\tiny")
    line_width = max(_LINE_WIDTHS[font_size], sum(minimum))
    granted = min((line_width - sum(minimum)) / max(extra, 1), 1)
    widths = [low + granted * (high - low) for low, high in zip(minimum, preferred, strict=True)]
    # The fractions are rounded in the output, so they must add up to a little less than 1.
    return font_size, [0.998 * width / line_width for width in widths]


def _width(text: str) -> float:
    """Estimate the width of a cell in digits, including the space between two columns."""
    return len(text) + 0.6 * len(_WIDE.findall(text)) - 0.25 * len(_NARROW.findall(text)) + _PADDING


def _escape_with_breaks(text: str) -> str:
    """Escape text for LaTeX, and allow line breaks inside long names."""
    words = (r"\allowbreak{}".join(map(_escape, split_at_breaks(word))) for word in text.split())
    return " ".join(words)


def _escape(text: str) -> str:
    return "".join(map(_escape_character, " ".join(text.split())))


def _escape_character(character: str) -> str:
    """Return the LaTeX code for one character.

    XeLaTeX and LuaLaTeX accept any printable character. pdfLaTeX would stop with an error at most
    characters outside Latin-1, so it prints their code points instead.
    """
    if character in _COMMANDS or _KNOWN_TO_PDFLATEX.match(character):
        return _COMMANDS.get(character, character)
    code_point = rf"\allowbreak{{}}U+{ord(character):04X}\allowbreak"
    if not character.isprintable():
        return code_point + "{}"
    return rf"\ifdefined\Umathchar {character}\else{code_point}\fi{{}}"
