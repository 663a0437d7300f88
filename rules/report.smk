# Needs both studies' tables and figures. Makes the page, and its opening as plain text.

REPORT = OUT / "report.html"


rule build_report:
    input:
        tuning=TUNING_OUTPUTS,
        nn=NN_OUTPUTS,
        plan=PLAN.file,
    output:
        page=REPORT,
        findings=OUT / "findings.txt",
    log:
        OUT / "logs/build_report.log",
    conda:
        "../envs/report.yaml"
    resources:
        mem_mb=2000,
        runtime=15,
    params:
        script=script("build_report"),
        learned_defaults=learned_defaults_text,
    shell:
        "python {params.script:q} --plan {input.plan:q} &> {log:q}"
