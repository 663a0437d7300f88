# Needs prepared datasets. Makes a record for each trial, and from those each dataset's decision,
# its held-out predictions and its model, and the tables and figures of them all.


# Fits run side by side, each on one thread, which is quicker than sharing one fit out.
rule try_configurations:
    input:
        data=job_inputs("try_configurations"),
    output:
        receipt=receipt("try_configurations"),
    log:
        OUT / "logs/try_configurations/{job}.log",
    conda:
        "../envs/tuning.yaml"
    threads: 1 if PLAN.decide.settings.trials else CORES
    resources:
        mem_mb=trials_memory,
        runtime=job_runtime("try_configurations"),
        started=clock_start,
        retries_left=retries_left,
    params:
        script=script("try_configurations"),
        job=job_argument("try_configurations"),
    shell:
        """
        OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1 python {params.script:q} \
            --job {params.job:q} \
            --cores {threads} \
            --started {resources.started} \
            --retries-left {resources.retries_left} \
            --receipt {output.receipt:q} \
            &>{log:q}
        """


rule gather_decision:
    input:
        receipts=trial_receipts,
        plan=PLAN.file,
    output:
        decision=OUT / "decide/{dataset}/decision.json",
        predictions=OUT / "decide/{dataset}/predictions.csv",
    log:
        OUT / "logs/gather_decision/{dataset}.log",
    conda:
        "../envs/report.yaml"
    resources:
        mem_mb=gathering_memory,
        runtime=30,
    params:
        script=script("gather_decision"),
        dataset=lambda wildcards: DECIDED[wildcards.dataset],
    shell:
        """
        python {params.script:q} \
            --plan {input.plan:q} \
            --dataset={params.dataset:q} \
            &>{log:q}
        """


rule fit_decision:
    input:
        decision=OUT / "decide/{dataset}/decision.json",
        plan=PLAN.file,
    output:
        model=OUT / "decide/{dataset}/model.joblib",
        about=OUT / "decide/{dataset}/model.reading.json",
    log:
        OUT / "logs/fit_decision/{dataset}.log",
    conda:
        "../envs/tuning.yaml"
    threads: threads_of_final_fit
    resources:
        mem_mb=final_fit_memory,
        runtime=longest_runtime("try_configurations"),
    params:
        script=script("fit_decision"),
        dataset=lambda wildcards: DECIDED[wildcards.dataset],
    shell:
        """
        OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1 python {params.script:q} \
            --plan {input.plan:q} \
            --dataset={params.dataset:q} \
            --cores {threads} \
            --output {output.model:q} \
            &>{log:q}
        """


rule write_decisions:
    input:
        decisions=[OUT / f"decide/{name}/decision.json" for name in DECIDED],
        plan=PLAN.file,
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


DECIDE_RECEIPTS = receipts("try_configurations")
DECIDE_OUTPUTS = list(rules.write_decisions.output) if DECIDED else []
DECIDE_MODELS = [] if SNAPSHOT_FILE else [OUT / f"decide/{name}/model.joblib" for name in DECIDED]
