type: object
additionalProperties: false
properties:
  datasets: &names {type: array, items: {type: string}}
  max_rows: {type: [integer, "null"], minimum: 1}
  exclude: *names
  algorithms: {type: array, items: {type: string}, minItems: 1}
  spaces: {enum: [paper, practical]}
  searches:
    type: array
    items: {enum: [grid, random, bayesian, genetic]}
    minItems: 1
    uniqueItems: true
  replicates: &count {type: integer, minimum: 1, maximum: 10000}
  trials: *count
  default_trials: *count
  folds: {type: integer, minimum: 2, maximum: 100}
  test_size: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}
  scaler: {enum: [minmax, standard, robust, none]}
  metrics:
    type: object
    additionalProperties: false
    properties:
      classification: &metrics {type: array, items: {type: string}, minItems: 1}
      regression: *metrics
  engine: {enum: [fast, reference]}
  time_limit: {type: number, exclusiveMinimum: 0, maximum: 2000000}
  memory_limit_gb: {type: number, exclusiveMinimum: 0}
  replicates_per_job: {anyOf: [{type: integer, minimum: 1}, {enum: [auto]}]}
