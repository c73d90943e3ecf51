# Launch macros and kernel objects. Nothing here is specialised on the kernel or its arguments: this code
# runs once per launch, and compiling it for each kernel would cost more than it saves.

"Keyword arguments, as alternating names and values."
const Options = Vector{Any}

function option(options::Options, name::Symbol, @nospecialize(default::Any))
    for index in 1:2:length(options)
        options[index] === name && return options[index + 1]
    end
    return default
end

Base.@nospecializeinfer function to_options(@nospecialize(keywords::NamedTuple), allowed::Tuple)
    options = Any[]
    for index in 1:nfields(keywords)
        name = fieldname(typeof(keywords), index)::Symbol
        name in allowed || throw(ArgumentError("Unsupported keyword argument '$name'"))
        push!(options, name, getfield(keywords, index))
    end
    return options
end

"A kernel that was judged."
struct Compiled
    vendor::Vendor
    kernel::KernlensHooks.Kernel
    "The callable, converted for the device, and the types of the arguments."
    f::Any
    types::DataType
    "The callable as the script has it, which keeps alive the arrays that it captures."
    owner::Any
    options::Options
end

"A vendor's kernel object, which is launched by calling it. Its field `compiled` is a `Compiled`."
abstract type KernelObject end

KernlensHooks.guard_fields(KernlensHost, KernelObject)

Base.show(io::IO, kernel::KernelObject) = print(io, nameof(typeof(kernel)), "(", kernel.compiled.f, ")")

"The keywords of a vendor's launch macro, other than `launch`."
function compiler_options end
function launch_options end

"`kernel_object(vendor, compiled)::KernelObject`"
function kernel_object end

"`launch_kernel(kernel, arguments, options)`, where the arguments are in device form."
function launch_kernel end

"As `bounds` of `KernlensHooks.Request`."
function launch_bounds(options::Options)
    return map((:maxthreads, :maxregs, :blocks_per_sm)) do name::Symbol
        bound = option(options, name, nothing)
        bound === nothing ? 0 : prod(KernlensDevice.to_dim3(bound))
    end
end

Base.@nospecializeinfer function compile_kernel(@nospecialize(vendor::Vendor), @nospecialize(f::Any), types::DataType,
                                                options::Options, @nospecialize(owner::Any))
    option(options, :kernel, true)::Bool || throw(Unsupported("compiling with `kernel=false`"))
    check_signature(vendor, Tuple{Core.Typeof(f),types.parameters...})
    name = option(options, :name, nothing)
    arch = KernlensDevice.architecture_name(option(options, :arch, option(options, :cap, nothing)))::String
    kernel = KernlensDevice.compile(vendor, f, types; name=name isa String ? name : KernlensDevice.kernel_name(f),
                                    always_inline=option(options, :always_inline, false)::Bool,
                                    fastmath=option(options, :fastmath, false)::Bool, arch,
                                    ptx=ptx_version(vendor, options)::VersionNumber, bounds=launch_bounds(options))
    return kernel_object(vendor, Compiled(vendor, kernel, f, types, owner, options))::KernelObject
end

"The version of PTX that a kernel with these options is compiled to."
ptx_version(::Vendor, ::Options) = KernlensHooks.PTX_VERSION[]

"Throws a `Refusal` if the vendor's package passes no arguments of these types."
check_signature(::Vendor, @nospecialize(::Type)) = nothing

"Compile `f`, which is in device form, for arguments of the tuple type `types`, as `cufunction` does."
function compile_function(vendor::Vendor, @nospecialize(f::Any), @nospecialize(types::Type); keywords...)
    return compile_kernel(vendor, f, types, to_options(values(keywords), compiler_options(vendor)), f)
end

"`arguments`, which are in device form, converted to the types that the kernel was compiled for."
function as_compiled(compiled::Compiled, arguments::Vector{Any})
    types = compiled.types.parameters
    length(arguments) == length(types) ||
        throw(ArgumentError("the kernel was compiled for $(length(types)) arguments, " *
                            "and is called with $(length(arguments))"))
    return Any[value isa T ? value : convert(T, value) for (T, value) in zip(types, arguments)]
end

