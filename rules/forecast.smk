# These rules time a few fits on a few datasets, and predict from them what the whole run will cost.

FORECAST = [OUT / f"tables/forecast.{suffix}" for suffix in ("csv", "md", "tex")]
TIMED = {
    "tuning": [name for task in PLAN.tuning.tasks for name in PLAN.tuning.sampled_datasets(task)],
    "nn": [name for name, dataset in PLAN.networks.datasets.items() if not dataset.missing],
}


rule time_tuning:
    input:
        data=lambda wildcards: list(map(prepared, TIMED["tuning"])),
        checks=rules.check_algorithms.output,
        plan=PLAN.file,
    output:
        timings=OUT / "workflow/timings/tuning.json",
    log:
        OUT / "logs/time_tuning.log",
    conda:
        "../envs/tuning.yaml"
    resources:
        mem_mb=largest_memory("tune"),
        runtime=60,
    params:
        script=script("time_tuning"),
    shell:
        "python {params.script:q} --plan {input.plan:q} --output {output.timings:q} &> {log:q}"


rule time_networks:
    input:
        data=lambda wildcards: network_datasets(TIMED["nn"]),
        plan=PLAN.file,
    output:
        timings=OUT / "workflow/timings/nn.json",
    log:
        OUT / "logs/time_networks.log",
    conda:
        "../envs/nn.yaml"
    resources:
        mem_mb=largest_memory("save_networks"),
        runtime=30,
    params:
        script=script("time_networks"),
    shell:
        "python {params.script:q} --plan {input.plan:q} --output {output.timings:q} &> {log:q}"


rule write_forecast:
    input:
        timings=[OUT / f"workflow/timings/{part}.json" for part in TIMED if TIMED[part]],
        plan=PLAN.file,
    output:
        tables=FORECAST,
    log:
        OUT / "logs/write_forecast.log",
    localrule: True
    conda:
        "../envs/report.yaml"
    params:
        script=script("write_forecast"),
        cores=lambda wildcards: internals.available_cores(workflow),
        timings=OUT / "workflow/timings",
    shell:
        """
        python {params.script:q} \
            --plan {input.plan:q} \
            --cores {params.cores} \
            --timings {params.timings:q} \
            2>&1 | tee {log:q}
        """
