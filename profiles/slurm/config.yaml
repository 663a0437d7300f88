# snakemake --profile profiles/slurm --configfile presets/paper.yaml
executor: slurm   # This needs tuneworth's extra `slurm`.
jobs: 200
local-cores: 2
retries: 2        # each attempt doubles a training job's memory and run time
keep-going: true
latency-wait: 60  # for network file systems
default-resources:
  mem_mb: 2000
  runtime: 30
  # slurm_partition: main
  # slurm_account: my_lab


set-threads:
  decide_dataset: 4  # a decision's job. It waits for ever where no node has so many cores
