"""Sources, prepared datasets, splits and preprocessing."""
