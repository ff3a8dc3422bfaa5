"""Users' text as plain text in each format."""

from ..datasets.console import printable

_MARKDOWN = str.maketrans({char: "\\" + char for char in "\\`*_[]<>&|~$#"})
_LATEX = str.maketrans(
    {
        **{char: "\\" + char for char in "&%$#_{}"},
        # Unbraced, the `\\` before a row would take these as its options.
        **{char: f"{{{char}}}" for char in "[]*"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
    }
)


def markdown(text: str) -> str:
    return printable(text).translate(_MARKDOWN)


def latex(text: str) -> str:
    return printable(text).translate(_LATEX)


def spreadsheet(text: str) -> str:
    """An apostrophe keeps a spreadsheet from reading the cell as a formula."""
    return "'" + text if text.startswith(("=", "+", "-", "@", "\t", "\r")) else text
