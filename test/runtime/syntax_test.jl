# The forms that JuliaSyntax 0.4 and 1.0 read differently must come out the same.
using Test

include(joinpath(@__DIR__, "../../share/kernlens/julia/KernlensProbe/src/syntax.jl"))

shape(node) = node[1] == "name" ? node[4] : "(" * join([node[1]; shape.(node[4:end])], " ") * ")"
decoded(text) = literal(Meta.parse(syntax_tree(text)))
literal(expression) = expression isa Expr ? Any[literal(part) for part in expression.args] : expression

@testset "$text" for (text, expected) in [
    "f(x; k=y) = x.a" => "(shortfunction (call f x (parameters (keyword k y))) (. x a))",
    "function f() end" => "(function (call f) (block))",
    "f(a) do x end" => "(do (call f a) (tuple x) (block))",
    "x += -y" => "(update x (operator - y))",
    "x .*= a .+ b" => "(.update x (dotoperator + a b))",
    "for i in a, j = b end" => "(for (in i a) (in j b) (block))",
    "(x for x in a if b)" => "(parens (generator x (filter (in x a) b)))",
    "x -> true" => "(-> (tuple x) (literal))",
    "(x; k=y) -> x" => "(-> (tuple x (parameters (keyword k y))) x)",
    "CUDA.@cuda n=m f()" => "(macrocall (. CUDA @cuda) (= n m) (call f))",
    "mutable struct S end" => "(mutablestruct S (block))",
    "`ls`" => "(cmdstring (text))",
    "var\"a b\"" => "a b",
    "\u00b5" => "\u03bc",
]
    @test shape(decoded(text)[4]) == expected
end

@testset "ranges leave out blanks and comments" begin
    block = decoded("\ufefff(α) do x # c\r\n  x\r\nend")[4]
    @test [node[2:3] for node in block[4:6]] == [[3, 8], [12, 13], [21, 22]]
    @test syntax_tree("f(") == "null"
end
