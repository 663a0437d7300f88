# This preset runs one replicate of Sipper's protocol for the 16 algorithms that are not tree
# ensembles, on the paper's datasets of up to 2,000 rows.
output_dir: results/non-ensembles

tuning:
  datasets: [pmlb/paper]
  max_rows: 2000
  algorithms:
    - DecisionTreeClassifier
    - KNeighborsClassifier
    - LinearSVC
    - LogisticRegression
    - MultinomialNB
    - PassiveAggressiveClassifier
    - RidgeClassifier
    - SGDClassifier
    - BayesianRidge
    - DecisionTreeRegressor
    - KNeighborsRegressor
    - KernelRidge
    - LinearRegression
    - LinearSVR
    - PassiveAggressiveRegressor
    - SGDRegressor
  replicates: 1
  trials: 50
  default_trials: 50
  folds: 5

nn:
  datasets: []
