# These rules run the tuning study (Sipper 2022). They score tuned and default models on each split,
# and then write the study's CSV files, tables, figures and advice.

TUNING_RECEIPTS = receipts("tune", "evaluate_defaults")
TUNABILITY = [OUT / f"tuning/tunability/{name}.json" for name in ALGORITHMS]
# With few datasets, starting a job for each algorithm would take longer than its surrogate models.
JOB_PER_ALGORITHM = len(PLAN.tuning.datasets) > 10
# The limit is passed as a resource, so that changing it reruns only the jobs that timed out.
TIME_LIMIT = str(PLAN.tuning.settings.time_limit)


rule check_algorithms:
    input:
        data=datasets_for_algorithm_checks,
        checks=lambda wildcards: (
            [checked_path(OUT, "tuning")] if datasets_for_algorithm_checks(wildcards) else []
        ),
        plan=PLAN.file,
    output:
        notes=checked_path(OUT),
    log:
        OUT / "logs/check_algorithms.log",
    priority: 10
    localrule: True
    conda:
        "../envs/tuning.yaml"
    params:
        script=script("check_algorithms"),
    shell:
        "python {params.script:q} --plan {input.plan:q} --output {output.notes:q} &> {log:q}"


rule tune:
    input:
        data=job_inputs("tune"),
        checks=ancient(checks_of("tuning")),
    output:
        receipt=receipt("tune"),
    log:
        OUT / "logs/tune/{job}.log",
    conda:
        "../envs/tuning.yaml"
    resources:
        mem_mb=job_memory("tune"),
        runtime=job_runtime("tune"),
        time_limit=TIME_LIMIT,
        retries_left=retries_left,
    params:
        script=script("tune"),
        job=job_argument("tune"),
    shell:
        """
        python {params.script:q} \
            --job {params.job:q} \
            --time-limit {resources.time_limit} \
            --retries-left {resources.retries_left} \
            --receipt {output.receipt:q} \
            &>{log:q}
        """


use rule tune as evaluate_defaults with:
    input:
        data=job_inputs("evaluate_defaults"),
        checks=ancient(checks_of("tuning")),
    output:
        receipt=receipt("evaluate_defaults"),
    log:
        OUT / "logs/evaluate_defaults/{job}.log",
    resources:
        mem_mb=job_memory("evaluate_defaults"),
        runtime=job_runtime("evaluate_defaults"),
        time_limit=TIME_LIMIT,
        retries_left=retries_left,
    params:
        script=script("evaluate_defaults"),
        job=job_argument("evaluate_defaults"),


rule gather_tuning:
    input:
        receipts=TUNING_RECEIPTS,
        checks=checks_of("tuning"),
        plan=PLAN.file,
    output:
        replicates=OUT / "tuning/replicates.csv",
        leaders=OUT / "tuning/leaders.csv",
    log:
        OUT / "logs/gather_tuning.log",
    conda:
        "../envs/report.yaml"
    resources:
        mem_mb=memory(200),
        runtime=60,
    params:
        script=script("gather_tuning"),
    shell:
        "python {params.script:q} --plan {input.plan:q} &> {log:q}"


rule write_tuning_tables:
    input:
        replicates=OUT / "tuning/replicates.csv",
        plan=PLAN.file,
        clock=clock_if_redrawn(PLAN.tuning, "write_tuning_tables"),
    output:
        section_files(PLAN.tuning, "write_tuning_tables"),
    log:
        OUT / "logs/write_tuning_tables.log",
    conda:
        "../envs/report.yaml"
    resources:
        mem_mb=tuning_report_memory,
        runtime=30,
    params:
        script=script("write_tuning_tables"),
    shell:
        "python {params.script:q} --plan {input.plan:q} &> {log:q}"


use rule write_tuning_tables as plot_tuning with:
    input:
        replicates=OUT / "tuning/replicates.csv",
        plan=PLAN.file,
        clock=clock_if_redrawn(PLAN.tuning, "plot_tuning"),
    output:
        section_files(PLAN.tuning, "plot_tuning"),
    log:
        OUT / "logs/plot_tuning.log",
    params:
        script=script("plot_tuning"),


rule estimate_tunability:
    input:
        replicates=OUT / "tuning/replicates.csv",
        plan=PLAN.file,
    output:
        estimates=OUT / "tuning/tunability/{algorithm}.json" if JOB_PER_ALGORITHM else TUNABILITY,
    log:
        OUT / f"logs/estimate_tunability/{'{algorithm}' if JOB_PER_ALGORITHM else 'all'}.log",
    conda:
        "../envs/report.yaml"
    resources:
        mem_mb=tuning_report_memory,
        runtime=30,
    params:
        script=script("estimate_tunability"),
        algorithm=lambda wildcards: wildcards.get("algorithm", ""),
    shell:
        """
        python {params.script:q} \
            --plan {input.plan:q} \
            --algorithm={params.algorithm:q} \
            &>{log:q}
        """


use rule write_tuning_tables as write_advice with:
    input:
        replicates=OUT / "tuning/replicates.csv",
        leaders=OUT / "tuning/leaders.csv",
        tunability=TUNABILITY,
        plan=PLAN.file,
        clock=clock_if_redrawn(PLAN.tuning, "write_advice"),
    output:
        section_files(PLAN.tuning, "write_advice"),
    log:
        OUT / "logs/write_advice.log",
    params:
        script=script("write_advice"),


TUNING_OUTPUTS = (
    [*rules.write_tuning_tables.output, *rules.plot_tuning.output, *rules.write_advice.output]
    if PLAN.tuning.datasets
    else []
)
