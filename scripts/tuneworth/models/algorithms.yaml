# The 26 algorithms of Sipper 2022, with the spaces and parameter names of its Table 1.
#
#   class, task, space, fixed   as for your own estimators in config.yaml
#   practical       the space that `tuning.spaces: practical` searches
#   translate       its file in adapters/, which respells a configuration or fits in its own way
#   deterministic   the default model ignores its seed, so the fast engine fits it once
#   non_negative    the estimator refuses negative features
#   kernel_matrix   fitting holds a rows x rows matrix in memory
#   native_categories  it gets level codes and missing values as they are: no one-hot, no scaling
#   defaults        the library's defaults, where get_params hides them or spells them otherwise
#   inert           parameters known to change nothing, and why
#   cost            rough milliseconds a fit: [fixed, per 1,000 cells]. It sizes jobs, and no result.
#   cost_per_class  beyond two classes, it fits a tree for each

AdaBoostClassifier:
  class: sklearn.ensemble.AdaBoostClassifier
  task: classification
  space: &adaboost
    n_estimators: {int: [10, 1000], log: true}
    learning_rate: {float: [0.1, 10.0], log: true}
  cost: [20, 12]

DecisionTreeClassifier:
  class: sklearn.tree.DecisionTreeClassifier
  task: classification
  space:
    max_depth: {int: [2, 10]}
    min_impurity_decrease: {float: [0.0, 0.5]}
    criterion: [gini, entropy]
  cost: [1, 0.3]

GradientBoostingClassifier:
  class: sklearn.ensemble.GradientBoostingClassifier
  task: classification
  cost_per_class: true
  space: &gradient_boosting
    n_estimators: {int: [10, 1000], log: true}
    learning_rate: {float: [0.01, 0.3]}
    subsample: {float: [0.1, 1.0]}
  cost: [20, 25]

KNeighborsClassifier:
  class: sklearn.neighbors.KNeighborsClassifier
  task: classification
  deterministic: true
  space: &neighbours
    weights: [uniform, distance]
    algorithm: [auto, ball_tree, kd_tree, brute]
    n_neighbors: {int: [2, 20]}
  practical: &practical_neighbours
    weights: [uniform, distance]
    n_neighbors: {int: [1, 100], log: true}
    p: [1, 2]
  cost: [2, 0.5]

LGBMClassifier:
  class: lightgbm.LGBMClassifier
  task: classification
  cost_per_class: true
  deterministic: true
  # Left to itself, LightGBM picks a histogram layout by timing both, and sums in another order.
  fixed: &lightgbm {verbose: -1, force_col_wise: true}
  space:
    n_estimators: {int: [10, 1000], log: true}
    learning_rate: {float: [0.01, 0.2]}
    bagging_fraction: {float: [0.5, 0.95]}
  inert: {bagging_fraction: LightGBM ignores it unless bagging_freq is set}
  practical:
    <<: &practical_lightgbm
      n_estimators: {int: [30, 500], log: true}
      learning_rate: {float: [0.01, 0.3], log: true}
      num_leaves: {int: [4, 128], log: true}
      min_child_samples: {int: [2, 100], log: true}
      colsample_bytree: {float: [0.4, 1.0]}
      reg_lambda: {float: [0.0, 10.0]}
    class_weight: &class_weights [null, balanced]
  defaults: {bagging_fraction: 1.0}
  cost: [10, 4]

LinearSVC:
  class: sklearn.svm.LinearSVC
  task: classification
  space:
    max_iter: {int: [10, 10000], log: true}
    tol: {float: [1.0e-5, 0.1], log: true}
    C: {float: [0.01, 10.0], log: true}
  cost: [1, 0.2]

LogisticRegression:
  class: sklearn.linear_model.LogisticRegression
  task: classification
  translate: logistic_regression
  deterministic: true
  space:
    penalty: [l1, l2]
    solver: [liblinear, saga]
  practical:
    C: {float: [0.001, 1000.0], log: true}
    class_weight: *class_weights
  defaults: {penalty: l2}
  cost: [1, 0.2]

MultinomialNB:
  class: sklearn.naive_bayes.MultinomialNB
  task: classification
  deterministic: true
  non_negative: true
  space:
    alpha: {float: [0.01, 10.0], log: true}
    fit_prior: [true, false]
  cost: [1, 0.02]

PassiveAggressiveClassifier:
  class: sklearn.linear_model.SGDClassifier
  task: classification
  translate: passive_aggressive
  fixed: {loss: hinge, penalty: null, learning_rate: pa1}
  space: &passive_aggressive
    C: {float: [0.01, 10.0], log: true}
    fit_intercept: [true, false]
    max_iter: {int: [10, 1000], log: true}
  defaults: {C: 1.0}
  cost: [2, 0.1]

RandomForestClassifier:
  class: sklearn.ensemble.RandomForestClassifier
  task: classification
  translate: random_forest
  space: &forest
    n_estimators: {int: [10, 1000], log: true}
    min_weight_fraction_leaf: {float: [0.0, 0.5]}
    max_features: [auto, sqrt, log2]
  practical:
    max_features: [sqrt, 0.3, 0.6]
    min_samples_leaf: {int: [1, 30], log: true}
    class_weight: *class_weights
  cost: [15, 4]

RidgeClassifier:
  class: sklearn.linear_model.RidgeClassifier
  task: classification
  deterministic: true
  space:
    solver: [auto, svd, cholesky, lsqr, sparse_cg, sag, saga]
    alpha: {float: [0.001, 10.0], log: true}
  cost: [2, 0.5]

