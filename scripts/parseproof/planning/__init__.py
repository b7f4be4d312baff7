"""Turn the config into the inputs and settings of Snakemake's rules, and check and estimate a run before it starts.

Modules that the Snakefile imports at the top level may use only the packages in Snakemake's own environment.
"""
