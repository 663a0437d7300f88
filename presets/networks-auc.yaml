# Give it after networks.yaml. coil2000 stands in for Santander, and is trained as that is.
# With 6% positives accuracy says little, so the searches maximise AUC.
output_dir: results/networks-auc

nn:
  datasets: [pmlb/coil2000]
  objective: auc
  epochs: 5
  batch_size: 512
