#include "Notebooks.h"
#include "Samples.h"
#include "kernlens/Report/Json.h"
#include "kernlens/Report/Render.h"
#include "kernlens/Report/Uri.h"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <algorithm>
#include <sstream>

using namespace kernlens;
using Catch::Matchers::ContainsSubstring;
using nlohmann::json;

namespace {

json parsed(const Report &report, Format format) { return json::parse(render(report, {format})); }

/// Its message and path hold whatever a terminal, a workflow or a JSON reader might act on.
Report unruly() {
  Report report = samples::heat();
  Diagnostic &found = report.diagnostics[0];
  found.message = "a\n::warning::b\r\x1b[2J\xc2\x9b\xff\"100%";
  found.location->file = "a b,c:\n.jl";
  found.notes.clear();
  found.fixes.clear();
  return report;
}

/// The fault of `heat`, in a notebook whose code starts with these cells.
Report inNotebook(std::vector<std::string> cells = {}) {
  Report report = samples::heat();
  cells.push_back(report.sources.find("heat.jl")->bytes());
  report.sources.set("a.ipynb", samples::notebook(cells));
  Diagnostic &found = report.diagnostics[0];
  found.location->file = found.trace[0].file = found.fixes[0].edits[0].file =
      "a.ipynb:cell " + std::to_string(cells.size() + 1);
  return report;
}

} // namespace

TEST_CASE("JSON gives null for what is unknown, and the reason for a stop") {
  Report report = samples::heat();
  report.diagnostics[0].location = Location{"heat.jl", 5};
  report.append(Report::stopped("b.jl", {"it threw", Location{"b.jl", 7}}));
  const json out = parsed(report, Format::Json);
  CHECK(out["diagnostics"][0]["location"]["column"].is_null());
  CHECK(out["diagnostics"][0]["fixes"][0]["edits"][0] == R"({"file": "heat.jl", "line": 3,
      "column": 1, "end_line": 3, "end_column": 1, "text": "const "})"_json);
  CHECK_FALSE(out["inputs"][0].contains("stopped"));
  CHECK(out["inputs"][1]["stopped"] == "it threw");
  CHECK(out["inputs"][1]["stopped_at"]["line"] == 7);
}

TEST_CASE("each line of JSON Lines stands alone") {
  std::istringstream lines(render(unruly(), {Format::JsonLines}));
  std::vector<json> records;
  for (std::string line; std::getline(lines, line);)
    records.push_back(json::parse(line));
  REQUIRE(records.size() == 3);
  CHECK(records[0]["kernels"][0]["name"] == "step!");
  CHECK(records[0]["message"] == "a\n::warning::b\r\x1b[2J\xc2\x9b\xef\xbf\xbd\"100%");
  CHECK(records[2]["type"] == "input");
}

TEST_CASE("the user's text stays text in every format") {
  for (const Format format : {Format::Text, Format::Json, Format::JsonLines, Format::Short,
                              Format::Sarif, Format::Github})
    CHECK_THAT(render(unruly(), {format}),
               !ContainsSubstring("\x1b") && !ContainsSubstring("\xc2\x9b") &&
                   !ContainsSubstring("\xff") && !ContainsSubstring("\r") &&
                   !ContainsSubstring("\n::"));
  CHECK(std::ranges::count(render(unruly(), {Format::Short}), '\n') == 1);
  CHECK(render(unruly(), {Format::Github}) ==
        R"(::error file=a b%2Cc%3A%0A.jl,line=5,col=19,endColumn=29,title=kernlens nonconst-global)"
        R"(::a%0A::warning::b\x0d\x1b[2J\u009b\xff"100%25)"
        "\n");
}

TEST_CASE("a name or a message cannot become a workflow command in a log") {
  const Report report = Report::stopped("::error::a.jl", {"it threw\n::notice::b ##[error]c"});
  CHECK(render(report, {Format::Short}).starts_with("\\x3a:error::a.jl:1:1:"));
  CHECK_THAT(render(report, {}), ContainsSubstring(" \\x3a:notice::b ##\\x5berror]c\n"));
}

TEST_CASE("SARIF holds the rule, region, code flow and fix") {
  const json run = parsed(samples::heat(), Format::Sarif)["runs"][0];
  const json &result = run["results"][0];
  CHECK(run["tool"]["driver"]["rules"][result["ruleIndex"].get<int>()]["id"] == "nonconst-global");
  CHECK(result["locations"][0]["physicalLocation"] == R"({"artifactLocation": {"uri": "heat.jl"},
      "region": {"startLine": 5, "startColumn": 19, "endLine": 5, "endColumn": 30}})"_json);
  const json &steps = result["codeFlows"][0]["threadFlows"][0]["locations"];
  REQUIRE(steps.size() == 4);
  CHECK(steps[0]["location"]["physicalLocation"]["region"]["startLine"] == 22);
  CHECK(steps[2]["location"]["message"]["text"] ==
        "in net_flux(u::CuDeviceVector{{Float32}}, i::Int64)::Any");
  CHECK(result["fixes"][0]["artifactChanges"][0]["replacements"][0]["insertedContent"]["text"] ==
        "const ");
  CHECK(parsed(Report::stopped("a.jl", {"no Julia"}),
               Format::Sarif)["runs"][0]["invocations"][0]["executionSuccessful"] == false);
}

