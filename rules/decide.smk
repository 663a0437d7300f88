# These rules run `decide` on each prepared dataset. They save its trials, decision, out-of-fold
# predictions and model, and then write the tables and figures of all decisions.


rule decide_dataset:
    input:
        decision_inputs,
        plan=PLAN.file,
    output:
        **decision_outputs(),
    log:
        OUT / "logs/decide_dataset/{dataset}.log",
    conda:
        "../envs/tuning.yaml"
    threads: CORES
    resources:
        mem_mb=decision_memory,
        runtime=decision_runtime,
        started=clock_start,
        retries_left=retries_left,
    params:
        script=script("decide_dataset"),
        dataset=lambda wildcards: DECIDED[wildcards.dataset],
    shell:
        """
        python {params.script:q} \
            --plan {input.plan:q} \
            --dataset={params.dataset:q} \
            --cores {threads} \
            --started {resources.started} \
            --retries {resources.retries_left} \
            --output {output.decision:q} \
            &>{log:q}
        """


rule write_decisions:
    input:
        decisions=[OUT / f"decide/{name}/decision.json" for name in DECIDED],
        plan=PLAN.file,
        clock=clock_if_redrawn(PLAN.decide, "write_decisions"),
    output:
        section_files(PLAN.decide, "write_decisions"),
    log:
        OUT / "logs/write_decisions.log",
    conda:
        "../envs/report.yaml"
    resources:
        mem_mb=memory(300),
        runtime=15,
    params:
        script=script("write_decisions"),
    shell:
        "python {params.script:q} --plan {input.plan:q} &> {log:q}"


DECIDE_OUTPUTS = list(rules.write_decisions.output) if DECIDED else []
DECIDE_MODELS = [] if SNAPSHOT_FILE else [OUT / f"decide/{name}/model.joblib" for name in DECIDED]
