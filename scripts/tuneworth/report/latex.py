"""A table as LaTeX that fits the width of its page, and needs only booktabs and longtable."""

import re
from collections.abc import Sequence

from tuneworth.report.layout import Layout, pieces

_COMMANDS = (
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}"}
    | {"*": "{*}", "−": "$-$", "–": "--", "²": "$^2$", "±": r"$\pm$", "×": r"$\times$"}
    | {"≤": r"$\leq$", "≥": r"$\geq$"}
)
_KNOWN_TO_PDFLATEX = re.compile(r"[ -~À-ÏÑ-Ýß-ïñ-ýÿ“”‘’—…]")
# Widths are in digits. So many fit a line of the article class, which is among the narrowest.
_LINE = {r"\normalsize": 68, r"\footnotesize": 80, r"\scriptsize": 86, r"\tiny": 100}
_WIDE, _NARROW = re.compile(r"[A-Zmw%&@#+−<>=]"), re.compile(r"[fijlrt.,:() ]")
_PADDING = 1.5
_SENTENCE = 45  # characters; a longer cell is prose
_HEADING = 12  # characters; a longer one wraps before it widens its column
_FEW_COLUMNS = 4
_NUMBERED = re.compile(r"^Table \w+\. ")  # as in the original paper. LaTeX gives its own number


def as_latex(layout: Layout, label: str) -> str:
    """In a wide table, a last column of sentences goes beneath each row, where it has room."""
    columns = list(zip(layout.header, *layout.rows, strict=True))
    beneath = len(columns) > _FEW_COLUMNS and max(map(len, columns[-1])) > _SENTENCE
    size, shares = _fit(columns[:-1] if beneath else columns)
    aligns = [r"\raggedleft " if numeric else r"\raggedright " for numeric in layout.numeric]

    def line(row: Sequence[str]) -> str:
        cells = [align + _breakable(cell) for align, cell in zip(aligns, row, strict=True)]
        lines = [" & ".join(cells[: len(shares)])]
        if beneath:
            lines.append(rf"\multicolumn{{{len(shares)}}}{{{_column(sum(shares))}}}{{{cells[-1]}}}")
        return r" \tabularnewline* ".join(lines) + r" \tabularnewline" + r"[1ex]" * beneath

    lines = [
        r"% Needs \usepackage{booktabs,longtable}",
        rf"\begingroup{size}\setlength{{\tabcolsep}}{{0.25em}}",
        rf"\begin{{longtable}}{{{''.join(map(_column, shares))}}}",
        rf"\caption{{{_escape(_NUMBERED.sub('', layout.title))}}}\label{{tab:{label}}} \\",
        *(head := [r"\toprule", line(layout.header), r"\midrule"]),
        r"\endfirsthead",  # a label that came again on each page would be defined twice
        *head,
        r"\endhead",
        *map(line, layout.rows),
        r"\bottomrule",
        r"\end{longtable}",
        r"\endgroup",
        *(
            rf"\par\noindent{{\footnotesize\raggedright {_breakable(note)}\par}}"
            for note in layout.notes
        ),
    ]
    return "\n".join(lines) + "\n"


def _column(share: float) -> str:
    return rf"p{{\dimexpr{share:.4f}\linewidth-2\tabcolsep}}"


def _fit(columns: Sequence[Sequence[str]]) -> tuple[str, list[float]]:
    """The largest font that leaves room to read, and each column's share of the line."""
    least = [max(map(_width, ["", *pieces(" ".join(column))])) for column in columns]
    wanted = [
        max([low, _width(heading[:_HEADING]), *(_width(cell[:_SENTENCE]) for cell in cells)])
        for low, (heading, *cells) in zip(least, columns, strict=True)
    ]
    lacking = sum(wanted) - sum(least)
    size = next((size for size in _LINE if sum(least) + lacking / 4 <= _LINE[size]), r"\tiny")
    line = max(_LINE[size], sum(least))
    granted = min((line - sum(least)) / max(lacking, 1), 1)
    widths = [low + granted * (high - low) for low, high in zip(least, wanted, strict=True)]
    return size, [0.998 * width / line for width in widths]  # rounding must not fill the line


def _width(text: str) -> float:
    """Roughly, and with the room between two columns."""
    return len(text) + 0.6 * len(_WIDE.findall(text)) - 0.25 * len(_NARROW.findall(text)) + _PADDING


def _breakable(text: str) -> str:
    words = (r"\allowbreak{}".join(map(_escape, pieces(word))) for word in text.split())
    return " ".join(words)


def _escape(text: str) -> str:
    return "".join(map(_character, " ".join(text.split())))


def _character(character: str) -> str:
    """XeLaTeX and LuaLaTeX take any. pdfLaTeX would stop at most, and gets their code points."""
    if character in _COMMANDS or _KNOWN_TO_PDFLATEX.match(character):
        return _COMMANDS.get(character, character)
    code_point = rf"\allowbreak{{}}U+{ord(character):04X}\allowbreak"
    if not character.isprintable():
        return code_point + "{}"
    return rf"\ifdefined\Umathchar {character}\else{code_point}\fi{{}}"
