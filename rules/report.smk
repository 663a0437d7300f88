# These rules assemble the studies' tables and figures into a page, and write its findings as text.

REPORT = OUT / "report.html"


rule build_report:
    input:
        decide=DECIDE_OUTPUTS,
        tuning=TUNING_OUTPUTS,
        nn=NN_OUTPUTS,
        plan=PLAN.file,
        clock=clock_if_page_redrawn(REPORT),
    output:
        page=for_report(REPORT, "The page"),
        findings=OUT / "findings.txt",
        details=OUT / "details.txt",
    log:
        OUT / "logs/build_report.log",
    conda:
        "../envs/report.yaml"
    resources:
        mem_mb=memory(300),
        runtime=15,
    params:
        script=script("build_report"),
        learned_defaults=learned_defaults_text,
    shell:
        "python {params.script:q} --plan {input.plan:q} &> {log:q}"


rule build_decision_page:
    input:
        decide=DECIDE_OUTPUTS,
        plan=PLAN.file,
        clock=clock_if_page_redrawn(OUT / "decide/report.html"),
    output:
        page=for_report(OUT / "decide/report.html", "The page"),
        findings=OUT / "decide/findings.txt",
        details=OUT / "decide/details.txt",
    log:
        OUT / "logs/build_decision_page.log",
    conda:
        "../envs/report.yaml"
    resources:
        mem_mb=memory(300),
        runtime=15,
    params:
        script=script("build_decision_page"),
    shell:
        "python {params.script:q} --plan {input.plan:q} &> {log:q}"