SGDClassifier:
  class: sklearn.linear_model.SGDClassifier
  task: classification
  space: &sgd
    penalty: [l2, l1, elasticnet]
    alpha: {float: [1.0e-5, 1.0], log: true}
  cost: [2, 0.2]

XGBClassifier:
  class: xgboost.XGBClassifier
  task: classification
  cost_per_class: true
  translate: xgboost_classifier
  deterministic: true
  space: &xgboost
    n_estimators: {int: [10, 1000], log: true}
    learning_rate: {float: [0.01, 0.2]}
    gamma: {float: [0.0, 0.4]}
  practical:
    <<: &practical_xgboost
      n_estimators: {int: [30, 500], log: true}
      learning_rate: {float: [0.01, 0.3], log: true}
      max_depth: {int: [2, 10]}
      min_child_weight: {float: [0.5, 30.0], log: true}
      subsample: {float: [0.5, 1.0]}
      colsample_bytree: {float: [0.4, 1.0]}
    class_weight: *class_weights
  defaults: &xgboost_defaults
    {n_estimators: 100, learning_rate: 0.3, gamma: 0.0, max_depth: 6, min_child_weight: 1.0,
     subsample: 1.0, colsample_bytree: 1.0, class_weight: null}
  cost: [15, 4]

AdaBoostRegressor:
  class: sklearn.ensemble.AdaBoostRegressor
  task: regression
  space: *adaboost
  cost: [20, 20]

BayesianRidge:
  class: sklearn.linear_model.BayesianRidge
  task: regression
  translate: bayesian_ridge
  deterministic: true
  space:
    n_iter: {int: [10, 1000], log: true}
    alpha_1: {float: [1.0e-7, 1.0e-5], log: true}
    lambda_1: {float: [1.0e-7, 1.0e-5], log: true}
    tol: {float: [1.0e-5, 0.1], log: true}
  defaults: {n_iter: 300}
  cost: [1, 0.05]

DecisionTreeRegressor:
  class: sklearn.tree.DecisionTreeRegressor
  task: regression
  translate: decision_tree_regressor
  space:
    max_depth: {int: [2, 10]}
    min_impurity_decrease: {float: [0.0, 0.5]}
    criterion: [squared_error, friedman_mse, absolute_error]
  cost: [1, 0.8]

GradientBoostingRegressor:
  class: sklearn.ensemble.GradientBoostingRegressor
  task: regression
  space: *gradient_boosting
  cost: [15, 30]

KNeighborsRegressor:
  class: sklearn.neighbors.KNeighborsRegressor
  task: regression
  deterministic: true
  space: *neighbours
  practical: *practical_neighbours
  cost: [1, 0.5]

KernelRidge:
  class: sklearn.kernel_ridge.KernelRidge
  task: regression
  deterministic: true
  kernel_matrix: true
  space:
    kernel: [linear, poly, rbf, sigmoid]
    alpha: {float: [0.1, 10.0], log: true}
    gamma: {float: [0.1, 10.0], log: true}
  cost: [1, 1]

LGBMRegressor:
  class: lightgbm.LGBMRegressor
  task: regression
  deterministic: true
  fixed: *lightgbm
  space:
    lambda_l1: {float: [1.0e-8, 10.0], log: true}
    lambda_l2: {float: [1.0e-8, 10.0], log: true}
    num_leaves: {int: [2, 256]}
  practical: *practical_lightgbm
  defaults: {lambda_l1: 0.0, lambda_l2: 0.0}
  cost: [5, 3]

LinearRegression:
  class: sklearn.linear_model.LinearRegression
  task: regression
  translate: linear_regression
  deterministic: true
  space:
    fit_intercept: [true, false]
    normalize: [true, false]
  defaults: {normalize: false}
  cost: [0.1, 0.01]

LinearSVR:
  class: sklearn.svm.LinearSVR
  task: regression
  space:
    loss: [epsilon_insensitive, squared_epsilon_insensitive]
    tol: {float: [1.0e-5, 0.1], log: true}
    C: {float: [0.01, 10.0], log: true}
  cost: [1, 0.3]

PassiveAggressiveRegressor:
  class: sklearn.linear_model.SGDRegressor
  task: regression
  translate: passive_aggressive
  fixed: {loss: epsilon_insensitive, penalty: null, learning_rate: pa1}
  space: *passive_aggressive
  defaults: {C: 1.0}
  cost: [1, 0.1]

RandomForestRegressor:
  class: sklearn.ensemble.RandomForestRegressor
  task: regression
  translate: random_forest
  space: *forest
  practical:
    max_features: {float: [0.1, 1.0]}
    min_samples_leaf: {int: [1, 30], log: true}
  defaults: {max_features: auto}
  cost: [15, 25]

SGDRegressor:
  class: sklearn.linear_model.SGDRegressor
  task: regression
  space: *sgd
  practical:
    <<: *sgd
    eta0: {float: [0.001, 0.1], log: true}
  cost: [2, 1]

XGBRegressor:
  class: xgboost.XGBRegressor
  task: regression
  deterministic: true
  space: *xgboost
  practical: *practical_xgboost
  defaults: *xgboost_defaults
  cost: [15, 12]

# Not in Table 1, and so not part of `algorithms: all` under `spaces: paper`.
Ridge:
  class: sklearn.linear_model.Ridge
  task: regression
  deterministic: true
  practical:
    alpha: {float: [1.0e-4, 1000.0], log: true}
  cost: [1, 0.02]
