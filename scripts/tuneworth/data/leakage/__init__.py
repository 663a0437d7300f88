"""These checks find the leakage that would make a score optimistically biased."""
