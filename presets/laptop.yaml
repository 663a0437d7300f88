# This preset runs one replicate of Sipper's protocol on the paper's datasets of up to 250 rows.
output_dir: results/laptop

tuning:
  datasets: [pmlb/paper]
  max_rows: 250
  replicates: 1
  trials: 50
  default_trials: 50
  folds: 5

nn:
  datasets: []
