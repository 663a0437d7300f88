"""This package writes a report's sections as HTML, Markdown, LaTeX and plain text.

It does not depend on any particular study. Each study supplies its own sections.
"""
