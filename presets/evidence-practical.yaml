# This preset makes the shipped evidence on the practical spaces. `make evidence` runs and packs it.
output_dir: results/evidence-practical

tuning:
  datasets: [pmlb/paper]
  sample_rows: 5000
  exclude: [pmlb/lymphography, pmlb/mfeat_fourier, pmlb/mfeat_karhunen, pmlb/mfeat_morphological,
            pmlb/mfeat_zernike, pmlb/molecular_biology_promoters, pmlb/519_vinnie]
  algorithms: [LGBMClassifier, RandomForestClassifier, XGBClassifier,
               LGBMRegressor, RandomForestRegressor, XGBRegressor]
  spaces: practical
  hours: 3
  replicates: 5
  trials: 25
  default_trials: 1
  folds: 3
  metrics: {classification: [accuracy], regression: [r2]}

nn:
  datasets: []
