# Needs a few prepared datasets. Times a small sample, and makes the table of what a run costs.

FORECAST = tuning_tables("forecast")
SAMPLES = PLAN.description["forecast"]


rule time_tuning:
    input:
        data=lambda wildcards: [
            prepared(name) for names in SAMPLES["tuning"].values() for name in names
        ],
        checks=ALGORITHMS_CHECKED,
        plan=PLAN_FILE,
    output:
        timings=OUT / "workflow/timings/tuning.json",
    log:
        OUT / "logs/time_tuning.log",
    conda:
        "../envs/tuning.yaml"
    resources:
        mem_mb=tuning_jobs_memory,
        runtime=60,
    params:
        script=script("time_tuning"),
    shell:
        "python {params.script:q} --plan {input.plan:q} --output {output.timings:q} &> {log:q}"


rule time_networks:
    input:
        data=lambda wildcards: [prepared(name) for name in SAMPLES["nn"]],
        plan=PLAN_FILE,
    output:
        timings=OUT / "workflow/timings/nn.json",
    log:
        OUT / "logs/time_networks.log",
    conda:
        "../envs/nn.yaml"
    resources:
        mem_mb=network_jobs_memory,
        runtime=30,
    params:
        script=script("time_networks"),
    shell:
        "python {params.script:q} --plan {input.plan:q} --output {output.timings:q} &> {log:q}"


rule write_forecast:
    input:
        timings=[OUT / f"workflow/timings/{part}.json" for part in SAMPLES if SAMPLES[part]],
        plan=PLAN_FILE,
    output:
        tables=FORECAST,
    log:
        OUT / "logs/write_forecast.log",
    localrule: True
    conda:
        "../envs/report.yaml"
    params:
        script=script("write_forecast"),
        cores=available_cores,
    shell:
        """
        python {params.script:q} \
            --plan {input.plan:q} \
            --cores {params.cores} \
            --timings {input.timings:q} \
            2>&1 | tee {log:q}
        """
