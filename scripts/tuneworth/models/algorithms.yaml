# This file lists every built-in algorithm. Those that `decide` uses come first, in the order in
# which it tries them. An entry has these keys:
#
#   classes       This names the estimator class for each task. libraries/ has the code to fit it.
#   extra         The algorithm is used only if this package is installed.
#   default_cost  This predicts the time of a fit with default parameters (FitCost in costs.py).
#                 The network study plans its baselines with them, and `decide` its rows and folds
#                 with those of LightGBM.
#   decide        These are the settings for `decide`, which uses the entry's name.
#   tuning        These are the settings for the tuning study, which uses the class's name.
#   baseline      This has the `space` in which `decide` tunes a user's model of this class. It
#                 allows for features and targets of any scale, and tunes the boosting rounds too.
#                 The ranges of the parameters in `target_units` scale with the target.
#
# Within the last three, the keys under a task add to those that both tasks share.
#
# `decide` takes space, fixed, only_if, native_categories and early_stopping, as a user's algorithm
# does (docs/decide-reference.md). It also takes these keys:
#
#   scaled              The features are standardised.
#   max_rows            The algorithm is skipped on larger tables.
#   preset              `fixed` is our choice, so the first trial does not count as a default model.
#   for_skewed_targets  It is used only if the target is never negative, and is skewed or often 0.
#   portfolio           These configurations are tried first, if portfolio.yaml has none for it.
#
# Four dimensions of a space control preprocessing, and are not passed to the estimator. `input
# scaling` names the scaler, `input weighting` multiplies each feature by its importance in a small
# forest, `relative gamma` is a multiple of scikit-learn's gamma="scale", and `target scale` can
# take the target's logarithm.
#
# `tuning` takes these keys:
#
#   space              This is the space of Table 1 in Sipper (2022), with its parameter names.
#   practical          This is the space that `tuning.spaces: practical` searches.
#   fixed              These parameters are passed to every fit.
#   name               This names the algorithm, if the class's name does not.
#   translate          This module of adapters/ converts a configuration for today's library.
#   deterministic      The default model ignores its seed, so the fast engine fits it once.
#   non_negative       The estimator refuses negative features.
#   kernel_matrix      A fit holds a matrix of rows by rows in memory.
#   native_categories  It gets category codes and missing values, without one-hot or scaling.
#   defaults           These are the library's defaults that get_params hides or spells otherwise.
#   inert              These parameters are known to have no effect, for the reason given.
#   cost               A typical fit in the fast engine takes [fixed, per 1,000 cells] milliseconds.
#                      This sizes the jobs and divides `tuning.hours`, and changes no score.
#   cost_per_class     With more than two classes, the algorithm fits a tree for each class.

Constant:
  classes:
    classification: sklearn.dummy.DummyClassifier
    regression: sklearn.dummy.DummyRegressor
  decide:
    native_categories: true

Linear:
  classes:
    classification: sklearn.linear_model.LogisticRegression
    regression: sklearn.linear_model.Ridge
  default_cost: {fixed: 100, per_thousand_cells: 0.05}
  decide:
    scaled: true
    space:
      input scaling: &scalers [standard, minmax, quantile]
    classification:
      space:
        C: {float: [0.003, 300.0], log: true}
    regression:
      space:
        alpha: {float: [0.01, 1000.0], log: true}
  baseline:
    classification:
      space:
        C: &wide {float: [0.001, 1000.0], log: true}
    regression:
      space:
        alpha: *wide
  tuning:
    deterministic: true
    classification:
      translate: logistic_regression
      space:
        penalty: [l1, l2]
        solver: [liblinear, saga]
      practical:
        C: {float: [0.001, 1000.0], log: true}
        class_weight: &class_weights [null, balanced]
      defaults: {penalty: l2}
      cost: [1, 0.2]
    regression:  # Table 1 lacks Ridge, so `algorithms: all` omits it under `spaces: paper`.
      practical:
        alpha: {float: [1.0e-4, 1000.0], log: true}
      cost: [1, 0.02]