TEST_CASE(
    "SARIF's paths start at the repository's root, and its fingerprint has a key of its own") {
  const json sarif =
      json::parse(render(samples::heat(), {.format = Format::Sarif, .folder = "gpu/a b"}));
  const json &result = sarif["runs"][0]["results"][0];
  CHECK(result["locations"][0]["physicalLocation"]["artifactLocation"] ==
        R"({"uri": "gpu/a%20b/heat.jl", "uriBaseId": "%SRCROOT%"})"_json);
  CHECK(result["partialFingerprints"].begin().key() == "kernlens/v1");
}

TEST_CASE("SARIF fingerprints survive a move, and differ between equal findings") {
  const auto hash = [](const Report &report, int index) {
    return parsed(report, Format::Sarif)["runs"][0]["results"][index]["partialFingerprints"];
  };
  Report moved = samples::heat();
  moved.sources.set("heat.jl", "\n\n\t" + moved.sources.find("heat.jl")->bytes());
  moved.diagnostics[0].location->line += 2;
  moved.diagnostics.push_back(moved.diagnostics[0]);
  CHECK(hash(moved, 0) == hash(samples::heat(), 0));
  CHECK(hash(moved, 0) != hash(moved, 1));
}

TEST_CASE("paths and URIs convert both ways") {
  CHECK(uriOf("a b/ü:#.jl") == "a%20b/%C3%BC%3A%23.jl");
  CHECK(pathOfUri(uriOf("/a b/ü%.jl")) == "/a b/ü%.jl");
  CHECK(pathOfUri("file://localhost/a%2") == "/a%2");
  CHECK_FALSE(pathOfUri("untitled:1"));
  CHECK_FALSE(pathOfUri("file://elsewhere/a.jl"));
}

TEST_CASE("text and JSON name the cell and count lines within it") {
  CHECK_THAT(render(inNotebook(), {}), ContainsSubstring("--> a.ipynb:cell 2:5:19\n") &&
                                           ContainsSubstring("5 | face_flux(a, b)"));
  const json found = parsed(inNotebook(), Format::Json)["diagnostics"][0];
  for (const json &place : {found["location"], found["trace"][0], found["fixes"][0]["edits"][0]}) {
    CHECK(place.at("file") == "a.ipynb");
    CHECK(place.at("cell") == 2);
  }
  CHECK(found["location"]["line"] == 5);
  CHECK_FALSE(found["launch"].contains("cell"));
}

TEST_CASE("the formats for files point at the line of the notebook's JSON") {
  constexpr int line = 16;
  const Report report = inNotebook();
  REQUIRE_THAT(std::string(report.sources.find("a.ipynb")->line(line)),
               ContainsSubstring("face_flux(a, b)"));
  CHECK(render(report, {Format::Short}).starts_with("a.ipynb:16:1: error: cell 2, line 5: `diff"));
  CHECK(render(report, {Format::Github})
            .starts_with("::error file=a.ipynb,line=16,title=kernlens nonconst-global::cell 2, "));
  const json result = parsed(report, Format::Sarif)["runs"][0]["results"][0];
  CHECK(result["locations"][0]["physicalLocation"] ==
        R"({"artifactLocation": {"uri": "a.ipynb"}, "region": {"startLine": 16}})"_json);
  CHECK_FALSE(result.contains("fixes"));
  CHECK_THAT(result.dump(), !ContainsSubstring("%3Acell"));
  CHECK(result["partialFingerprints"] ==
        parsed(inNotebook({"1"}), Format::Sarif)["runs"][0]["results"][0]["partialFingerprints"]);
  CHECK(render(Report::stopped("b.ipynb", {"it threw", Location{"b.ipynb:cell 3", 2}}),
               {Format::Short}) == "b.ipynb:1:1: error: cell 3, line 2: it threw [stopped]\n");
}

TEST_CASE("JSON counts the kernels that were judged, in all and in each input") {
  Report report = samples::heat();
  report.append({.inputs = {{"b.jl", true}},
                 .kernels = {{"f", "", KernelStatus::Unchecked}},
                 .unreached = {{"g", {"b.jl", 3}}}});
  const json out = parsed(report, Format::Json);
  CHECK(out["coverage"] == R"({"judged": 1, "total": 3})"_json);
  CHECK(out["inputs"][0]["coverage"] == R"({"judged": 1, "total": 1})"_json);
  CHECK(out["inputs"][1]["coverage"] == R"({"judged": 0, "total": 2})"_json);
  CHECK(out["unreached"] == R"([{"name": "g", "input": "b.jl", "location":
      {"file": "b.jl", "line": 3, "column": null, "end_column": null}}])"_json);
  CHECK_THAT(render(report, {Format::JsonLines}),
             ContainsSubstring(R"("type":"unreached","name":"g")") &&
                 ContainsSubstring(R"("coverage":{"judged":0,"total":2})"));
}
