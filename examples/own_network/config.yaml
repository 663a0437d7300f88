# This config compares five searches on the network in my_network.py (docs/own-network.md).
tuning:
  datasets: []

nn:
  datasets: [sklearn/digits]
  model: my_network.build
  searches: [grid, bayesian, genetic, random, hyperband]
  budget: 8
  repeats: 10
  epochs: 9
  baselines: false
  space:
    units: [8, 64]
    dropout: [0.0, 0.5]
    learning_rate: [0.0003, 0.003, 0.03]
    batch_size: [64, 256]
