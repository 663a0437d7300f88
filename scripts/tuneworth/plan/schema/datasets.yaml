# The `datasets` section. docs/own-data.md explains each key.
type: object
propertyNames: {type: string, minLength: 1}
additionalProperties:
  type: object
  additionalProperties: false
  properties:
    path: {type: string, minLength: 1}
    source: {type: string, minLength: 1}
    help: {type: string}
    family: {type: string, minLength: 1}
    target: {type: [string, integer]}
    task: {enum: [classification, regression]}
    positive: {type: [string, number, boolean]}
    stratify: {type: boolean}
    group: {type: [string, integer]}
    drop: {type: array, items: {type: [string, integer]}}
    categorical: {type: array, items: {type: [string, integer]}}
    missing: {type: array, items: {type: [string, number]}}
    decimal: {enum: [".", ","]}
    day_first: {type: boolean}
    separator: {type: string, minLength: 1, maxLength: 1}
    encoding: {type: string, minLength: 1}
    header_row: {type: integer, minimum: 1}
    sheet: {type: [string, integer]}
