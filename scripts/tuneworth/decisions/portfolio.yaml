# Written by `make portfolio`. docs/decide-method.md says how it is learned.
families: [1027_ESL, 1028_SWD, 1029_LEV, 1030_ERA, 344_mv, 522_pm10, 547_no2, 666_rmftsa_ladata, analcatdata_authorship,
  analcatdata_dmft, balance_scale, car, coil2000, contraceptive, credit_australia, credit_germany, friedman,
  gametes, irish, kr_vs_kp, magic, mofn_3_7_10, monk, mushroom, page_blocks, parity, profb, satimage,
  segmentation, solar_flare, spambase, threeOf9, thyroid, tic_tac_toe, titanic, tokyo1, vehicle, waveform,
  wisconsin_diagnostic, wisconsin_original, xd6]
entries:
- algorithm: LightGBM
  params: {colsample_bytree: 0.44, extra_trees: false, learning_rate: 0.13, min_child_samples: 3, num_leaves: 5,
    reg_lambda: 0.19, subsample: 0.65}
  cost: 0.6
- algorithm: SVM
  params: {C: 50.0, degree: 2, epsilon: 0.2, input scaling: standard, kernel: poly, relative gamma: 0.33}
  cost: 1.1
- algorithm: Linear
  params: {C: 250.0, alpha: 110.0, input scaling: standard}
  cost: 1.0
- algorithm: XGBoost
  params: {colsample_bynode: 0.8, learning_rate: 0.15, max_bin: 256, max_depth: 7, min_child_weight: 6.4,
    reg_lambda: 1.3, subsample: 0.69}
  cost: 0.8
- algorithm: SVM
  params: {C: 27.0, degree: 2, epsilon: 0.084, input scaling: minmax, kernel: rbf, relative gamma: 4.7}
  cost: 1.2
- algorithm: Linear
  params: {C: 3.7, alpha: 0.18, input scaling: quantile}
  cost: 1.4
- algorithm: SVM
  params: {C: 4.0, degree: 3, epsilon: 0.16, input scaling: standard, kernel: rbf, relative gamma: 1.0}
  cost: 1.0
- algorithm: XGBoost
  params: {colsample_bynode: 0.47, learning_rate: 0.15, max_bin: 64, max_depth: 9, min_child_weight: 1.8,
    reg_lambda: 0.17, subsample: 0.99}
  cost: 0.7
- algorithm: LightGBM
  params: {colsample_bytree: 0.8, extra_trees: false, learning_rate: 0.089, min_child_samples: 32, num_leaves: 9,
    reg_lambda: 1.4, subsample: 0.88}
  cost: 0.9
- algorithm: HistGradientBoosting
  params: {l2_regularization: 0.031, learning_rate: 0.055, max_features: 0.86, max_leaf_nodes: 5, min_samples_leaf: 6}
  cost: 0.5
- algorithm: Linear
  params: {C: 50.0, alpha: 62.0, input scaling: minmax}
  cost: 1.1
- algorithm: SVM
  params: {C: 2.4, degree: 2, epsilon: 0.18, input scaling: standard, kernel: rbf, relative gamma: 0.081}
  cost: 0.9
- algorithm: SVM
  params: {C: 1.0, degree: 2, epsilon: 0.087, input scaling: minmax, kernel: rbf, relative gamma: 0.067}
  cost: 1.0
- algorithm: LightGBM
  params: {colsample_bytree: 0.51, extra_trees: true, learning_rate: 0.036, min_child_samples: 10, num_leaves: 3,
    reg_lambda: 0.0027, subsample: 1.0}
  cost: 1.2
- algorithm: LightGBM
  params: {colsample_bytree: 0.9, extra_trees: false, learning_rate: 0.027, min_child_samples: 13, num_leaves: 72,
    reg_lambda: 0.2, subsample: 0.87}
  cost: 1.6
- algorithm: SVM
  params: {C: 9.0, degree: 3, epsilon: 0.095, input scaling: standard, kernel: poly, relative gamma: 1.8}
  cost: 1.2
- algorithm: SVM
  params: {C: 4.3, degree: 3, epsilon: 0.49, input scaling: minmax, kernel: poly, relative gamma: 0.29}
  cost: 0.8
- algorithm: LightGBM
  params: {colsample_bytree: 0.54, extra_trees: false, learning_rate: 0.078, min_child_samples: 2, num_leaves: 42,
    reg_lambda: 0.12, subsample: 0.84}
  cost: 1.1
- algorithm: SVM
  params: {C: 3.5, degree: 3, epsilon: 0.13, input scaling: standard, kernel: rbf, relative gamma: 4.7}
  cost: 1.2
- algorithm: XGBoost
  params: {colsample_bynode: 0.77, learning_rate: 0.065, max_bin: 64, max_depth: 2, min_child_weight: 0.21,
    reg_lambda: 17.0, subsample: 0.64}
  cost: 1.3
- algorithm: ExtraTrees
  params: {max_features: 0.95, min_samples_leaf: 1}
  cost: 1.0
- algorithm: RandomForest
  params: {max_features: 0.7, max_samples: 0.59, min_samples_leaf: 1}
  cost: 1.0
