# What came with compute capability 9.0: clusters of blocks, and launches that overlap. The simulator runs neither.

"The expression that runs the PTX `code`, which takes nothing, on a GPU that has it."
hopper_instruction(code::String, constraints::String="~{memory}", Result::Type=Nothing) =
    :(KernlensDevice.require_capability(Val(90)); @asmcall($code, $constraints, true, $Result, Tuple{}))

cluster_register(name::String, origin::Int) =
    :($(hopper_instruction("mov.u32 \$0, %$name;", "=r", Int32)) + $(Int32(origin)))

if has_names_of(v"6")
    export CuDistributedSharedArray

    for (name, register, origin) in ((:blockIdxInCluster, "cluster_ctaid", 1), (:clusterDim, "cluster_nctaid", 0),
                                     (:clusterIdx, "clusterid", 1), (:gridClusterDim, "nclusterid", 0))
        x, y, z = (cluster_register("$register.$axis", origin) for axis in "xyz")
        @eval KernlensDevice.@intrinsic NVIDIA @inline $name()::KernlensDevice.Index3 = (x=$x, y=$y, z=$z)
        @eval export $name
    end

    for (name, code) in (:linearBlockIdxInCluster => cluster_register("cluster_ctarank", 1),
                         :linearClusterSize => cluster_register("cluster_nctarank", 0),
                         :cluster_arrive => hopper_instruction("barrier.cluster.arrive;"),
                         :cluster_arrive_relaxed => hopper_instruction("barrier.cluster.arrive.relaxed;"),
                         :cluster_wait => hopper_instruction("barrier.cluster.wait;"))
        @eval KernlensDevice.@intrinsic NVIDIA @inline $name() = $code
        @eval export $name
    end

    "The `array` of the cluster's block number `block`."
    @inline function CuDistributedSharedArray(array::CuDeviceArray{T,N,AS.Shared}, block::Integer) where {T,N}
        KernlensDevice.require_capability(Val(90))
        own = KernlensDevice.flat_address(KernlensDevice.untyped(array.ptr), 0)
        address = @asmcall("mapa.u64 \$0, \$1, \$2;", "=l,l,r", UInt64, Tuple{UInt64,Int32}, own, (block - 1) % Int32)
        return CuDeviceArray{T,N,AS.Generic}(LLVMPtr{T,AS.Generic}(address), array.dims, array.maxsize)
    end
end

for (name, code) in (has_names_of(v"6.3") ? (:trigger_programmatic_launch_completion => "griddepcontrol.launch_dependents;",
                                             :grid_dependency_synchronize => "griddepcontrol.wait;") : ())
    @eval KernlensDevice.@intrinsic NVIDIA @inline $name() = $(hopper_instruction(code))
    @eval export $name
end
