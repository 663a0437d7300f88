# These rules run the network study (Alibrahim and Ludwig 2021). They train the networks, run the
# searches and fit the baselines, and then write the study's CSV files, models, tables and figures.

NN_RECEIPTS = receipts("train_networks", "search_networks", "save_networks", "fit_baselines")
NN_TIME_LIMIT = str(PLAN.networks.settings.time_limit)


rule check_networks:
    input:
        checks=checked_path(OUT, "nn"),
        plan=PLAN.file,
    output:
        notes=checked_networks_path(OUT),
    log:
        OUT / "logs/check_networks.log",
    priority: 10
    localrule: True
    conda:
        "../envs/nn.yaml"
    params:
        script=script("check_networks"),
    shell:
        "python {params.script:q} --plan {input.plan:q} --output {output.notes:q} &> {log:q}"


rule train_networks:
    input:
        data=job_inputs("train_networks"),
        checks=ancient(checks_of("nn")),
    output:
        receipt=receipt("train_networks"),
    log:
        OUT / "logs/train_networks/{job}.log",
    conda:
        "../envs/nn.yaml"
    resources:
        mem_mb=job_memory("train_networks"),
        runtime=job_runtime("train_networks"),
        time_limit=NN_TIME_LIMIT,
        retries_left=retries_left,
    params:
        script=script("train_networks"),
        job=job_argument("train_networks"),
    shell:
        """
        python {params.script:q} \
            --job {params.job:q} \
            --time-limit {resources.time_limit} \
            --retries-left {resources.retries_left} \
            --receipt {output.receipt:q} \
            &>{log:q}
        """


use rule train_networks as search_networks with:
    input:
        data=job_inputs("search_networks"),
        checks=ancient(checks_of("nn")),
    output:
        receipt=receipt("search_networks"),
    log:
        OUT / "logs/search_networks/{job}.log",
    resources:
        mem_mb=job_memory("search_networks"),
        runtime=job_runtime("search_networks"),
        time_limit=NN_TIME_LIMIT,
        retries_left=retries_left,
    params:
        script=script("search_networks"),
        job=job_argument("search_networks"),


use rule train_networks as save_networks with:
    input:
        data=job_inputs("save_networks"),
        checks=ancient(checks_of("nn")),
    output:
        receipt=receipt("save_networks"),
    log:
        OUT / "logs/save_networks/{job}.log",
    resources:
        mem_mb=job_memory("save_networks"),
        runtime=job_runtime("save_networks"),
        time_limit=NN_TIME_LIMIT,
        retries_left=retries_left,
    params:
        script=script("save_networks"),
        job=job_argument("save_networks"),


use rule train_networks as fit_baselines with:
    input:
        data=job_inputs("fit_baselines"),
        checks=ancient(checks_of("nn")),
    output:
        receipt=receipt("fit_baselines"),
    log:
        OUT / "logs/fit_baselines/{job}.log",
    resources:
        mem_mb=job_memory("fit_baselines"),
        runtime=job_runtime("fit_baselines"),
        time_limit=NN_TIME_LIMIT,
        retries_left=retries_left,
    params:
        script=script("fit_baselines"),
        job=job_argument("fit_baselines"),


rule gather_nn:
    input:
        receipts=NN_RECEIPTS,
        checks=checks_of("nn"),
        plan=PLAN.file,
    output:
        runs=OUT / "nn/runs.csv",
        trials=OUT / "nn/trials.csv",
        baselines=OUT / "nn/baselines.csv",
        models=directory(OUT / "nn/models"),
    log:
        OUT / "logs/gather_nn.log",
    conda:
        "../envs/report.yaml"
    resources:
        mem_mb=network_report_memory,
        runtime=15,
    params:
        script=script("gather_nn"),
    shell:
        "python {params.script:q} --plan {input.plan:q} &> {log:q}"


use rule gather_nn as write_nn_tables with:
    input:
        runs=OUT / "nn/runs.csv",
        plan=PLAN.file,
        clock=clock_if_redrawn(PLAN.networks, "write_nn_tables"),
    output:
        section_files(PLAN.networks, "write_nn_tables"),
    log:
        OUT / "logs/write_nn_tables.log",
    params:
        script=script("write_nn_tables"),


use rule gather_nn as plot_nn with:
    input:
        runs=OUT / "nn/runs.csv",
        plan=PLAN.file,
        clock=clock_if_redrawn(PLAN.networks, "plot_nn"),
    output:
        section_files(PLAN.networks, "plot_nn"),
    log:
        OUT / "logs/plot_nn.log",
    params:
        script=script("plot_nn"),


NN_OUTPUTS = (
    [*rules.gather_nn.output, *rules.write_nn_tables.output, *rules.plot_nn.output]
    if PLAN.networks.datasets
    else []
)
