"""Sections as HTML, Markdown, LaTeX and text. It knows no study."""
