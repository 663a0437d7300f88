# Give it after networks.yaml: the same on an imbalanced dataset, where accuracy says little.
output_dir: results/networks-auc

nn:
  datasets: [pmlb/coil2000]
  objective: auc
