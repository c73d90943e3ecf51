# cuRAND. Its numbers are those of Julia's own generator, and the same at every check.

const GENERATORS = WeakKeyDict{Any,Random.Xoshiro}()

generator_of(handle::Any) = get!(() -> Random.Xoshiro(0), GENERATORS, handle)

"A call that fills an array with `draw(generator, element type, parameters...)`."
function filling(draw::Function)
    return Routine(2) do handle::Any, array::AbstractArray, ::Integer, parameters::Real...
        generator = generator_of(handle)
        map!(_::Any -> draw(generator, eltype(array), parameters...), array, array)
    end
end

normal(generator::Random.Xoshiro, T::Type, mean::Real, deviation::Real) = mean + deviation * randn(generator, T)

function random_routines()
    # cuRAND leaves out 0, and not 1.
    uniform = filling((generator::Random.Xoshiro, T::Type) -> 1 - rand(generator, T))
    idle = Probe.names_of("curandSetStream curandDestroyGenerator curandSetGeneratorOffset curandGenerateSeeds")
    return Pair{Symbol,Any}[
        (name => Returns(nothing) for name in idle)...,
        :curandCreateGenerator => Returns(C_NULL), :make_seed => Returns(UInt64(0)),
        :curandSetPseudoRandomGeneratorSeed => (handle::Any, seed::Integer) -> Random.seed!(generator_of(handle), seed),
        :curandGenerate => filling(rand),
        :curandGenerateUniform => uniform, :curandGenerateUniformDouble => uniform,
        :curandGenerateNormal => filling(normal), :curandGenerateNormalDouble => filling(normal),
        :curandGenerateLogNormal => filling(exp ∘ normal), :curandGenerateLogNormalDouble => filling(exp ∘ normal)]
end
