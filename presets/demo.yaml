# `make demo` runs a decision and both studies on bundled data, with splits enough for verdicts.
decide:
  datasets: [sklearn/breast_cancer]
  trials: 4
  algorithms: [Linear, LightGBM, SVM]
  simple: true

tuning:
  datasets: [sklearn/diabetes]
  algorithms: [DecisionTreeRegressor, KNeighborsRegressor, KernelRidge, LinearRegression, LinearSVR]
  replicates: 10
  trials: 20
  metrics: {regression: [r2]}

nn:
  space:
    hidden_layers: [[100]]
    dropout: [0.0, 0.1, 0.2, 0.3]
