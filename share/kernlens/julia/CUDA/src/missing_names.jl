const UNSUPPORTED = Dict{Symbol,Bool}()
