# This preset runs Alibrahim and Ludwig's whole grid on coil2000, a public substitute for Santander,
# with the same training settings. Only 6% of its rows are positive, so the searches maximise AUC.
output_dir: results/networks-auc

tuning:
  datasets: []

nn:
  datasets: [pmlb/coil2000]
  objective: auc
  budget: 500
  repeats: 30
  epochs: 5
  batch_size: 512
  space:
    hidden_layers: [[100], [150], [150, 75], [150, 100, 50]]
    optimizer: [sgd, rmsprop, adagrad, adam, adamax, nadam]
    loss:
      - mean_squared_error
      - mean_absolute_error
      - mean_absolute_percentage_error
      - mean_squared_logarithmic_error
      - squared_hinge
      - log_cosh
      - binary_crossentropy
      - kl_divergence
    activation: [relu, elu, exponential, selu, sigmoid, tanh]
    dropout: [0.0, 0.1, 0.2, 0.3, 0.4]
    validation_split: [0.2, 0.25, 0.3, 0.35, 0.4]
