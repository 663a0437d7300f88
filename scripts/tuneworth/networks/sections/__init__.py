"""From the network study's numbers to its tables, figures and sentences."""
