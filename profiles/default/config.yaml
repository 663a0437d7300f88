# Snakemake applies this profile by itself, since it lies beside the Snakefile.
scheduler: greedy       # several times cheaper than the default with thousands of jobs
rerun-incomplete: true  # a killed job resumes from its records
show-failed-logs: true  # the log holds the message that says what to mend
