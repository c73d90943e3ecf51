// What the check of an edited script shows, beside the check before the edit.
#pragma once

#include "kernlens/Model/Report.h"

namespace kernlens {

bool sameError(const Diagnostic &a, const Diagnostic &b);
std::vector<Stop> stopsOf(const Report &report);
std::vector<Diagnostic> errorsOf(const Report &report);
/// `errors` less one that is the same as `error`.
std::vector<Diagnostic> without(std::vector<Diagnostic> errors, const Diagnostic &error);

/// The errors of `report` that `known` does not account for. A fix may change the subject of
/// another by making a type known, so those left over are paired by rule.
std::vector<Diagnostic> newErrors(const Report &report, std::vector<Diagnostic> known);

/// Why `trial` shows less of the script to be sound than `base` does; empty if it does not.
std::string lostGround(const Report &base, const Report &trial);

/// Why `trial` does not bear out `fix`, though its error is gone; empty if it does.
std::string unprovedBy(const Report &trial, const Report &base, const Diagnostic &error,
                       const Fix &fix);

/// Whether the safe fixes for `error` hold whatever a run does.
bool restsOnScopes(const Diagnostic &error);

/// Whether code with `error` throws even as plain Julia.
bool hasNoResults(const Diagnostic &error);

/// Whether a safe fix for `error` takes it that the trial made every call, though `trial` stopped
/// before the end.
bool leavesUsesUntried(const Report &trial, const Diagnostic &error);

} // namespace kernlens
