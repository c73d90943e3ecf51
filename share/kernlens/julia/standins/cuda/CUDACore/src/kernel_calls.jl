# The steps of `@cuda` one by one, and the protocol by which a package compiles in its own way.

if has_names_of(v"6.1")
    abstract type AbstractBackend end
    struct LLVMBackend <: AbstractBackend end

    DefaultBackend() = LLVMBackend()

    kernel_convert(::LLVMBackend, x::Any) = cudaconvert(x)
    kernel_compile(::LLVMBackend, f::Any, types::Type=Tuple{}; options...) = cufunction(f, types; options...)
    kernel_launch(::AbstractBackend, kernel::Any, arguments::Tuple; options...) = kernel(arguments...; options...)
    kernel_launch(::LLVMBackend, kernel::HostKernel, arguments::Tuple; options...) =
        KernlensHost.call_kernel(kernel, Any[arguments...], values(options))

    "A function and its arguments in device form. `source` has them as the host does."
    struct KernelCall
        backend::AbstractBackend
        f::Any
        arguments::Tuple
        source::@NamedTuple{f::Any, arguments::Tuple}

        global kernel_call(fields::Any...) = new(fields...)
    end

    function KernelCall(f::Any, arguments::Any...; backend::Any=LLVMBackend())
        @nospecialize
        chosen = backend isa AbstractBackend ? backend : backend.DefaultBackend()
        return kernel_call(chosen, kernel_convert(chosen, f), map(Base.Fix1(kernel_convert, chosen), arguments),
                           (; f, arguments))
    end

    "`call` with `value` as its argument number `index`."
    function rebind(call::KernelCall, value::Any, index::Integer)
        arguments = Base.setindex(call.arguments, kernel_convert(call.backend, value), index)
        source = (; call.source.f, arguments=Base.setindex(call.source.arguments, value, index))
        return kernel_call(call.backend, call.f, arguments, source)
    end

    kernel_compile(call::KernelCall; options...) =
        kernel_compile(call.backend, call.f, KernlensDevice.signature_of(Any[call.arguments...]); options...)
    kernel_launch(kernel::AbstractKernel, call::KernelCall; options...) =
        GC.@preserve call kernel_launch(call.backend, kernel, call.arguments; options...)
end

"The code for `@cuda backend=`. Every keyword that is not the launch's goes to that back end's compiler."
function backend_launch_code(backend::Any, syntax::KernlensHost.LaunchSyntax)
    launch, call, kernel = KernlensHost.take_switch!(syntax, :launch, true), gensym(:call), gensym(:kernel)
    options(for_launch::Bool) =
        (Expr(:kw, name, value) for (name, value) in syntax.keywords if (name in LAUNCH_OPTIONS) == for_launch)
    return :(let $call = $KernelCall($(syntax.call...); backend=$backend),
             $kernel = $kernel_compile($call; $(options(false)...))
        $launch && $kernel_launch($kernel, $call; $(options(true)...))
        $kernel
    end)
end
