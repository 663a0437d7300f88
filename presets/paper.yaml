# Both papers at full size. `snakemake forecast` says what that costs on your machine.
output_dir: results/paper
job_minutes: 240  # about 3,000 jobs. Such a job asks SLURM for 12 hours, and for more on a retry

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
  # The paper's numbers of runs. Random search, which it lacks, is the control for the smaller.
  budget: {bayesian: 28000, genetic: 20000, random: 20000}
  repeats: 5  # the fewest that can tell two searches apart. The paper has one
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
