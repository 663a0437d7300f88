# For each method, the digests of our code that are known to give the results of a version.
# `make versions` adds today's digests, once the golden records in tests/released/ reproduce.
adapter bayesian_ridge: {41870fd43c0b33c5: '1', 7df75f1a68293649: '1'}
adapter decision_tree_regressor: {042befeed13fd628: '1', c41596e1716f2c5e: '1'}
adapter linear_regression: {9f35e676b2d4f4da: '1', a113816f799dd47a: '1'}
adapter logistic_regression: {3f7c6dcb01f361c1: '1', 4d8cd12e88c23dab: '1'}
adapter passive_aggressive: {3c8bf793a5f4c6fa: '1', 879c6a7ba6fcbee2: '1'}
adapter random_forest: {9e0147022c2c0d9e: '1', fe25db92bc69e83b: '1'}
adapter xgboost_classifier: {ab4e23a5ba609d34: '1', d54cff82c6249407: '1'}
baselines: {300e2f0a5cdbe6dd: '1', a5808c577b5eaf89: '1'}
network export: {0e65920107e93f4a: '1', c15c3bd6756092a7: '1'}
network search: {6422a7105d2cdb1b: '1', 90dbb74632e7d8e8: '1'}
network training: {198dc59c81af18e2: '1', 5651d84d46af5174: '1'}
reader benchmarks: {00effe673025012d: '1', ebf785a3a5c44f13: '1'}
search bayesian: {79092a6f9bdec142: '1'}
search genetic: {ef1f033a7a92a98b: '1'}
search grid: {e6c02147b7aace12: '1'}
search random: {0d4dcb9ad8236ec3: '1'}
splitter group: {0585e563de042f19: '1', 563301c5f146b549: '1'}
splitter random: {b018c9e29e3e5975: '1', b3a3c5e0646b3129: '1'}
tuning: {046eabee863bde7d: '1', 983c8335b9cfd2f9: '1'}
