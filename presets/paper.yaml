# This preset runs both papers at full size. `snakemake forecast` predicts the cost on your machine.
output_dir: results/paper
# This gives about 3,000 jobs. Each asks SLURM for 12 hours, and for more on a retry.
job_minutes: 240

datasets:
  santander:
    path: data/santander/train.csv
    target: target
    task: classification
    drop: [ID_code]
    help: >-
      Download train.csv from Kaggle's competition "Santander Customer Transaction Prediction",
      or set nn.datasets to [openml/45566], which is reported to be the same data.
      The target `tuning` runs without it.

tuning:
  datasets: [pmlb/paper]
  replicates: 30
  trials: 50
  default_trials: 50
  folds: 5

nn:
  datasets: [santander]
  # These are the paper's numbers of runs. Random search is added as a control.
  budget: {bayesian: 28000, genetic: 20000, random: 20000}
  repeats: 5  # Fewer repeats cannot tell two searches apart. The paper has one.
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
