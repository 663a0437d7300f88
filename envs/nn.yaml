# The network study. Versions are those of requirements.lock.
channels: [conda-forge]
dependencies:
  - python=3.11
  - pip
  - pip:
      - cloudpickle==3.1.3
      - cmaes==0.13.1
      - deap==1.4.4
      - imbalanced-learn==0.14.2
      - keras==3.16.0
      - numpy==2.4.6
      - optuna==5.1.0
      - pandas==3.1.2
      - pebble==5.2.3
      - pydantic==2.14.4
      - pyyaml==6.0.5
      - scikit-learn==1.9.1
      - scipy==1.17.1
      - tensorflow==2.22.0 ; platform_machine != 'x86_64' or sys_platform != 'linux'
      - tensorflow-cpu==2.22.0 ; platform_machine == 'x86_64' and sys_platform == 'linux'
