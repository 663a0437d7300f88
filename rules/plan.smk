# Needs the config. Makes the saved plan, which every gather and reporting script reads.


onstart:
    discard_forced_records()


rule save_plan:
    output:
        PLAN_FILE,
    log:
        OUT / "logs/save_plan.log",
    localrule: True
    run:
        PLAN.save()
