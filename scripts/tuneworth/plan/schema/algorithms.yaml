type: object
additionalProperties:
  type: object
  additionalProperties: false
  required: [space]
  properties:
    class: {type: string}
    task: {enum: [classification, regression]}
    fixed: {type: object}
    default_first: {type: boolean}
    space:
      type: object
      minProperties: 1
      additionalProperties:
        anyOf:
          - type: object
            additionalProperties: false
            properties:
              int: {type: array, items: {type: integer}, minItems: 2, maxItems: 2}
              float: {type: array, items: {type: number}, minItems: 2, maxItems: 2}
              log: {type: boolean}
          - {type: array, minItems: 1}
