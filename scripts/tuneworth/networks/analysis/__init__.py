"""From the network study's records to numbers."""
