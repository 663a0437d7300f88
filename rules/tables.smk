# Needs the gathered tuning results. Makes the first paper's tables, and the advice.


rule write_tuning_tables:
    input:
        replicates=OUT / "tuning/replicates.csv",
        plan=PLAN_FILE,
    output:
        tables=tuning_tables("table1", "table2", "table3", "failures"),
    log:
        OUT / "logs/write_tuning_tables.log",
    conda:
        "../envs/report.yaml"
    resources:
        mem_mb=reporting_memory,
        runtime=15,
    params:
        script=script("write_tuning_tables"),
    shell:
        "python {params.script:q} --plan {input.plan:q} &> {log:q}"


rule estimate_tunability:
    input:
        replicates=OUT / "tuning/replicates.csv",
        plan=PLAN_FILE,
    output:
        estimates=OUT / "tuning/tunability/{algorithm}.json" if JOB_PER_ALGORITHM else TUNABILITY,
    log:
        OUT / f"logs/estimate_tunability/{'{algorithm}' if JOB_PER_ALGORITHM else 'all'}.log",
    conda:
        "../envs/report.yaml"
    resources:
        mem_mb=reporting_memory,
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


rule write_advice:
    input:
        replicates=OUT / "tuning/replicates.csv",
        leaders=OUT / "tuning/leaders.csv",
        tunability=TUNABILITY,
        plan=PLAN_FILE,
    output:
        sections=OUT / "tuning/advice.json",
        curves=OUT / "tables/budget_curves.csv",
        tables=tuning_tables(
            *("verdict", "verdict_by_dataset", "models", "ranks", "budget"),
            *("searches", "search_pairs", "tunability", "space_warnings"),
        ),
        figures=tuning_figures(
            per_task=("verdict", "ranks", "budget_trials", "budget_seconds", "searches")
        ),
        published=(
            tuning_tables("published_table2", "published_table3", "published_agreement")
            + tuning_figures("published")
            if ON_PAPER_DATASETS
            else []
        ),
    log:
        OUT / "logs/write_advice.log",
    conda:
        "../envs/report.yaml"
    resources:
        mem_mb=reporting_memory,
        runtime=30,
    params:
        script=script("write_advice"),
    shell:
        "python {params.script:q} --plan {input.plan:q} &> {log:q}"