"Launch `kernel` on `arguments` in device form."
function call_kernel(kernel::KernelObject, arguments::Vector{Any}, @nospecialize(keywords::NamedTuple))
    compiled = kernel.compiled::Compiled
    options = to_options(keywords, (launch_options(compiled.vendor)..., :convert))
    return GC.@preserve kernel launch_kernel(kernel, as_compiled(compiled, arguments), options)
end

function all_converted(@nospecialize(vendor::Vendor), values::Vector{Any})
    forms = Any[]
    for value in values
        push!(forms, converted(vendor, value))
    end
    return forms
end

function (kernel::KernelObject)(@nospecialize(arguments::Any...); keywords...)
    forms = all_converted((kernel.compiled::Compiled).vendor, Any[arguments...])
    return GC.@preserve arguments call_kernel(kernel, forms, values(keywords))
end

"What a launch macro does with `call`, the function and its arguments as the host has them."
function compile_and_launch(@nospecialize(vendor::Vendor), call::Vector{Any}, options::Options, launch::Bool)
    arguments = all_converted(vendor, call)
    f = popfirst!(arguments)
    kernel = compile_kernel(vendor, f, KernlensDevice.signature_of(arguments), options, call[1])
    launch && GC.@preserve call launch_kernel(kernel, arguments, options)
    return kernel
end

"The arguments of a launch macro."
struct LaunchSyntax
    "The function and its arguments."
    call::Vector{Any}
    keywords::Vector{Pair{Symbol,Any}}
end

function LaunchSyntax(@nospecialize(parts::Tuple))
    (!isempty(parts) && Meta.isexpr(parts[end], :call)) ||
        throw(ArgumentError("the last argument of a launch must be a function call"))
    call = (parts[end]::Expr).args
    any(argument -> Meta.isexpr(argument, (:parameters, :kw)), call) &&
        throw(ArgumentError("a kernel cannot be launched with keyword arguments"))
    keywords = Pair{Symbol,Any}[]
    for index in 1:nfields(parts)-1
        keyword = getfield(parts, index)
        keyword isa Symbol || (Meta.isexpr(keyword, :(=)) && keyword.args[1] isa Symbol) ||
            throw(ArgumentError("Invalid keyword argument '$keyword'"))
        push!(keywords, Pair{Symbol,Any}((keyword isa Symbol ? (keyword, keyword) : keyword.args)...))
    end
    return LaunchSyntax(call, keywords)
end

"Remove the keyword `name`, and return its expression."
function take_keyword!(syntax::LaunchSyntax, name::Symbol, @nospecialize(default::Any))
    index = findfirst(keyword::Pair{Symbol,Any} -> keyword.first === name, syntax.keywords)
    return index === nothing ? default : popat!(syntax.keywords, index).second
end

function take_switch!(syntax::LaunchSyntax, name::Symbol, default::Bool)
    value = take_keyword!(syntax, name, default)
    return value isa Bool ? value : throw(ArgumentError("`$name` of a launch must be `true` or `false`"))
end

"The code that has a kernel judged for its arguments, launches it, and gives its `KernelObject`."
function launch_code(@nospecialize(vendor::Vendor), syntax::LaunchSyntax)
    launch, options = take_switch!(syntax, :launch, true), Expr(:ref, Any)
    for (name, value) in syntax.keywords
        configures = name in launch_options(vendor)
        configures || name in compiler_options(vendor) || throw(ArgumentError("Unsupported keyword argument '$name'"))
        # AMDGPU.jl ignores them.
        configures && !launch && vendor !== KernlensDevice.AMD &&
            throw(ArgumentError("with launch=false, give the launch's keywords when calling the kernel"))
        push!(options.args, QuoteNode(name), value)
    end
    return Expr(:call, compile_and_launch, vendor, Expr(:ref, Any, syntax.call...), options, launch)
end

"Launch a kernel with the sizes that the keywords `threads` and `blocks` of `options` give, and with `more`."
function launch_sized(compiled::Compiled, arguments::Vector{Any}, options::Options, threads::Symbol, blocks::Symbol;
                      more...)
    KernlensDevice.launch(compiled.kernel, compiled.f, arguments;
                          threads=KernlensDevice.to_dim3(option(options, threads, 1)),
                          blocks=KernlensDevice.to_dim3(option(options, blocks, 1)),
                          shmem=Int(option(options, :shmem, 0)::Integer)::Int,
                          cooperative=option(options, :cooperative, false)::Bool, more...)
    return nothing
end
