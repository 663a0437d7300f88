"""This package combines the studies into one config, one plan and one report for Snakemake."""
