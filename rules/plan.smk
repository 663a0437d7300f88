# Needs the config. Makes the saved plan, which every gather and reporting script reads.


onstart:
    discard_forced_records()
    # Snakemake's rate limiter starts one more endless timer with each finished job, and after
    # some hundreds of jobs they cost a good part of a core.
    workflow.scheduler.job_rate_limiter = None


rule save_plan:
    output:
        PLAN_FILE,
    log:
        OUT / "logs/save_plan.log",
    localrule: True
    run:
        PLAN.save()
