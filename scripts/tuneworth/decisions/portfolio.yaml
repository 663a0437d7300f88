# Written by `make portfolio`. docs/decide-method.md says how it is learned.
families: [1028_SWD, 1029_LEV, 1030_ERA, 344_mv, a_level_chemistry, car, car_choice, census_1980, churn,
  class_of_1972, contraceptive, credit_germany, friedman, gametes, high_school_and_beyond, innsbruck_rain,
  kr_vs_kp, legislators, magic, mofn_3_7_10, monica, mushroom, nels, nesarc, page_blocks, parity, phoneme,
  pitches, psid, satimage, solar_flare, spambase, spanish_budgets, splice, thyroid, titanic, waveform,
  workers_compensation, world_values]
entries:
- algorithm: LightGBM
  params: {colsample_bytree: 0.66, extra_trees: false, learning_rate: 0.13, min_child_samples: 11, num_leaves: 3,
    reg_lambda: 1.2, subsample: 0.76}
  cost: 1.0
- algorithm: Linear
  params: {C: 50.0, alpha: 62.0, input scaling: minmax}
  cost: 1.0
- algorithm: MLP
  params: {activation: tanh, alpha: 28.0, hidden_layer_sizes: 16, input scaling: standard, input weighting: importance,
    max_iter: 100}
  cost: 1.1
- algorithm: MLP
  params: {activation: relu, alpha: 0.49, hidden_layer_sizes: 64, input scaling: quantile, input weighting: importance,
    max_iter: 100}
  cost: 1.9
- algorithm: LightGBM
  params: {colsample_bytree: 0.38, extra_trees: false, learning_rate: 0.054, min_child_samples: 3, num_leaves: 12,
    reg_lambda: 0.0019, subsample: 0.91}
  cost: 1.3
- algorithm: Linear
  params: {C: 3.7, alpha: 0.18, input scaling: quantile}
  cost: 1.3
- algorithm: LightGBM
  params: {colsample_bytree: 0.68, extra_trees: true, learning_rate: 0.063, min_child_samples: 14, num_leaves: 10,
    reg_lambda: 0.3, subsample: 0.72}
  cost: 1.2
- algorithm: XGBoost
  params: {colsample_bynode: 0.68, learning_rate: 0.03, max_bin: 64, max_depth: 5, min_child_weight: 0.42,
    reg_lambda: 0.35, subsample: 0.9}
  cost: 2.9
- algorithm: MLP
  params: {activation: tanh, alpha: 2.2, hidden_layer_sizes: 16, input scaling: quantile, input weighting: importance,
    max_iter: 100}
  cost: 1.5
- algorithm: MLP
  params: {activation: tanh, alpha: 1.4, hidden_layer_sizes: 16, input scaling: standard, input weighting: importance,
    max_iter: 100}
  cost: 1.4
- algorithm: MLP
  params: {activation: relu, alpha: 10.0, hidden_layer_sizes: 16, input scaling: quantile, input weighting: importance,
    max_iter: 100}
  cost: 1.2
- algorithm: MLP
  params: {activation: tanh, alpha: 56.0, hidden_layer_sizes: 64, input scaling: standard, input weighting: none,
    max_iter: 100}
  cost: 1.3
- algorithm: LightGBM
  params: {colsample_bytree: 0.51, extra_trees: true, learning_rate: 0.036, min_child_samples: 10, num_leaves: 3,
    reg_lambda: 0.0027, subsample: 1.0}
  cost: 2.1
- algorithm: XGBoost
  params: {colsample_bynode: 0.24, learning_rate: 0.084, max_bin: 256, max_depth: 7, min_child_weight: 0.78,
    reg_lambda: 8.3, subsample: 0.95}
  cost: 1.3
- algorithm: LightGBM
  params: {colsample_bytree: 0.32, extra_trees: false, learning_rate: 0.088, min_child_samples: 13, num_leaves: 11,
    reg_lambda: 0.039, subsample: 0.99}
  cost: 1.1
- algorithm: SVM
  params: {C: 0.25, degree: 3, epsilon: 0.035, input scaling: quantile, input weighting: importance, kernel: poly,
    relative gamma: 0.31}
  cost: 1.0
- algorithm: MLP
  params: {activation: relu, alpha: 0.16, hidden_layer_sizes: 16, input scaling: standard, input weighting: importance,
    max_iter: 100}
  cost: 1.2
- algorithm: XGBoost
  params: {colsample_bynode: 0.2, learning_rate: 0.047, max_bin: 256, max_depth: 3, min_child_weight: 0.28,
    reg_lambda: 0.3, subsample: 0.86}
  cost: 1.9
- algorithm: LightGBM
  params: {colsample_bytree: 0.57, extra_trees: true, learning_rate: 0.074, min_child_samples: 4, num_leaves: 6,
    reg_lambda: 0.84, subsample: 0.93}
  cost: 1.0
- algorithm: HistGradientBoosting
  params: {l2_regularization: 0.018, learning_rate: 0.22, max_features: 0.97, max_leaf_nodes: 20, min_samples_leaf: 3}
  cost: 0.5
- algorithm: MLP
  params: {activation: tanh, alpha: 0.38, hidden_layer_sizes: 32, input scaling: standard, input weighting: none,
    max_iter: 250}
  cost: 3.1
- algorithm: LightGBM
  params: {colsample_bytree: 0.34, extra_trees: false, learning_rate: 0.041, min_child_samples: 54, num_leaves: 49,
    reg_lambda: 0.084, subsample: 0.63}
  cost: 1.2
- algorithm: XGBoost
  params: {colsample_bynode: 0.9, learning_rate: 0.19, max_bin: 64, max_depth: 6, min_child_weight: 8.4,
    reg_lambda: 17.0, subsample: 0.92}
  cost: 0.7
- algorithm: XGBoost
  params: {colsample_bynode: 0.3, learning_rate: 0.031, max_bin: 256, max_depth: 4, min_child_weight: 0.27,
    reg_lambda: 2.3, subsample: 0.5}
  cost: 2.2
- algorithm: ExtraTrees
  params: {max_features: 0.29, min_samples_leaf: 1}
  cost: 0.9
- algorithm: RandomForest
  params: {max_features: 0.23, max_samples: 0.47, min_samples_leaf: 2}
  cost: 0.8
