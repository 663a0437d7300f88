# This preset compares Hyperband with the searches of Alibrahim and Ludwig at equal cost, on a grid of
# 864 small networks (docs/network.md). The grid's learning curves ship with tuneworth, so the
# searches train nothing. With `use_shipped: false`, the grid is trained again.
output_dir: results/hyperband

searches:
  tpe_hyperband: {sampler: optuna.samplers.TPESampler, pruner: optuna.pruners.HyperbandPruner}

tuning:
  datasets: []

nn:
  datasets: [pmlb/phoneme, pmlb/satimage, pmlb/wine_quality_white]
  searches: [grid, bayesian, genetic, random, hyperband, tpe_hyperband]
  budget: 40
  repeats: 50
  epochs: 27
  batch_size: 128
  input_width: 64
  baselines: false
  space:
    hidden_layers: [[16], [64], [64, 32]]
    optimizer: [sgd, rmsprop, adam]
    loss: [crossentropy]
    activation: [relu, elu, sigmoid, tanh]
    dropout: [0.0, 0.1, 0.3, 0.5]
    learning_rate: [0.0003, 0.001, 0.003, 0.01, 0.03, 0.1]
    validation_split: [0.25]
