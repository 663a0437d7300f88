"""The network study.

Needs:  prepared datasets
Makes:  nn/records, of every network, search, saved winner and baseline
"""

NN_RULES = ("train_networks", "search_networks", "save_networks", "fit_baselines")
NN_OUTPUTS = [path for name in NN_RULES for path in receipts(name)]


rule train_networks:
    input:
        data=job_inputs("train_networks"),
        checks=ancient(checked("nn")),
    output:
        receipt=receipt("train_networks"),
    log:
        OUT / "logs/train_networks/{job}.log",
    conda:
        "../envs/nn.yaml"
    resources:
        mem_mb=job_memory("train_networks"),
        runtime=job_runtime("train_networks"),
    params:
        script=script("train_networks"),
        job=job_argument("train_networks"),
    shell:
        """
        python {params.script:q} \
            --job {params.job:q} \
            --receipt {output.receipt:q} \
            &> {log:q}
        """


use rule train_networks as search_networks with:
    input:
        data=job_inputs("search_networks"),
        checks=ancient(checked("nn")),
    output:
        receipt=receipt("search_networks"),
    log:
        OUT / "logs/search_networks/{job}.log",
    resources:
        mem_mb=job_memory("search_networks"),
        runtime=job_runtime("search_networks"),
    params:
        script=script("search_networks"),
        job=job_argument("search_networks"),


use rule train_networks as save_networks with:
    input:
        data=job_inputs("save_networks"),
        checks=ancient(checked("nn")),
    output:
        receipt=receipt("save_networks"),
    log:
        OUT / "logs/save_networks/{job}.log",
    resources:
        mem_mb=job_memory("save_networks"),
        runtime=job_runtime("save_networks"),
    params:
        script=script("save_networks"),
        job=job_argument("save_networks"),


use rule train_networks as fit_baselines with:
    input:
        data=job_inputs("fit_baselines"),
        checks=ancient(checked("nn")),
    output:
        receipt=receipt("fit_baselines"),
    log:
        OUT / "logs/fit_baselines/{job}.log",
    resources:
        mem_mb=job_memory("fit_baselines"),
        runtime=job_runtime("fit_baselines"),
    params:
        script=script("fit_baselines"),
        job=job_argument("fit_baselines"),
