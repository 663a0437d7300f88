# Needs prepared datasets. Makes a record for each replicate, and gathers them into tidy CSVs.

ALGORITHMS_CHECKED = OUT / "workflow/checked/algorithms"
TUNING_RECEIPTS = receipts("tune") + receipts("evaluate_defaults")
# A resource and not a param, so that a change reruns only the jobs that timed out.
TIME_LIMIT = str(PLAN.config["tuning"]["time_limit"])


rule check_algorithms:
    input:
        plan=PLAN_FILE,
    output:
        touch(ALGORITHMS_CHECKED),
    log:
        OUT / "logs/check_algorithms.log",
    priority: 10
    localrule: True
    conda:
        "../envs/tuning.yaml"
    params:
        script=script("check_algorithms"),
    shell:
        "python {params.script:q} --plan {input.plan:q} &> {log:q}"


rule tune:
    input:
        data=job_inputs("tune"),
        checks=ancient([checked("tuning"), ALGORITHMS_CHECKED]),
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
    params:
        script=script("tune"),
        job=job_argument("tune"),
    shell:
        """
        python {params.script:q} \
            --job {params.job:q} \
            --time-limit {resources.time_limit} \
            --receipt {output.receipt:q} \
            &>{log:q}
        """


use rule tune as evaluate_defaults with:
    input:
        data=job_inputs("evaluate_defaults"),
        checks=ancient([checked("tuning"), ALGORITHMS_CHECKED]),
    output:
        receipt=receipt("evaluate_defaults"),
    log:
        OUT / "logs/evaluate_defaults/{job}.log",
    resources:
        mem_mb=job_memory("evaluate_defaults"),
        runtime=job_runtime("evaluate_defaults"),
        time_limit=TIME_LIMIT,
    params:
        script=script("evaluate_defaults"),
        job=job_argument("evaluate_defaults"),


rule gather_tuning:
    input:
        receipts=TUNING_RECEIPTS,
        checks=[checked("tuning"), ALGORITHMS_CHECKED],
        plan=PLAN_FILE,
    output:
        replicates=OUT / "tuning/replicates.csv",
        leaders=OUT / "tuning/leaders.csv",
    log:
        OUT / "logs/gather_tuning.log",
    conda:
        "../envs/tuning.yaml"
    resources:
        mem_mb=1000,
        runtime=60,
    params:
        script=script("gather_tuning"),
    shell:
        "python {params.script:q} --plan {input.plan:q} &> {log:q}"