LightGBM:
  classes:
    classification: lightgbm.LGBMClassifier
    regression: lightgbm.LGBMRegressor
  default_cost: {fixed: 40, seconds_per_feature: [0.002, 6.0e-7]}
  decide:
    native_categories: true
    early_stopping: true
    fixed: {verbose: -1, subsample_freq: 1, force_col_wise: true, deterministic: true}
    space: &lightgbm
      learning_rate: {float: [0.025, 0.2], log: true}
      num_leaves: {int: [3, 100], log: true}
      min_child_samples: {int: [2, 60], log: true}
      colsample_bytree: {float: [0.3, 1.0]}
      subsample: {float: [0.6, 1.0]}
      reg_lambda: {float: [0.001, 20.0], log: true}
      extra_trees: [false, true]
  baseline:
    space:
      <<: *lightgbm
      n_estimators: &rounds {int: [30, 800], log: true}
      max_depth: [-1]
      subsample_freq: [1]
  tuning:
    deterministic: true
    # Left to itself, LightGBM picks a histogram layout by timing both, and sums in another order.
    fixed: {verbose: -1, force_col_wise: true}
    practical:
      n_estimators: {int: [30, 500], log: true}
      learning_rate: {float: [0.01, 0.3], log: true}
      num_leaves: {int: [4, 128], log: true}
      min_child_samples: {int: [2, 100], log: true}
      colsample_bytree: {float: [0.4, 1.0]}
      reg_lambda: {float: [0.0, 10.0]}
    classification:
      space:
        n_estimators: {int: [10, 1000], log: true}
        learning_rate: {float: [0.01, 0.2]}
        bagging_fraction: {float: [0.5, 0.95]}
      inert: {bagging_fraction: LightGBM ignores it unless bagging_freq is set}
      practical:
        class_weight: *class_weights
      defaults: {bagging_fraction: 1.0}
      cost: [10, 4]
      cost_per_class: true
    regression:
      space:
        lambda_l1: {float: [1.0e-8, 10.0], log: true}
        lambda_l2: {float: [1.0e-8, 10.0], log: true}
        num_leaves: {int: [2, 256]}
      defaults: {lambda_l1: 0.0, lambda_l2: 0.0}
      cost: [5, 3]

XGBoost:
  classes:
    classification: xgboost.XGBClassifier
    regression: xgboost.XGBRegressor
  decide:
    native_categories: true
    early_stopping: true
    space: &xgboost
      learning_rate: {float: [0.03, 0.3], log: true}
      max_depth: {int: [2, 9]}
      min_child_weight: {float: [0.1, 10.0], log: true}
      colsample_bynode: {float: [0.2, 1.0]}
      subsample: {float: [0.5, 1.0]}
      reg_lambda: {float: [0.01, 20.0], log: true}
      max_bin: [64, 256]
  baseline:
    space:
      <<: *xgboost
      n_estimators: *rounds
  tuning:
    deterministic: true
    space:
      n_estimators: {int: [10, 1000], log: true}
      learning_rate: {float: [0.01, 0.2]}
      gamma: {float: [0.0, 0.4]}
    practical:
      n_estimators: {int: [30, 500], log: true}
      learning_rate: {float: [0.01, 0.3], log: true}
      max_depth: {int: [2, 10]}
      min_child_weight: {float: [0.5, 30.0], log: true}
      subsample: {float: [0.5, 1.0]}
      colsample_bytree: {float: [0.4, 1.0]}
    defaults:
      {n_estimators: 100, learning_rate: 0.3, gamma: 0.0, max_depth: 6, min_child_weight: 1.0,
       subsample: 1.0, colsample_bytree: 1.0, class_weight: null}
    classification:
      translate: xgboost_classifier
      practical:
        class_weight: *class_weights
      cost: [15, 4]
      cost_per_class: true
    regression: {cost: [15, 12]}

SVM:
  classes:
    classification: sklearn.svm.SVC
    regression: sklearn.svm.SVR
  default_cost: {fixed: 100, per_million_pairs: 1}
  decide:
    scaled: true
    max_rows: 5000
    fixed: {coef0: 1.0, max_iter: 100000}  # Only the polynomial kernel uses coef0.
    space:
      C: {float: [0.2, 100.0], log: true}
      relative gamma: {float: [0.05, 5.0], log: true}
      kernel: [rbf, poly]
      degree: [2, 3]
      input scaling: *scalers
      input weighting: &weightings [none, importance]
    only_if:
      degree: {kernel: [poly]}
    classification:
      # scikit-learn 1.11 drops this option. For many classes, CalibratedClassifierCV is worse.
      fixed: {probability: true}
    regression:
      space:
        epsilon: {float: [0.02, 0.6], log: true}
  baseline:
    space:
      C: {float: [0.1, 1000.0], log: true}
      gamma: &gammas {float: [1.0e-4, 10.0], log: true}
    regression:
      target_units: [C, epsilon]
      space:
        epsilon: {float: [0.01, 0.6], log: true}

