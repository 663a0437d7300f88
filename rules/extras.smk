# Needs the gathered tuning results. Makes final models and learned defaults, on request.

MODELS = [OUT / f"models/{PLAN.datasets[name].slug}.joblib" for name in TUNED]
LEARNED_DEFAULTS = [OUT / "defaults/learned.yaml"] if TUNED else []


rule fit_model:
    input:
        ranking=OUT / "tables/models.csv",
        plan=PLAN_FILE,
    output:
        model=OUT / "models/{dataset}.joblib",
        parameters=OUT / "models/{dataset}.json",
    log:
        OUT / "logs/fit_model/{dataset}.log",
    conda:
        "../envs/tuning.yaml"
    resources:
        mem_mb=tuning_jobs_memory,
        runtime=tuning_jobs_runtime,
    params:
        script=script("fit_model"),
        dataset=lambda wildcards: DATASETS[wildcards.dataset].name,
    shell:
        """
        python {params.script:q} \
            --plan {input.plan:q} \
            --dataset={params.dataset:q} \
            --ranking {input.ranking:q} \
            --model {output.model:q} \
            &>{log:q}
        """


rule learn_defaults:
    input:
        replicates=OUT / "tuning/replicates.csv",
        plan=PLAN_FILE,
    output:
        learned=OUT / "defaults/learned/{algorithm}.json",
    log:
        OUT / "logs/learn_defaults/{algorithm}.log",
    conda:
        "../envs/report.yaml"
    resources:
        mem_mb=reporting_memory,
        runtime=60,
    params:
        script=script("learn_defaults"),
        algorithm=algorithm_name,
    shell:
        """
        python {params.script:q} \
            --plan {input.plan:q} \
            --algorithm={params.algorithm:q} \
            --output {output.learned:q} \
            &>{log:q}
        """


rule try_defaults:
    input:
        learned=OUT / "defaults/learned/{algorithm}.json",
        plan=PLAN_FILE,
    output:
        tried=OUT / "defaults/tried/{algorithm}.json",
    log:
        OUT / "logs/try_defaults/{algorithm}.log",
    conda:
        "../envs/tuning.yaml"
    resources:
        mem_mb=tuning_jobs_memory,
        runtime=tuning_jobs_runtime,
    params:
        script=script("try_defaults"),
    shell:
        """
        python {params.script:q} \
            --plan {input.plan:q} \
            --learned {input.learned:q} \
            --output {output.tried:q} \
            &>{log:q}
        """


rule write_defaults:
    input:
        tried=[OUT / f"defaults/tried/{name}.json" for name in ALGORITHM_NAMES],
        plan=PLAN_FILE,
    output:
        exported=OUT / "defaults/learned.yaml",
        scores=OUT / "defaults/replicates.csv",
        tables=tuning_tables("learned_defaults"),
    log:
        OUT / "logs/write_defaults.log",
    conda:
        "../envs/report.yaml"
    resources:
        mem_mb=reporting_memory,
        runtime=15,
    params:
        script=script("write_defaults"),
        tried=lambda wildcards, input: str(Path(input.tried[0]).parent),
    shell:
        "python {params.script:q} --plan {input.plan:q} --tried {params.tried:q} &> {log:q}"
