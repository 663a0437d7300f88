# This study is cheap enough to run in full, so that allocation.py can replay it.
output_dir: results/benchmark/allocation

tuning:
  datasets: [pmlb/paper]
  max_rows: 250
  exclude: [pmlb/lymphography, pmlb/molecular_biology_promoters]
  algorithms: [KNeighborsClassifier, DecisionTreeRegressor]
  metrics: {classification: [accuracy], regression: [r2]}
  replicates: 30
  trials: 10
  default_trials: 1
  folds: 3

nn:
  datasets: []
