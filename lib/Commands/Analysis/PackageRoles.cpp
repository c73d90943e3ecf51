#include "PackageRoles.h"

#include "Core/Support/Words.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace kernlens {
namespace {

using llvm::StringRef;

/// Those that export types for colours and points, which kernels do use.
constexpr StringRef drawing =
    "CairoMakie ColorSchemes ColorTypes Colors GLMakie ImageCore ImageShow ImageView Images Luxor "
    "Makie Plots StatsPlots WGLMakie";

constexpr StringRef others =
    "Arrow BSON BenchmarkPlots BenchmarkTools CSV Chairmarks Crayons DataFrames DrWatson FFMPEG "
    "FileIO Format Formatting GR Gadfly Gnuplot HDF5 Humanize IJulia ImageIO ImageMagick JLD JLD2 "
    "JSON JSON3 LaTeXStrings MAT Measures NCDatasets NPZ NVTX PGFPlotsX PNGFiles PProf PlotlyJS "
    "PlutoTeachingTools PlutoUI PrettyTables ProfileView ProgressBars ProgressLogging "
    "ProgressMeter "
    "PyPlot PythonPlot Revise Suppressor TickTock TimerOutputs UnicodePlots VideoIO WriteVTK XLSX "
    "YAML";

constexpr StringRef inspecting =
    "Aqua Coverage CoverageTools Documenter ExplicitImports JET JuliaFormatter Runic";

/// The functions of those types. The types themselves start with a capital.
constexpr StringRef colourFunctions =
    "alpha blue chroma clamp01 clamp01nan color comp1 comp2 comp3 gray green hue mapc red";

} // namespace

bool onlyShowResults(const std::vector<std::string> &packages) {
  return llvm::all_of(packages, [](const std::string &package) {
    return isListed(package, drawing) || isListed(package, others) || isListed(package, inspecting);
  });
}

std::vector<std::string> inspectingPackages() {
  const auto names = llvm::split(inspecting, ' ');
  return {names.begin(), names.end()};
}

bool mayServeKernels(const std::vector<std::string> &packages, const std::string &name) {
  const bool likeColour = llvm::isUpper(name.front()) || isListed(name, colourFunctions);
  return llvm::any_of(packages, [&](const std::string &package) {
    return isListed(package, drawing) ? likeColour && name.size() > 2 : !onlyShowResults({package});
  });
}

} // namespace kernlens
