# Statistics, tables, figures and the page. Versions are those of requirements.lock.
channels: [conda-forge]
dependencies:
  - python=3.11
  - pip
  - pip:
      - jinja2==3.1.6
      - matplotlib==3.11.2
      - numpy==2.4.6
      - pandas==3.1.2
      - pydantic==2.14.4
      - pyyaml==6.0.5
      - scikit-learn==1.9.1
      - scipy==1.17.1
