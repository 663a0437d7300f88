# This file has every setting with its default. It runs both studies at a small size, on bundled
# datasets. Your own file needs only the settings that differ, and presets/ has examples.

seed: 0                     # Every split, search and model derives its seed from this.
output_dir: results         # Like every path here, this is relative to the working directory.

pmlb_cache: pmlb_cache      # Missing PMLB datasets are downloaded into this folder.
pmlb_url: https://github.com/EpistasisLab/pmlb/raw  # A mirror must be laid out as COMMIT/datasets/NAME/NAME.tsv.gz.
openml_cache: openml_cache  # Datasets named openml/ID are downloaded into this folder.

# Declare your own tables here, under the names that the studies below use (docs/own-data.md):
#   churn: {path: data/churn.csv, target: Churned, task: classification, drop: [customer_id]}
datasets: {}

# Declare your own estimators here. An entry with a built-in algorithm's name replaces its space.
#   ExtraTrees:
#     class: sklearn.ensemble.ExtraTreesClassifier
#     task: classification
#     fixed: {bootstrap: true}
#     space:
#       n_estimators: {int: [10, 1000], log: true}
#       max_features: {float: [0.1, 1.0]}
#       criterion: [gini, entropy]
algorithms: {}

# Declare any Optuna sampler here, as a search for either study. It is seeded if it takes `seed`.
#   cma: {sampler: optuna.samplers.CmaEsSampler, options: {popsize: 8}}
# For the network study, a search can also have an Optuna pruner. Without a sampler, it draws at random.
#   median: {pruner: optuna.pruners.MedianPruner, pruner_options: {n_warmup_steps: 2}}
searches: {}

decide:                     # This finds the best model for a table, and whether tuning pays (docs/decide.md).
  datasets: []              # Each gets a decision of its own. `tuneworth decide FILE` sets this.
  minutes: null             # Each gets this wall time on all cores. A longer run reuses earlier trials.
                            # With null, it ends once more is not worth it, and after 2 at most.
  trials: null              # This many trials per algorithm replace `minutes`, and reproduce exactly.
  metric: auto              # Name a metric or scikit-learn scorer, or give a scorer's import path.
                            # auto is roc_auc for two classes, brier_skill for more, and r2 or mae
                            # for regression.
  costs: null               # For two classes, costs of errors can replace the metric: {fp: 1, fn: 10}.
  baseline: null            # This is your own model to beat, such as {file: pipeline.joblib} or
                            # {class: lightgbm.LGBMClassifier, params: {num_leaves: 64}}.
  space: {}                 # Your model is tuned in this space, such as {tfidf__min_df: [1, 5]}.
  simple: false             # If true, the simplest model within min_gain of the best is recommended.
  algorithms: all           # Give a list of names. all includes your own, and CatBoost if installed.

tuning:                     # This study compares tuned models with their defaults (Sipper 2022).
  datasets: [sklearn/wine, sklearn/diabetes]  # You can also name pmlb/NAME, the suite pmlb/paper, or
                                              # your own tables. [] turns the study off.
  max_rows: null            # A suite's datasets with more rows than this are left out.
  sample_rows: null         # Each replicate samples this many rows from a larger dataset.
  exclude: []               # These datasets are left out of a suite.
  algorithms: all           # Give a list of names. all is every one with a space, including your own.
  spaces: paper             # Choose paper (Table 1), or practical (better spaces for a shortlist).
  searches: [bayesian]      # Choose from grid, random, bayesian, genetic and your own. The first one
                            # is used for Tables 2 and 3.
  replicates: 3             # Each dataset gets this many random splits. The paper has 30.
  hours: null               # A budget of CPU hours chooses datasets and replicates (docs/running.md).
  compare_with: null        # Give shipped or a results folder, to run only your new method with that
                            # study's protocol (docs/new-method.md).
  trials: 12                # Each search tries this many configurations. The paper has 50.
  default_trials: 2         # The default model is the best of this many seeds. The paper has 50.
  folds: 3                  # The training rows are cross-validated in this many folds. The paper has 5.
  test_size: 0.3            # This fraction of the rows is held out for testing.
  scaler: minmax            # Choose minmax, standard, robust or none.
  metrics:                  # Each metric gets a search of its own. docs/configuration.md lists them.
    classification: [accuracy, balanced_accuracy, f1_macro]
    regression: [r2, adjusted_r2, complement_rmse]
  engine: fast              # The engines fast and reference give the same results at different cost.
  time_limit: 86400         # A search or default model times out after this many seconds on one split.
  memory_limit_gb: 16       # A kernel method is skipped if its matrix would need more memory.
  replicates_per_job: auto  # Give a number, or auto to fill about job_minutes.

nn:                         # This study compares searches on a Keras network (Alibrahim and Ludwig 2021).
  datasets: [sklearn/breast_cancer]  # Each can have two classes, more, or a regression target.
                            # [] turns the study off.
  model: null               # Name a function that returns your own compiled Keras model, such as
                            # my_network.build (docs/own-network.md). null is the paper's network.
  searches: [grid, bayesian, genetic, random]  # You can add hyperband, and your own.
  budget: 30                # Each search but grid tries this many distinct configurations. You can
                            # also give a number for each: {bayesian: 60, genetic: 30}. A search with
                            # a pruner gets the epochs of this many networks.
  repeats: 5                # Each search but grid runs with this many seeds.
  objective: accuracy       # The searches maximise accuracy or auc on the validation rows.
                            # For a regression, they always maximise r2.
  epochs: 10
  batch_size: 128
  input_width: 200          # The first dense layer has this many units.
  test_size: 0.25
  engine: fast              # Choose fast (a compiled training loop) or reference (model.fit).
  time_limit: 86400         # A network or a baseline times out after this many seconds.
  space:                    # The values are Keras' names. You can add lists for learning_rate,
                            # batch_size and epochs. With `model`, list your function's arguments.
    hidden_layers: [[100], [150, 75]]
    optimizer: [sgd, adam]
    loss: [mean_squared_error, binary_crossentropy, kl_divergence]
    activation: [relu, sigmoid, exponential]
    dropout: [0.0, 0.2]
    validation_split: [0.2, 0.3]
  baselines: true           # If true, the nine classic classifiers of Tables IV and V are fitted.
  svm_max_rows: 5000        # The kernel SVMs among them train on at most this many rows.

genetic:                    # These settings apply to the genetic search in both studies.
  population: 50            # The population is capped at a fifth of the budget.
  tournament: 3             # Each parent is the best of this many random individuals.
  crossover: 0.9            # A pair of parents swaps genes with this probability.
  mutation: 0.16666667      # A gene is drawn afresh with this probability.
  elite: 1                  # This many of the best individuals are kept unchanged.

analysis:                   # Changing these settings trains nothing again.
  min_gain: 0.01            # This is the minimum useful gain. For errors, it is a relative reduction.
  confidence: 0.95          # This is the confidence level of every interval.

job_minutes: 30             # Cheap work is batched, and costly work split, into jobs of this length.
keep_outdated: false        # If true, records of other code or library versions are kept and reported.
use_shipped: true           # If true, shipped results are used wherever your settings match theirs.
