# The Snakemake workflow catalog builds its usage instructions from this file and config/README.md.
usage:
  software-stack-deployment:
    conda: true
    apptainer: false
    apptainer+conda: false
  report: true
