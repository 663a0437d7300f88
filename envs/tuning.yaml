# The tuning study and decisions, with no TensorFlow. Versions are those of requirements.lock.
channels: [conda-forge]
dependencies:
  - python=3.11
  - pip
  - pip:
      - chardet==7.8.0
      - cloudpickle==3.1.3
      - cmaes==0.13.1
      - deap==1.4.4
      - liac-arff==2.5.0
      - lightgbm==4.7.0
      - loky==3.7.0
      - numpy==2.4.6
      - optuna==5.1.0
      - pandas==3.1.2
      - pebble==5.2.3
      - pooch==1.9.0
      - pyarrow==27.0.0
      - pydantic==2.14.4
      - python-calamine==0.11.0
      - pyyaml==6.0.5
      - scikit-learn==1.9.1
      - scipy==1.17.1
      - xgboost==3.2.0 ; sys_platform != 'linux'
      - xgboost-cpu==3.2.0 ; sys_platform == 'linux'
