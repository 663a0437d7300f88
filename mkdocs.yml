# `mkdocs serve` shows the manual in a browser, and `mkdocs build --strict` writes it to site/.
site_name: tuneworth
site_description: Is hyperparameter tuning worth it, for which algorithm, by which search, at what cost?
use_directory_urls: false  # The built pages can then be opened as files too.

nav:
  - Home: index.md  # This is README.md. The hook below adds the files outside docs/.
  - Tutorials:
      - first-papers.md
      - first-table.md
      - first-search.md
  - How-to guides:
      - install.md
      - decide.md
      - python.md
      - predict.md
      - automation.md
      - audit.md
      - own-data.md
      - new-method.md
      - own-network.md
      - running.md
      - snakemake.md
      - CONTRIBUTING.md
  - Reference:
      - api.md
      - decide-reference.md
      - configuration.md
      - outputs.md
      - evidence.md
      - architecture.md
      - CHANGELOG.md
  - Methods and results:
      - results.md
      - method.md
      - advice.md
      - network.md
      - decide-method.md
      - audit-method.md
      - performance.md

# In a strict build, each of these warnings is an error.
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

hooks: [docs/theme/repository_links.py]
exclude_docs: |
  theme/*.py
  __pycache__/
watch: [README.md, CONTRIBUTING.md, CHANGELOG.md]

theme:
  name: material
  font: false  # The theme would load its fonts from another host.
  features: [content.code.copy, navigation.footer, navigation.sections, search.highlight]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
extra_css: [theme/manual.css]

# The pages use only Markdown that a repository's viewer shows too.
markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      toc_depth: 3

plugins:
  - search:
      separator: '[\s\-,.:=()\[\]"`/]+'  # A search for `audit` then finds `tuneworth.audit(search)`.
  - mkdocstrings:
      handlers:
        python:
          paths: [scripts]
          options:
            docstring_style: numpy
            docstring_section_style: list
            heading_level: 3
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_root_heading: true
            show_source: false
