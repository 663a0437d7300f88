"""This package computes gains, confidence intervals and rank tests for all the studies."""
