"""These modules locate, download and prepare a study's datasets, and store the results."""
