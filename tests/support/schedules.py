"""Schedules for the checks, without a Snakemake process."""

from parseproof.planning.schedule import Schedule, ScheduledJob


def create_job(rule, slurm_resources=None, **wildcards):
    return ScheduledJob(
        step_name=rule, wildcards=wildcards, outputs=[], environment=None, slurm_resources=slurm_resources
    )


def create_schedule(*jobs, environments=(), **fields):
    return Schedule(jobs=list(jobs), environments=list(environments), **fields)
