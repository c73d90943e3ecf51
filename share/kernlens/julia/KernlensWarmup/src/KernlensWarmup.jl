"""
Holds compiled code for what scripts commonly do on the host: making arrays, launching kernels and
comparing results. Compiling that would otherwise take longer than the rest of a check. It adds no
method that a kernel could call, so it cannot change a verdict.
"""
module KernlensWarmup

import CUDA
import KernlensCompiler

"Where the samples run."
module Stage end

include("arrays.jl")

KernlensCompiler.precompile_workload() do
    rehearse_arrays()
    redirect_stdout(() -> Base.include(Stage, joinpath(@__DIR__, "launches.jl")), devnull)
end

end
