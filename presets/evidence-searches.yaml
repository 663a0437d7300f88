# This preset makes the shipped evidence on searches. `make evidence` runs and packs it.
output_dir: results/evidence-searches

tuning:
  datasets: [pmlb/paper]
  max_rows: 2000
  exclude: [pmlb/lymphography, pmlb/mfeat_fourier, pmlb/mfeat_karhunen, pmlb/mfeat_morphological,
            pmlb/mfeat_zernike, pmlb/molecular_biology_promoters, pmlb/519_vinnie]
  algorithms: [KNeighborsClassifier, LGBMClassifier, XGBClassifier]
  spaces: practical
  searches: [bayesian, genetic, random]
  hours: 0.247
  replicates: 5
  trials: 50
  default_trials: 1
  folds: 3
  metrics: {classification: [accuracy], regression: [r2]}

nn:
  datasets: []
