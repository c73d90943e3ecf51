#!/usr/bin/env -S python -X juliacall-threads=2
"""A host."""
import os, helper
from os import environ as env
from julia.api import Julia

KEY = "PYTHON_JULIACALL_HANDLE_SIGNALS"

def configure(n=4):
    env.setdefault("JULIA_NUM_THREADS", str(os.cpu_count()))
    os.environ.update({KEY: 'no'}, PYTHON_JULIACALL_COMPILE=f"min")
    os.putenv(KEY, "yes"); del env[KEY]

if __name__ == "__main__": configure()
from juliacall import Main as jl
os.environ[KEY] = \
    r"yes"
Julia(compiled_modules=False)
jl.seval('''include("kernels.jl"); using CUDA''')
