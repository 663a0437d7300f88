"""The studies put together: one config, one plan and one page, for Snakemake to run."""
