# The algorithms of `decide`, in the order in which their defaults are tried.
#
#   classification, regression   the class for that task, and the dimensions that only it has
#   space, fixed, only_if, native_categories, early_stopping   as for your own (docs/decide.md)
#   scaled     its inputs are standardised
#   max_rows   it sits out on larger tables
#   extra      it joins only where this library is installed
#
# Two dimensions are ours, and no estimator's. `input scaling` names the scaler, and
# `relative gamma` is a multiple of scikit-learn's gamma="scale".

Constant:
  classification: {class: sklearn.dummy.DummyClassifier}
  regression: {class: sklearn.dummy.DummyRegressor}
  native_categories: true

Linear:
  classification:
    class: sklearn.linear_model.LogisticRegression
    space:
      C: {float: [0.003, 300.0], log: true}
  regression:
    class: sklearn.linear_model.Ridge
    space:
      alpha: {float: [0.01, 1000.0], log: true}
  scaled: true
  space:
    input scaling: &scalers [standard, minmax, quantile]

LightGBM:
  classification: {class: lightgbm.LGBMClassifier}
  regression: {class: lightgbm.LGBMRegressor}
  native_categories: true
  early_stopping: true
  fixed: {verbose: -1, subsample_freq: 1, force_col_wise: true, deterministic: true}
  space:
    learning_rate: {float: [0.025, 0.2], log: true}
    num_leaves: {int: [3, 100], log: true}
    min_child_samples: {int: [2, 60], log: true}
    colsample_bytree: {float: [0.3, 1.0]}
    subsample: {float: [0.6, 1.0]}
    reg_lambda: {float: [0.001, 20.0], log: true}
    extra_trees: [false, true]

XGBoost:
  classification: {class: xgboost.XGBClassifier}
  regression: {class: xgboost.XGBRegressor}
  native_categories: true
  early_stopping: true
  space:
    learning_rate: {float: [0.03, 0.3], log: true}
    max_depth: {int: [2, 9]}
    min_child_weight: {float: [0.1, 10.0], log: true}
    colsample_bynode: {float: [0.2, 1.0]}
    subsample: {float: [0.5, 1.0]}
    reg_lambda: {float: [0.01, 20.0], log: true}
    max_bin: [64, 256]

SVM:
  classification:
    class: sklearn.svm.SVC
    # scikit-learn 1.11 drops this option. For many classes, CalibratedClassifierCV is clearly worse.
    fixed: {probability: true, coef0: 1.0, max_iter: 100000}
  regression:
    class: sklearn.svm.SVR
    fixed: {coef0: 1.0, max_iter: 100000}  # only the polynomial kernel uses coef0
    space:
      epsilon: {float: [0.02, 0.6], log: true}
  scaled: true
  max_rows: 5000
  space:
    C: {float: [0.2, 100.0], log: true}
    relative gamma: {float: [0.05, 5.0], log: true}
    kernel: [rbf, poly]
    degree: [2, 3]
    input scaling: *scalers
  only_if:
    degree: {kernel: [poly]}

ExtraTrees:
  classification: {class: sklearn.ensemble.ExtraTreesClassifier}
  regression: {class: sklearn.ensemble.ExtraTreesRegressor}
  space:
    max_features: {float: [0.1, 1.0]}
    min_samples_leaf: {int: [1, 12], log: true}

RandomForest:
  classification: {class: sklearn.ensemble.RandomForestClassifier}
  regression: {class: sklearn.ensemble.RandomForestRegressor}
  space:
    max_features: {float: [0.1, 0.8]}
    min_samples_leaf: {int: [1, 20], log: true}
    max_samples: {float: [0.4, 1.0]}

HistGradientBoosting:
  classification: {class: sklearn.ensemble.HistGradientBoostingClassifier}
  regression: {class: sklearn.ensemble.HistGradientBoostingRegressor}
  native_categories: true
  early_stopping: true
  space:
    learning_rate: {float: [0.04, 0.25], log: true}
    max_leaf_nodes: {int: [3, 64], log: true}
    min_samples_leaf: {int: [2, 60], log: true}
    max_features: {float: [0.2, 1.0]}
    l2_regularization: {float: [0.001, 20.0], log: true}

CatBoost:
  classification: {class: catboost.CatBoostClassifier}
  regression: {class: catboost.CatBoostRegressor}
  extra: catboost
  native_categories: true
  early_stopping: true
  space:
    learning_rate: {float: [0.04, 0.3], log: true}
    depth: {int: [3, 8]}
    l2_leaf_reg: {float: [0.5, 20.0], log: true}
    one_hot_max_size: [2, 16]
