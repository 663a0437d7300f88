# `make demo`: the two studies of config.yaml, and a decision on one table beside them.
decide:
  datasets: [sklearn/breast_cancer]
  trials: 4
  algorithms: [Linear, LightGBM, SVM]
