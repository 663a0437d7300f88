# These rules download and prepare each dataset, and check that it suits the studies that use it.
#
# A prepared folder is named by a digest of the source's bytes, the options and the reader's code.
# So no source file is an input, and touching or moving one reruns nothing.


rule download_dataset:
    """Download a dataset into its cache, locally, since compute nodes are often offline."""
    output:
        done=temp(touch(OUT / "workflow/download_dataset/{dataset}")),
    log:
        OUT / "logs/download_dataset/{dataset}.log",
    localrule: True
    conda:
        "../envs/data.yaml"
    resources:
        mem_mb=dataset_memory,
        runtime=60,
    params:
        script=script("download_dataset"),
        spec=dataset_spec,
    shell:
        "python {params.script:q} --dataset {params.spec:q} &> {log:q}"


rule prepare_dataset:
    input:
        download=download_of,
        clock=clock_if_damaged,
    output:
        summary=OUT / "data/{dataset}/{digest}/summary.json",
        arrays=OUT / "data/{dataset}/{digest}/arrays.npz",
    log:
        OUT / "logs/prepare_dataset/{dataset}.{digest}.log",
    conda:
        "../envs/data.yaml"
    resources:
        mem_mb=dataset_memory,
        runtime=30,
    params:
        script=script("prepare_dataset"),
        spec=dataset_spec,
    shell:
        "python {params.script:q} --dataset {params.spec:q} &> {log:q}"


rule check_datasets:
    input:
        summaries=datasets_to_check,
    output:
        notes=checked_path(OUT, "{study}"),
    log:
        OUT / "logs/check_datasets/{study}.log",
    localrule: True
    conda:
        "../envs/data.yaml"
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        script=script("check_datasets"),
        needs=lambda wildcards: canonical(STUDIES[wildcards.study].split_needs().as_json()),
        code=PLAN.code,
    shell:
        """
        python {params.script:q} \
            --needs {params.needs:q} \
            --output {output.notes:q} \
            --summaries {input.summaries:q} &>{log:q}
        """
