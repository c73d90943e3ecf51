# Where a thread is, and the memory that it reaches.

export @mtlprint, @mtlprintf, @mtlprintln, @mtlshow, @sv_str, MtlDeviceArray, MtlDeviceMatrix, MtlDeviceVector
export MtlThreadGroupArray, air_version, metal_version

module AS
const Generic, Device, Constant, ThreadGroup, Thread = 0, 1, 2, 3, 4
end

Device.define_device_array(Metal, APPLE, :MtlDevice)
Device.define_printing(Metal, "mtl"; counts=false)

const _mtlprint, malloc = Device.cuprint, Device.malloc

@intrinsic APPLE @inline MtlThreadGroupArray(::Type{T}, dims::Any) where {T} =
    KernlensPortable.local_array(APPLE, T, dims)

@intrinsic APPLE @inline metal_version() = sv"4.1"
@intrinsic APPLE @inline air_version() = sv"2.9"

const QUADS = :(cld(Device.volume(Device.block_size()), 4))

for (T, suffix) in (UInt32 => "", UInt16 => "_i16")
    for (name, value) in (:thread_index_in_threadgroup => :(Device.local_rank() + 1),
                          :thread_index_in_simdgroup => :(Device.own_lane() + 1),
                          :thread_index_in_quadgroup => :(Device.local_rank() & 3 + 1),
                          :simdgroup_index_in_threadgroup => :(Device.own_warp() + 1),
                          :quadgroup_index_in_threadgroup => :(Device.local_rank() >> 2 + 1),
                          :simdgroups_per_threadgroup => :(Device.warp_count()),
                          :dispatch_simdgroups_per_threadgroup => :(Device.warp_count()),
                          :quadgroups_per_threadgroup => QUADS, :dispatch_quadgroups_per_threadgroup => QUADS,
                          :threads_per_simdgroup => Device.WARP_SIZE, :thread_execution_width => Device.WARP_SIZE)
        @eval @intrinsic APPLE @inline $(Symbol(name, suffix))()::$T = $value % $T
        @eval export $(Symbol(name, suffix))
    end

    for (name, value) in (:thread_position_in_threadgroup => :(Device.thread_position()),
                          :threadgroup_position_in_grid => :(Device.block_position()),
                          :thread_position_in_grid => :(Device.global_position(UInt32)),
                          :threads_per_threadgroup => :(Device.block_size()),
                          :dispatch_threads_per_threadgroup => :(Device.block_size()),
                          :threadgroups_per_grid => :(Device.grid_size()),
                          :threads_per_grid => :(Device.global_size(UInt32)),
                          :grid_size => :(Device.global_size(UInt32)), :grid_origin => (x=1, y=1, z=1))
        @eval @intrinsic APPLE @inline $(Symbol(name, suffix))()::@NamedTuple{x::$T, y::$T, z::$T} =
            Device.as_integers($T, $value)
        @eval export $(Symbol(name, suffix))
        T === UInt32 || continue
        for (rank, part) in enumerate((:($name().x), :((; $name().x, $name().y)), :($name())))
            @eval @inline $(Symbol(name, :_, rank, :d))() = $part
            @eval export $(Symbol(name, :_, rank, :d))
        end
    end
end
