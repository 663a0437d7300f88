"""From a config to jobs: validation, fingerprints and batching. No numeric library."""
