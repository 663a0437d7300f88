# The shipped evidence on Sipper's 26 algorithms, in his spaces and by his protocol. To extend it,
# add a dataset or raise `replicates`, and run `make evidence`: only what is not shipped is trained.
output_dir: results/evidence-paper

tuning:
  replicates: 1
  trials: 50
  default_trials: 50
  folds: 5
  datasets: [
    pmlb/1096_FacultySalaries, pmlb/192_vineyard, pmlb/228_elusage, pmlb/485_analcatdata_vehicle,
    pmlb/523_analcatdata_neavote, pmlb/659_sleuth_ex1714, pmlb/663_rabe_266,
    pmlb/678_visualizing_environmental, pmlb/687_sleuth_ex1605, pmlb/analcatdata_aids,
    pmlb/analcatdata_asbestos, pmlb/analcatdata_bankruptcy, pmlb/lupus, pmlb/parity5,
  ]

nn:
  datasets: []
