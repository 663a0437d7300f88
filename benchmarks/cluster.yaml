# cluster.py measures these jobs. They are of every kind, and some have much data or a large forest.
output_dir: results/benchmark/cluster

decide:
  datasets: [pmlb/churn]
  minutes: 0.5

tuning:
  datasets: [pmlb/537_houses, pmlb/clean2]
  algorithms: [RandomForestRegressor, XGBClassifier]
  metrics: {classification: [accuracy], regression: [r2]}
  replicates: 1
  trials: 2
  folds: 2
  default_trials: 1

nn:
  datasets: [pmlb/spambase]
  searches: [grid, random]
  budget: 2
  repeats: 2
  epochs: 2
  space:
    hidden_layers: [[150, 75]]
    optimizer: [adam]
    loss: [binary_crossentropy]
    activation: [relu]