MLP:
  classes:
    classification: sklearn.neural_network.MLPClassifier
    regression: sklearn.neural_network.MLPRegressor
  decide:
    scaled: true
    preset: true  # The library's default is slow, and is far worse on small tables.
    fixed: {solver: lbfgs, max_iter: 100, hidden_layer_sizes: 32, alpha: 10.0}
    space:
      alpha: {float: [0.1, 100.0], log: true}
      hidden_layer_sizes: [16, 32, 64]
      activation: [relu, tanh]
      max_iter: [100, 250]
      input scaling: [standard, quantile]
      input weighting: *weightings
  baseline:
    space:
      alpha: {float: [1.0e-5, 30.0], log: true}
      learning_rate_init: {float: [3.0e-4, 0.02], log: true}
      hidden_layer_sizes: [[32], [100], [64, 64]]

ExtraTrees:
  classes:
    classification: sklearn.ensemble.ExtraTreesClassifier
    regression: sklearn.ensemble.ExtraTreesRegressor
  decide:
    space:
      max_features: {float: [0.1, 1.0]}
      min_samples_leaf: {int: [1, 12], log: true}
  baseline: &forest
    space:
      max_features: {float: [0.05, 1.0], log: true}
      min_samples_leaf: {int: [1, 30], log: true}
      max_depth: [null]
      n_estimators: [100]

RandomForest:
  classes:
    classification: sklearn.ensemble.RandomForestClassifier
    regression: sklearn.ensemble.RandomForestRegressor
  default_cost: {fixed: 100, per_thousand_cells: 13}
  decide:
    space:
      max_features: {float: [0.1, 0.8]}
      min_samples_leaf: {int: [1, 20], log: true}
      max_samples: {float: [0.4, 1.0]}
  baseline: *forest
  tuning:
    translate: random_forest
    space:
      n_estimators: {int: [10, 1000], log: true}
      min_weight_fraction_leaf: {float: [0.0, 0.5]}
      max_features: [auto, sqrt, log2]
    classification:
      practical:
        max_features: [sqrt, 0.3, 0.6]
        min_samples_leaf: {int: [1, 30], log: true}
        class_weight: *class_weights
      cost: [15, 4]
    regression:
      practical:
        max_features: {float: [0.1, 1.0]}
        min_samples_leaf: {int: [1, 30], log: true}
      defaults: {max_features: auto}
      cost: [15, 25]

HistGradientBoosting:
  classes:
    classification: sklearn.ensemble.HistGradientBoostingClassifier
    regression: sklearn.ensemble.HistGradientBoostingRegressor
  decide:
    native_categories: true
    early_stopping: true
    space: &histogram
      learning_rate: {float: [0.04, 0.25], log: true}
      max_leaf_nodes: {int: [3, 64], log: true}
      min_samples_leaf: {int: [2, 60], log: true}
      max_features: {float: [0.2, 1.0]}
      l2_regularization: {float: [0.001, 20.0], log: true}
  baseline:
    space:
      <<: *histogram
      max_iter: *rounds
      max_depth: [null]

SkewedLightGBM:
  classes: {regression: lightgbm.LGBMRegressor}
  decide:
    native_categories: true
    early_stopping: true
    preset: true
    for_skewed_targets: true
    fixed:
      {objective: poisson, verbose: -1, subsample_freq: 1, force_col_wise: true, deterministic: true}
    space:
      <<: *lightgbm
      objective: [poisson, tweedie, l1, l2]
      target scale: [log]
    only_if:
      target scale: {objective: [l2]}
    portfolio:
    - &tweedie {objective: tweedie, learning_rate: 0.05, num_leaves: 8, min_child_samples: 15,
      colsample_bytree: 0.6, subsample: 0.8, reg_lambda: 1.0, extra_trees: false}
    - {<<: *tweedie, objective: l2, target scale: log, learning_rate: 0.08}
    - {<<: *tweedie, objective: l1, learning_rate: 0.08}
    - {<<: *tweedie, objective: poisson, learning_rate: 0.1, extra_trees: true}

