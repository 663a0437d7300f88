# For each method, the digests of our code that are known to give the results of a version.
# `make versions` adds today's digests, once the golden records in tests/released/ reproduce.
adapter bayesian_ridge: {7df75f1a68293649: '1'}
adapter decision_tree_regressor: {042befeed13fd628: '1'}
adapter linear_regression: {a113816f799dd47a: '1'}
adapter logistic_regression: {3f7c6dcb01f361c1: '1'}
adapter passive_aggressive: {879c6a7ba6fcbee2: '1'}
adapter random_forest: {9e0147022c2c0d9e: '1'}
adapter xgboost_classifier: {d54cff82c6249407: '1'}
baselines: {a5808c577b5eaf89: '1'}
network export: {c15c3bd6756092a7: '1'}
network search: {90dbb74632e7d8e8: '1'}
network training: {198dc59c81af18e2: '1'}
reader benchmarks: {00effe673025012d: '1'}
search bayesian: {79092a6f9bdec142: '1'}
search genetic: {ef1f033a7a92a98b: '1'}
search grid: {e6c02147b7aace12: '1'}
search random: {0d4dcb9ad8236ec3: '1'}
splitter group: {563301c5f146b549: '1'}
splitter random: {b018c9e29e3e5975: '1'}
tuning: {046eabee863bde7d: '1', 27ddd65f00fec673: '1'}
