# Searches. A kernel applies the user's function, and the host looks through its results.

Base.findall(f::Function, a::AnyGpuArray) = findall(map(f, a))
@on_host Base.findall(mask::AnyGpuArray{Bool})

Base.filter(f::Any, a::GpuArray) = a[map(f, a)::GpuArray{Bool}]

for find in (:findfirst, :findlast)
    @eval Base.$find(f::Function, a::AnyGpuArray) = $find(map(f, a))
    @eval @on_host Base.$find(mask::AnyGpuArray{Bool})
end

for find in (:findmax, :findmin)
    @eval Base.$find(f::Function, a::AnyGpuArray; dims::Any=:) = on_host($find, map(f, a); dims)
    @eval Base.$find(a::AnyGpuArray; dims::Any=:) = $find(identity, a; dims)
end
