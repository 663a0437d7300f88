"""This package computes the network study's statistics from its records."""
