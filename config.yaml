# Every setting, with its default. As it stands it runs both studies at a small size, on bundled
# datasets. Your own file needs only what differs; presets/ has examples.

seed: 0                     # every split, search and model derives its seed from this
output_dir: results         # like every path here, relative to the working directory

pmlb_cache: pmlb_cache      # missing PMLB datasets are downloaded into it
pmlb_url: https://github.com/EpistasisLab/pmlb/raw  # or a mirror, laid out as COMMIT/datasets/NAME/NAME.tsv.gz
openml_cache: openml_cache  # likewise for openml/ID

# Your own tables, by the name that the studies below use (docs/own-data.md):
#   churn: {path: data/churn.csv, target: Churned, task: classification, drop: [customer_id]}
datasets: {}

# Your own estimators. An entry with a built-in's name replaces that built-in's space.
#   ExtraTrees:
#     class: sklearn.ensemble.ExtraTreesClassifier
#     task: classification
#     fixed: {bootstrap: true}
#     space:
#       n_estimators: {int: [10, 1000], log: true}
#       max_features: {float: [0.1, 1.0]}
#       criterion: [gini, entropy]
algorithms: {}

# Your own searches, for either study: any Optuna sampler. One that takes `seed` gets it.
#   cma: {sampler: optuna.samplers.CmaEsSampler, options: {popsize: 8}}
searches: {}

decide:                     # what to use for one table, and whether to tune (docs/decide.md)
  datasets: []              # each gets a decision of its own. `tuneworth decide FILE` sets this
  minutes: 2                # wall time for each, on all cores. More minutes add to the same records
  trials: null              # configurations of each algorithm, in place of minutes: reproduces exactly
  metric: auto              # roc_auc for two classes, brier_skill for more, r2 or mae for a quantity
                            # Or any metric's or scikit-learn scorer's name, or a scorer's import path
  costs: null               # in place of a metric, for two classes: {fp: 1, fn: 10}
  baseline: null            # your model, to beat: {class: lightgbm.LGBMClassifier, params: {num_leaves: 64}}
                            # Or one that you saved: {file: pipeline.joblib}
  space: {}                 # in which to tune that model, by nested names: {tfidf__min_df: [1, 5]}
  simple: false             # recommend the simplest step within min_gain of the best, and not the best
  algorithms: all           # or a list of names; all has your own too, and CatBoost if installed

tuning:                     # tuned against default (Sipper 2022)
  datasets: [sklearn/wine, sklearn/diabetes]  # also pmlb/NAME, the suite pmlb/paper, or your own. [] turns it off
  max_rows: null            # leave a suite's larger datasets out
  sample_rows: null         # each replicate cuts a larger dataset to a random sample of this many rows
  exclude: []               # leave these out of a suite
  algorithms: all           # or a list of names; all is every one that has a space, and your own
  spaces: paper             # paper (Table 1) or practical (sound spaces for a shortlist)
  searches: [bayesian]      # grid, random, bayesian, genetic or your own; the first feeds Tables 2 and 3
  replicates: 3             # random splits of each dataset; the paper has 30
  hours: null               # a CPU budget, which picks among the datasets and their replicates (docs/running.md)
  compare_with: null        # shipped, or a results folder: run only what is new, on its protocol (docs/new-method.md)
  trials: 12                # configurations tried by a search; the paper has 50
  default_trials: 2         # seeds tried for the default model; the paper has 50
  folds: 3                  # of the cross-validation on the training part; the paper has 5
  test_size: 0.3
  scaler: minmax            # minmax, standard, robust or none
  metrics:                  # each gets a search of its own (docs/configuration.md lists them)
    classification: [accuracy, balanced_accuracy, f1_macro]
    regression: [r2, adjusted_r2, complement_rmse]
  engine: fast              # fast or reference: the same results, at different cost
  time_limit: 86400         # seconds for one replicate of one arm; past it, a timeout is recorded
  memory_limit_gb: 16       # a kernel method whose matrix would need more is skipped
  replicates_per_job: auto  # or a number; auto fills about job_minutes

nn:                         # searches compared on a Keras network (Alibrahim and Ludwig 2021)
  datasets: [sklearn/breast_cancer]  # binary targets. [] turns it off
  searches: [grid, bayesian, genetic, random]
  budget: 30                # distinct configurations, for every search but grid. Or by search: {bayesian: 60, genetic: 30}
  repeats: 5                # seeds for every search but grid
  objective: accuracy       # or auc, on the validation rows
  epochs: 10
  batch_size: 128
  input_width: 200          # units of the first dense layer
  test_size: 0.25
  engine: fast              # fast (compiled) or reference (model.fit)
  time_limit: 86400         # seconds for one network or baseline; past it, a timeout is recorded
  space:                    # Keras' names; learning_rate: [...] is an optional seventh dimension
    hidden_layers: [[100], [150, 75]]
    optimizer: [sgd, adam]
    loss: [mean_squared_error, binary_crossentropy, kl_divergence]
    activation: [relu, sigmoid, exponential]
    dropout: [0.0, 0.2]
    validation_split: [0.2, 0.3]
  baselines: true           # Tables IV and V: nine classic classifiers after resampling
  svm_max_rows: 5000        # the kernel SVMs among them train on at most this many rows

genetic:                    # the genetic search, in both studies
  population: 50            # at most a fifth of the budget
  tournament: 3
  crossover: 0.9            # chance that a pair of parents swaps genes
  mutation: 0.16666667      # chance that a gene is drawn afresh
  elite: 1                  # the best individuals, kept unchanged

analysis:                   # changing these trains nothing
  min_gain: 0.01            # the smallest gain worth having; for errors, a relative reduction
  confidence: 0.95

job_minutes: 30             # cheap work is batched, and costly work split, to about this length
keep_outdated: false        # keep records that other code or library versions made; the report says so
use_shipped: true           # results that ship with tuneworth count as done, where all that decides them is the same
