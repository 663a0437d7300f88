# This preset runs Alibrahim and Ludwig's whole grid on two small public datasets. Their epochs have
# few steps, so training uses more epochs and smaller batches than on Santander.
output_dir: results/networks

tuning:
  datasets: []

nn:
  datasets: [pmlb/wdbc, pmlb/spambase]
  budget: 500
  repeats: 30
  epochs: 10
  batch_size: 128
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
