from tuneworth.tuning.reference import ReferenceEngine as FastEngine