Poisson:
  classes: {regression: sklearn.linear_model.PoissonRegressor}
  decide:
    scaled: true
    preset: true  # Choosing the Poisson loss already counts as tuning.
    for_skewed_targets: true
    fixed: {solver: newton-cholesky, alpha: 0.03}
    space:
      alpha: {float: [1.0e-4, 1.0], log: true}
      input scaling: *scalers
  baseline:
    space:
      alpha: {float: [1.0e-5, 100.0], log: true}

CatBoost:
  classes:
    classification: catboost.CatBoostClassifier
    regression: catboost.CatBoostRegressor
  extra: catboost
  decide:
    native_categories: true
    early_stopping: true
    space: &catboost
      learning_rate: {float: [0.04, 0.3], log: true}
      depth: {int: [3, 8]}
      l2_leaf_reg: {float: [0.5, 20.0], log: true}
      one_hot_max_size: [2, 16]
  baseline:
    space:
      <<: *catboost
      iterations: *rounds

AdaBoost:
  classes:
    classification: sklearn.ensemble.AdaBoostClassifier
    regression: sklearn.ensemble.AdaBoostRegressor
  default_cost: {fixed: 100, per_thousand_cells: 6}
  baseline:
    space:
      n_estimators: *rounds
      learning_rate: {float: [0.01, 2.0], log: true}
  tuning:
    space:
      n_estimators: {int: [10, 1000], log: true}
      learning_rate: {float: [0.1, 10.0], log: true}
    classification: {cost: [20, 12]}
    regression: {cost: [20, 20]}

BayesianRidge:
  classes: {regression: sklearn.linear_model.BayesianRidge}
  tuning:
    translate: bayesian_ridge
    deterministic: true
    space:
      n_iter: {int: [10, 1000], log: true}
      alpha_1: {float: [1.0e-7, 1.0e-5], log: true}
      lambda_1: {float: [1.0e-7, 1.0e-5], log: true}
      tol: {float: [1.0e-5, 0.1], log: true}
    defaults: {n_iter: 300}
    cost: [1, 0.05]

DecisionTree:
  classes:
    classification: sklearn.tree.DecisionTreeClassifier
    regression: sklearn.tree.DecisionTreeRegressor
  default_cost: {fixed: 100, per_thousand_cells: 4}
  baseline:
    space:
      max_depth: {int: [2, 30], log: true}
      min_samples_leaf: {int: [1, 100], log: true}
  tuning:
    space:
      max_depth: {int: [2, 10]}
      min_impurity_decrease: {float: [0.0, 0.5]}
    classification:
      space:
        criterion: [gini, entropy]
      cost: [1, 0.3]
    regression:
      translate: decision_tree_regressor
      space:
        criterion: [squared_error, friedman_mse, absolute_error]
      cost: [1, 0.8]

GaussianNB:
  classes: {classification: sklearn.naive_bayes.GaussianNB}
  default_cost: {fixed: 100, per_thousand_cells: 0.02}

GradientBoosting:
  classes:
    classification: sklearn.ensemble.GradientBoostingClassifier
    regression: sklearn.ensemble.GradientBoostingRegressor
  default_cost: {fixed: 100, per_thousand_cells: 30}
  baseline:
    space:
      n_estimators: *rounds
      learning_rate: {float: [0.01, 0.3], log: true}
      max_depth: {int: [2, 8]}
      min_samples_leaf: {int: [1, 60], log: true}
      max_features: {float: [0.2, 1.0]}
      subsample: {float: [0.5, 1.0]}
  tuning:
    space:
      n_estimators: {int: [10, 1000], log: true}
      learning_rate: {float: [0.01, 0.3]}
      subsample: {float: [0.1, 1.0]}
    classification: {cost: [20, 25], cost_per_class: true}
    regression: {cost: [15, 30]}

