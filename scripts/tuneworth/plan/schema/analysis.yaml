type: object
additionalProperties: false
required: [min_gain, confidence]
properties:
  min_gain: {type: number, minimum: 0, exclusiveMaximum: 1}
  confidence: {type: number, minimum: 0.5, exclusiveMaximum: 1}
