# Needs the config. Makes the saved plan, which every gather and reporting script reads.

# Snakemake remakes a missing file for outputs that exist only if one of its inputs is newer than
# them. This input is new exactly when the saved plan is not the present one.
PLAN_CLOCK = Path(".snakemake/plan_clock")

if workflow.is_main_process:
    void_broken_receipts(PLAN.jobs(), OUT)
    PLAN_CLOCK.parent.mkdir(exist_ok=True)
    PLAN_CLOCK.touch()
    if PLAN_FILE.exists():
        os.utime(PLAN_CLOCK, (0, 0))


onstart:
    discard_forced_records()
    # Snakemake's rate limiter starts one more endless timer with each finished job, and after
    # some hundreds of jobs they cost a good part of a core.
    workflow.scheduler.job_rate_limiter = None


rule save_plan:
    input:
        clock=PLAN_CLOCK,
    output:
        PLAN_FILE,
    log:
        OUT / "logs/save_plan.log",
    localrule: True
    run:
        PLAN.save()
