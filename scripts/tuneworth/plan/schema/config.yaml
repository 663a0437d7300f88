# JSON Schema of config.yaml. Each other file in this folder is the section of its name.
type: object
additionalProperties: false
properties:
  seed: {type: integer, minimum: 0}
  output_dir: &path {type: string, minLength: 1}
  pmlb_cache: *path
  pmlb_url: *path
  openml_cache: *path
  job_minutes: {type: number, exclusiveMinimum: 0}
  genetic:
    type: object
    additionalProperties: false
    properties:
      population: {type: integer, minimum: 2}
      tournament: {type: integer, minimum: 1}
      crossover: &chance {type: number, minimum: 0, maximum: 1}
      mutation: *chance
      elite: {type: integer, minimum: 0}
