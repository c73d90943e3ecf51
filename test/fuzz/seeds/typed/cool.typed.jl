CodeInfo(
     @ /home/user/work/cool.jl:4 within `cool!`
    ┌ @ /home/user/work/cool.jl:2 within `damp`
1 ──│ %1  = Main.rate::Any
│   │ %2  =   dynamic (%1 * 2.0f0)::Any
│   └
│    @ /home/user/work/cool.jl:5 within `cool!`
│   ┌ @ array.jl:177 within `setindex!`
│   │ %3  = Base.convert(Float32, %2)::Any
│   │       invoke Main.store(t::CuDeviceVector{Float32, 1}, %3::Float32)::Nothing
│   └
└──       return nothing
) => Nothing
