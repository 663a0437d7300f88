# This file describes each metric. Its formula is the scorer of the same name in reference.py.
#
#   needs   The metric takes labels (the output of predict), scores (any ranking) or probabilities.
#   lower   If true, lower values are better.
#   gain    A gain is a `difference` of scores by default. With `floored`, a score below 0 counts as
#           0. With `relative`, the gain is the fraction by which an error falls, and `complement`
#           is the same for a score of 1 minus an error.

accuracy: {task: classification, label: Accuracy, needs: labels}
balanced_accuracy: {task: classification, label: Balanced accuracy, needs: labels}
f1_macro: {task: classification, label: F1 (macro), needs: labels}
f1_weighted: {task: classification, label: F1 (weighted), needs: labels}
mcc: {task: classification, label: MCC, needs: labels}
roc_auc: {task: classification, label: ROC AUC, needs: scores}
average_precision: {task: classification, label: Average precision, needs: scores}
log_loss: {task: classification, label: Log loss, needs: probabilities, lower: true, gain: relative}
brier_skill: {task: classification, label: Brier skill, needs: probabilities, gain: floored}
r2: {task: regression, label: R², needs: labels, gain: floored}
adjusted_r2: {task: regression, label: Adjusted R², needs: labels, gain: floored}
complement_rmse: {task: regression, label: 1 − RMSE, needs: labels, gain: complement}
rmse: {task: regression, label: RMSE, needs: labels, lower: true, gain: relative}
mae: {task: regression, label: MAE, needs: labels, lower: true, gain: relative}
