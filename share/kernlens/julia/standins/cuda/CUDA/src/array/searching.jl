# Searches. A kernel applies the user's function, and the host looks through its results.

Base.findall(f::Function, a::AnyCuArray) = findall(map(f, a))
@on_host Base.findall(mask::AnyCuArray{Bool})

Base.filter(f::Any, a::CuArray) = a[map(f, a)::CuArray{Bool}]

for find in (:findfirst, :findlast)
    @eval Base.$find(f::Function, a::AnyCuArray) = $find(map(f, a))
    @eval @on_host Base.$find(mask::AnyCuArray{Bool})
end

for find in (:findmax, :findmin)
    @eval Base.$find(f::Function, a::AnyCuArray; dims::Any=:) = on_host($find, map(f, a); dims)
    @eval Base.$find(a::AnyCuArray; dims::Any=:) = $find(identity, a; dims)
end