KNeighbors:
  classes:
    classification: sklearn.neighbors.KNeighborsClassifier
    regression: sklearn.neighbors.KNeighborsRegressor
  baseline:
    space:
      n_neighbors: {int: [1, 100], log: true}
      weights: [uniform, distance]
      p: [1, 2]
  tuning:
    deterministic: true
    space:
      weights: [uniform, distance]
      algorithm: [auto, ball_tree, kd_tree, brute]
      n_neighbors: {int: [2, 20]}
    practical:
      weights: [uniform, distance]
      n_neighbors: {int: [1, 100], log: true}
      p: [1, 2]
    classification: {cost: [2, 0.5]}
    regression: {cost: [1, 0.5]}

KernelRidge:
  classes: {regression: sklearn.kernel_ridge.KernelRidge}
  baseline:
    space:
      alpha: *wide
      gamma: *gammas
  tuning:
    deterministic: true
    kernel_matrix: true
    space:
      kernel: [linear, poly, rbf, sigmoid]
      alpha: {float: [0.1, 10.0], log: true}
      gamma: {float: [0.1, 10.0], log: true}
    cost: [1, 1]

LinearRegression:
  classes: {regression: sklearn.linear_model.LinearRegression}
  tuning:
    translate: linear_regression
    deterministic: true
    space:
      fit_intercept: [true, false]
      normalize: [true, false]
    defaults: {normalize: false}
    cost: [0.1, 0.01]

LinearSVM:
  classes:
    classification: sklearn.svm.LinearSVC
    regression: sklearn.svm.LinearSVR
  default_cost: {fixed: 100, per_thousand_cells: 0.3}
  baseline:
    space:
      C: *wide
    regression:
      target_units: [C]
  tuning:
    classification:
      space:
        max_iter: {int: [10, 10000], log: true}
        tol: {float: [1.0e-5, 0.1], log: true}
        C: {float: [0.01, 10.0], log: true}
      cost: [1, 0.2]
    regression:
      space:
        loss: [epsilon_insensitive, squared_epsilon_insensitive]
        tol: {float: [1.0e-5, 0.1], log: true}
        C: {float: [0.01, 10.0], log: true}
      cost: [1, 0.3]

MultinomialNB:
  classes: {classification: sklearn.naive_bayes.MultinomialNB}
  baseline:
    space:
      alpha: {float: [0.001, 10.0], log: true}
  tuning:
    deterministic: true
    non_negative: true
    space:
      alpha: {float: [0.01, 10.0], log: true}
      fit_prior: [true, false]
    cost: [1, 0.02]

PassiveAggressive:
  classes:
    classification: sklearn.linear_model.SGDClassifier
    regression: sklearn.linear_model.SGDRegressor
  tuning:
    translate: passive_aggressive
    space:
      C: {float: [0.01, 10.0], log: true}
      fit_intercept: [true, false]
      max_iter: {int: [10, 1000], log: true}
    defaults: {C: 1.0}
    classification:
      name: PassiveAggressiveClassifier
      fixed: {loss: hinge, penalty: null, learning_rate: pa1}
      cost: [2, 0.1]
    regression:
      name: PassiveAggressiveRegressor
      fixed: {loss: epsilon_insensitive, penalty: null, learning_rate: pa1}
      cost: [1, 0.1]

RidgeClassifier:
  classes: {classification: sklearn.linear_model.RidgeClassifier}
  baseline:
    space:
      alpha: *wide
  tuning:
    deterministic: true
    space:
      solver: [auto, svd, cholesky, lsqr, sparse_cg, sag, saga]
      alpha: {float: [0.001, 10.0], log: true}
    cost: [2, 0.5]

SGD:
  classes:
    classification: sklearn.linear_model.SGDClassifier
    regression: sklearn.linear_model.SGDRegressor
  baseline:
    space:
      alpha: {float: [1.0e-7, 1.0], log: true}
      penalty: [l2, l1, elasticnet]
  tuning:
    space: &sgd
      penalty: [l2, l1, elasticnet]
      alpha: {float: [1.0e-5, 1.0], log: true}
    classification: {cost: [2, 0.2]}
    regression:
      practical:
        <<: *sgd
        eta0: {float: [0.001, 0.1], log: true}
      cost: [2, 1]
