# These rules fit final models and learn defaults from the tuning study's results. They run only for
# the targets `models` and `defaults`.

MODELS = [OUT / f"models/{dataset.slug}.joblib" for dataset in PLAN.tuning.datasets.values()]
LEARNED_DEFAULTS = [OUT / "defaults/learned.yaml"] if PLAN.tuning.datasets else []


rule recommend_models:
    input:
        replicates=OUT / "tuning/replicates.csv",
        plan=PLAN.file,
    output:
        recommendations=OUT / "tuning/recommendations.json",
    log:
        OUT / "logs/recommend_models.log",
    conda:
        "../envs/report.yaml"
    resources:
        mem_mb=tuning_report_memory,
        runtime=15,
    params:
        script=script("recommend_models"),
    shell:
        "python {params.script:q} --plan {input.plan:q} --output {output:q} &> {log:q}"


rule fit_model:
    input:
        recommendations=OUT / "tuning/recommendations.json",
        data=lambda wildcards: ancient(prepared(DATASETS[wildcards.dataset].name)),
        plan=PLAN.file,
    output:
        model=OUT / "models/{dataset}.joblib",
        parameters=OUT / "models/{dataset}.json",
    log:
        OUT / "logs/fit_model/{dataset}.log",
    conda:
        "../envs/tuning.yaml"
    resources:
        mem_mb=largest_memory("tune"),
        runtime=longest_runtime("tune"),
    params:
        script=script("fit_model"),
        dataset=lambda wildcards: DATASETS[wildcards.dataset].name,
    shell:
        """
        python {params.script:q} \
            --plan {input.plan:q} \
            --dataset={params.dataset:q} \
            --recommendations {input.recommendations:q} \
            --model {output.model:q} \
            &>{log:q}
        """


rule learn_defaults:
    input:
        replicates=OUT / "tuning/replicates.csv",
        plan=PLAN.file,
    output:
        learned=OUT / "defaults/learned/{algorithm}.json",
    log:
        OUT / "logs/learn_defaults/{algorithm}.log",
    conda:
        "../envs/report.yaml"
    resources:
        mem_mb=tuning_report_memory,
        runtime=60,
    params:
        script=script("learn_defaults"),
        algorithm=lambda wildcards: ALGORITHMS[wildcards.algorithm],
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
        data=datasets_of_algorithm,
        plan=PLAN.file,
    output:
        tried=OUT / "defaults/tried/{algorithm}.json",
    log:
        OUT / "logs/try_defaults/{algorithm}.log",
    conda:
        "../envs/tuning.yaml"
    resources:
        mem_mb=largest_memory("tune"),
        runtime=longest_runtime("tune"),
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
        tried=[OUT / f"defaults/tried/{name}.json" for name in ALGORITHMS],
        plan=PLAN.file,
        clock=clock_if_redrawn(PLAN.tuning, "write_defaults"),
    output:
        exported=OUT / "defaults/learned.yaml",
        scores=OUT / "defaults/replicates.csv",
        section=section_files(PLAN.tuning, "write_defaults"),
    log:
        OUT / "logs/write_defaults.log",
    conda:
        "../envs/report.yaml"
    resources:
        mem_mb=tuning_report_memory,
        runtime=15,
    params:
        script=script("write_defaults"),
    shell:
        "python {params.script:q} --plan {input.plan:q} &> {log:q}"
