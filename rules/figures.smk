# Needs the gathered tuning results. Makes the first paper's figures.


rule plot_tuning:
    input:
        replicates=OUT / "tuning/replicates.csv",
        plan=PLAN_FILE,
    output:
        figures=tuning_figures("datasets", "hp_scores", per_task=["improvement"]),
    log:
        OUT / "logs/plot_tuning.log",
    conda:
        "../envs/report.yaml"
    resources:
        mem_mb=reporting_memory,
        runtime=15,
    params:
        script=script("plot_tuning"),
    shell:
        "python {params.script:q} --plan {input.plan:q} &> {log:q}"


TUNING_OUTPUTS = (
    [*rules.write_tuning_tables.output, *rules.plot_tuning.output, *rules.write_advice.output]
    if TUNED
    else []
)
