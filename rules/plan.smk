# Needs the config. Makes the saved plan, which every gather and reporting script reads.

PLAN_DRAFT = Path(".snakemake/tuneworth", PLAN.file.name)

if internals.is_main_process(workflow):
    # A draft is fixed now, so that the run keeps to its plan whatever becomes of the config.
    write_text(PLAN_DRAFT, PLAN.text)
    internals.logger.info(f"Results go to {OUT}.", extra={"plan": PLAN, "folder": Path.cwd()})
    with exit_on_user_error():
        for note in [] if SNAPSHOT_FILE else PLAN.notes_on_earlier_records():
            internals.logger.warning(note)


onstart:
    mark_forced_jobs()
    internals.drop_default_rate_limit(workflow)


onsuccess:
    PLAN_DRAFT.unlink(missing_ok=True)


# Snakemake remakes a missing file for outputs that exist only if one of its inputs is newer than
# them. So the draft counts as new exactly when the saved plan is not the present one.
rule save_plan:
    input:
        draft=ancient(PLAN_DRAFT) if PLAN.file.exists() else PLAN_DRAFT,
    output:
        PLAN.file,
    log:
        OUT / "logs/save_plan.log",
    localrule: True
    conda:
        "../envs/report.yaml"
    params:
        script=script("save_plan"),
    shell:
        "python {params.script:q} --plan {input.draft:q} &> {log:q}"
