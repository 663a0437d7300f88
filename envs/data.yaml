# Downloading and preparing datasets. Versions are those of requirements.lock.
channels: [conda-forge]
dependencies:
  - python=3.11
  - pip
  - pip:
      - chardet==7.8.0
      - liac-arff==2.5.0
      - numpy==2.4.6
      - pandas==3.1.2
      - pmlb==1.0.1.post3
      - pooch==1.9.0
      - pyarrow==27.0.0
      - python-calamine==0.11.0
      - pydantic==2.14.4
      - pyyaml==6.0.5
      - scikit-learn==1.9.1
      - scipy==1.17.1
