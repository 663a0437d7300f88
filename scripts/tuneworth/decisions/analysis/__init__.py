"""From the records to each step's score, its gain and the recommendation."""
