# This file saves the plan that the analysis scripts read, and has the run's start and end hooks.

PLAN_DRAFT = Path(".snakemake/tuneworth", PLAN.file.name)

if IS_MAIN:
    with exit_on_user_error():
        lift_abandoned_locks(OUT)
        write_text(CLOCK, f"{time.time()}\n")
        # The plan is written now, so that later edits to the config do not affect this run.
        write_text(PLAN_DRAFT, PLAN.text)
        os.environ.update({PLAN_VARIABLE: str(PLAN_DRAFT.resolve())})
        internals.logger.info(f"Results go to {OUT}.", extra={"plan": PLAN, "folder": Path.cwd()})
        for note in [] if SNAPSHOT_FILE else PLAN.notes_on_earlier_records():
            internals.logger.warning(note)


HELD_LOCKS = ExitStack()


onstart:
    if not SNAPSHOT_FILE:
        with exit_on_user_error():
            # We take a lock of our own, because `tuneworth decide` does not see Snakemake's.
            HELD_LOCKS.enter_context(locked(OUT, internals.lock_files(workflow)))
    # Snakemake's scheduler has replaced our signal handlers by now, so they are set again.
    stop_at_once_on_signals()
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


# If the final outputs exist, Snakemake remakes a missing intermediate file only if one of its
# inputs is newer than they are. So this rule takes the new clock if the saved plan is outdated.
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
