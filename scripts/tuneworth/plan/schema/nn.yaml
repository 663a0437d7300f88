type: object
additionalProperties: false
properties:
  datasets: {type: array, items: {type: string}}
  searches:
    type: array
    items: {enum: [grid, random, bayesian, genetic]}
    minItems: 1
    uniqueItems: true
  budget: &count {type: integer, minimum: 1}
  repeats: {type: integer, minimum: 1, maximum: 10000}
  objective: {enum: [accuracy, auc]}
  epochs: *count
  batch_size: *count
  input_width: *count
  test_size: &share {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}
  engine: {enum: [fast, reference]}
  baselines: {type: boolean}
  svm_max_rows: {type: integer, minimum: 10}
  space:
    type: object
    additionalProperties: false
    properties:
      hidden_layers:
        type: array
        minItems: 1
        items: {type: array, items: *count, minItems: 1, maxItems: 20}
      # Keras' names for what can train one sigmoid output with no further argument.
      optimizer:
        type: array
        minItems: 1
        items:
          enum: [sgd, rmsprop, adagrad, adam, adamax, nadam, adadelta, adafactor, adamw, ftrl, lamb, lion, muon]
      loss:
        type: array
        minItems: 1
        items:
          enum: [
            mean_squared_error, mean_absolute_error, mean_absolute_percentage_error,
            mean_squared_logarithmic_error, squared_hinge, log_cosh, binary_crossentropy,
            kl_divergence, binary_focal_crossentropy, hinge, huber, poisson,
            mse, mae, mape, msle, bce, kld,
          ]
      activation:
        type: array
        minItems: 1
        items:
          enum: [
            relu, elu, exponential, selu, sigmoid, tanh, celu, gelu, hard_shrink, hard_sigmoid,
            hard_silu, hard_swish, hard_tanh, leaky_relu, linear, log_sigmoid, log_softmax, mish,
            relu6, silu, soft_shrink, softmax, softplus, softsign, sparse_plus, sparse_sigmoid,
            squareplus, swish, tanh_shrink,
          ]
      dropout:
        type: array
        minItems: 1
        items: {type: number, minimum: 0, exclusiveMaximum: 1}
      validation_split: {type: array, minItems: 1, items: *share}
      learning_rate:  # empty or absent: each optimizer's default
        type: array
        items: {type: number, exclusiveMinimum: 0}
