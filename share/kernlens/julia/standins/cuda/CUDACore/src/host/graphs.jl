# Graphs. A GPU records the launches of a function and replays them. Here the function itself is
# kept, and called at each launch of the graph, so what it does on the host happens then too.

export @captured, CuGraph, CuGraphExec, capture, instantiate, is_capturing, launch, update

struct CuGraph
    work::Function
end

mutable struct CuGraphExec
    graph::CuGraph
end

CuGraph() = CuGraph(Returns(nothing))

capture(work::Function; options...) = CuGraph(work)
instantiate(graph::CuGraph, ::Integer=0) = CuGraphExec(graph)
launch(exec::CuGraphExec, ::CuStream=stream()) = (exec.graph.work(); nothing)
launch(::Union{CuFunction,Function}, ::Any...; options...) =
    throw(Unsupported("`launch` of anything but a graph"))
update(exec::CuGraphExec, graph::CuGraph; options...) = (exec.graph = graph; true)
is_capturing(::CuStream=stream()) = false

"Upstream records the launches of `ex` in a graph and then runs that."
macro captured(ex::Any)
    return esc(ex)
end
