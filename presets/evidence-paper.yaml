# The shipped evidence on Sipper's 26 algorithms, in his spaces. `make evidence` runs and packs it.
output_dir: results/evidence-paper

tuning:
  datasets: [pmlb/paper]
  max_rows: 2000
  exclude: [pmlb/lymphography, pmlb/mfeat_fourier, pmlb/mfeat_karhunen, pmlb/mfeat_morphological,
            pmlb/mfeat_zernike, pmlb/molecular_biology_promoters, pmlb/519_vinnie]
  hours: 1.399
  replicates: 5
  trials: 50
  default_trials: 1   # the default as a user gets it, and not the best of many seeds
  folds: 5
  metrics: {classification: [accuracy], regression: [r2]}

nn:
  datasets: []
