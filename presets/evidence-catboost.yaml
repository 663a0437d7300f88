# This preset makes the shipped evidence on CatBoost, and needs the extra `catboost`. It follows
# evidence-practical.yaml, with a separate budget, since CatBoost costs more than all three there.
output_dir: results/evidence-catboost

algorithms:
  CatBoostClassifier: &catboost
    class: catboost.CatBoostClassifier
    task: classification
    fixed: {verbose: 0, thread_count: 1, allow_writing_files: false}
    default_first: true
    space:
      iterations: {int: [30, 500], log: true}
      learning_rate: {float: [0.02, 0.3], log: true}
      depth: {int: [2, 7]}
      l2_leaf_reg: {float: [0.5, 20.0], log: true}
  CatBoostRegressor:
    <<: *catboost
    class: catboost.CatBoostRegressor
    task: regression

tuning:
  datasets: [pmlb/paper]
  sample_rows: 5000
  exclude: [pmlb/lymphography, pmlb/mfeat_fourier, pmlb/mfeat_karhunen, pmlb/mfeat_morphological,
            pmlb/mfeat_zernike, pmlb/molecular_biology_promoters, pmlb/519_vinnie]
  algorithms: [CatBoostClassifier, CatBoostRegressor]
  spaces: practical
  hours: 0.25
  replicates: 5
  trials: 25
  default_trials: 1
  folds: 3
  metrics: {classification: [accuracy], regression: [r2]}

nn:
  datasets: []
