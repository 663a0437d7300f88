# Needs the config. Makes the saved plan, which every gather and reporting script reads.

PLAN_DRAFT = Path(".snakemake/tuneworth", PLAN.file.name)

if IS_MAIN:
    with exit_on_user_error():
        lift_abandoned_locks(OUT)
        write_text(CLOCK, f"{time.time()}\n")
        # A draft is fixed now, so that the run keeps to its plan whatever becomes of the config.
        write_text(PLAN_DRAFT, PLAN.text)
        os.environ.update({PLAN_VARIABLE: str(PLAN_DRAFT.resolve())})
        internals.logger.info(f"Results go to {OUT}.", extra={"plan": PLAN, "folder": Path.cwd()})
        for note in [] if SNAPSHOT_FILE else PLAN.notes_on_earlier_records():
            internals.logger.warning(note)


HELD = ExitStack()


onstart:
    if not SNAPSHOT_FILE:
        with exit_on_user_error():
            # `tuneworth decide` knows nothing of Snakemake's own lock.
            HELD.enter_context(locked(OUT, internals.lock_files(workflow)))
    stop_at_once_on_signals()  # again, since the scheduler has set a handler of its own
    start_watchdog(SCRIPTS)
    mark_forced_jobs()
    internals.drop_default_rate_limit(workflow)
    if internals.submits_jobs(workflow):
        cluster.write_plans_by_dataset(PLAN, PLAN_DRAFT)


onsuccess:
    report_changed_inputs()
    cluster.remove_plans_by_dataset(PLAN_DRAFT)
    PLAN_DRAFT.unlink(missing_ok=True)


onerror:
    report_changed_inputs()
    cluster.remove_plans_by_dataset(PLAN_DRAFT)


if MODULE:
    as_module.keep_hooks(workflow)


# Snakemake remakes a missing file for outputs that exist only if one of its inputs is newer than
# them. So the clock counts as new exactly when the saved plan is not the present one.
rule save_plan:
    input:
        draft=ancient(PLAN_DRAFT),
        clock=CLOCK if IS_MAIN and not PLAN.is_saved() else ancient(CLOCK),
    output:
        PLAN.file,
    log:
        OUT / "logs/save_plan.log",
    localrule: True
    conda:
        "../envs/report.yaml"
    params:
        script=script("save_plan"),
        settings=INPUTS.settings_file,
    shell:
        "python {params.script:q} --plan {input.draft:q} --settings={params.settings:q} &> {log:q}"
